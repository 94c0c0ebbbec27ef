"""Keeps a watch's place, so that a new stream goes on from there without gap or repeat."""

import time
from collections.abc import Iterable, Mapping
from typing import TypedDict

import grpc

from forge_beliefs import v1
from forge_beliefs._inputs import Texts, texts
from forge_beliefs._names import Severity, value_of
from forge_beliefs._retry import Link


class WatchOptions(TypedDict, total=False):
    from_revision: int
    """The first revision wanted; 1 is the beginning. By default only what happens from now on."""
    after: Mapping[str, int] | Iterable[v1.WatchPosition]
    """To resume an earlier watch: the last revision seen, by session uid. Other sessions start at `from_revision`.

    Only a position with that commit's `generation` notices that a restore has had the revision written anew.
    """
    kinds: Texts
    """Only these kinds of event, such as "belief_added" or "contradiction_opened"."""
    min_severity: Severity
    """Only events of contradictions that are at least this severe."""
    duration: float
    """End after this many seconds. By default the watch ends when it or its client is closed."""


class Cursor:
    def __init__(self, session: str | None, options: WatchOptions) -> None:
        self._request = v1.WatchRequest(
            session=session or "",
            all_sessions=session is None,
            from_revision=options.get("from_revision", 0),
            kinds=[value_of(v1.EventKind, kind) for kind in texts(options.get("kinds", ()))],
            min_severity=value_of(v1.Severity, options.get("min_severity")),
        )
        after = options.get("after", ())
        if isinstance(after, Mapping):
            after = [v1.WatchPosition(session_uid=uid, revision=revision) for uid, revision in after.items()]
        self._seen = {position.session_uid: position for position in after}
        self._end = time.monotonic() + options["duration"] if "duration" in options else None
        self._parts = v1.WatchResponse()
        self._started = False

    @property
    def seconds_left(self) -> float | None:
        return None if self._end is None else max(self._end - time.monotonic(), 0)

    def is_over(self, link: Link, failure: grpc.RpcError | None = None) -> bool:
        """Whether a watch that has begun has been closed, or has run for its duration."""
        timed_out = failure is not None and failure.code() is grpc.StatusCode.DEADLINE_EXCEEDED
        return self._started and (link.closed or timed_out or self.seconds_left == 0)

    def next_request(self) -> v1.WatchRequest:
        self._parts.Clear()
        del self._request.after[:]
        self._request.after.extend(self._seen.values())
        return self._request

    def advance(self, message: v1.WatchResponse) -> v1.WatchResponse | None:
        """Returns what to hand over, if anything: first the start of the watch, then whole commits."""
        if message.started:
            self._seen.update((position.session_uid, position) for position in message.positions)
            # "From now on" has been pinned down: a session that is not named by now is wanted from its beginning.
            self._request.from_revision = self._request.from_revision or 1
            resumed, self._started = self._started, True
            return None if resumed else message
        # The parts of a large commit are held back until the last, for a new stream would begin the commit again.
        self._parts.MergeFrom(message)
        if message.partial:
            return None
        commit, self._parts = self._parts, v1.WatchResponse()
        commit.partial = False
        if commit.events and commit.events[-1].kind == v1.EVENT_KIND_SESSION_DELETED:
            # A new stream that named it would be told of the deletion again. A successor is wanted whole.
            self._seen.pop(commit.session.uid, None)
            self._request.from_revision = 1
        else:
            self._seen[commit.session.uid] = v1.WatchPosition(
                session_uid=commit.session.uid, revision=commit.session.revision, generation=commit.generation
            )
            if not self._request.all_sessions:
                # Any other session of this name is a successor, even if the deletion falls in an outage.
                self._request.from_revision = 1
        return commit
