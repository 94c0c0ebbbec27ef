"""Goes through sessions, and hands an examiner the beliefs that are due."""

import logging
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Protocol, TypeVar

import forge_beliefs as forge
from forge_beliefs import v1
from forge_beliefs._text import plain
from forge_beliefs.judge.backend import OutageError
from forge_beliefs.judge.progress import Bookmark, Progress, ProgressFolder, Turn

T = TypeVar("T")

# An update or a restoring can bring a belief past the threshold, and so into conflicts that were refused before.
_OCCASIONS = (v1.EVENT_KIND_BELIEF_ADDED, v1.EVENT_KIND_BELIEF_UPDATED, v1.EVENT_KIND_BELIEF_RESTORED)
_FIRST_PAUSE = 5.0
_LONGEST_PAUSE = 600.0
_LONG_BACKLOG = 200

_log = logging.getLogger(__name__)


class Examiner(Protocol):
    """A way to put beliefs to a model."""

    @property
    def effort(self) -> str:
        """What has been asked of the model so far, for the tally."""

    def examine(
        self, session: forge.Session, head: v1.Session, turns: Sequence[Turn], progress: Progress
    ) -> Iterator[v1.Contradiction]:
        """Judges the turns in order, notes each in `progress`, and yields the contradictions that it reports.

        `head` is the session as it was when the turns were listed. It may stop early if it leaves beliefs waiting.
        """


class Judge:
    """Works on one session, or on all when `session` is None.

    Attributes:
        waiting: By the name of a session, how many of its beliefs the model has failed on.
    """

    def __init__(
        self,
        client: forge.Client,
        session: str | None,
        examiner: Examiner,
        folder: ProgressFolder,
        on_finding: Callable[[str, v1.Contradiction], None],
    ) -> None:
        self.waiting: dict[str, int] = {}
        self._client = client
        self._session = session
        self._examiner = examiner
        self._folder = folder
        self._on_finding = on_finding
        self._beliefs = 0
        self._reported = 0

    @property
    def tally(self) -> str:
        return f"beliefs: {self._beliefs}, {self._examiner.effort}, contradictions reported: {self._reported}"

    def skip_backlog(self) -> None:
        """Takes everything that has been recorded so far as judged."""
        for head in self._heads(self._session):
            with self._folder.hold(head.uid) as progress, suppress(forge.NotFoundError):
                committed = _time_of(self._client.session(head.name), head.revision)
                progress.start_at(Bookmark(head.revision, sys.maxsize, committed))

    def catch_up(self) -> None:
        """Judges what was recorded since the bookmarks, and retries the beliefs that were left waiting."""
        for head in list(self._heads(self._session)):
            self._attend(head, retry=True)

    def follow(self, gather: float) -> None:
        """Catches up, then judges beliefs as they come, until the client is closed.

        Beliefs that come within `gather` seconds of the first, or while the model is busy, are judged together.
        """
        while True:
            try:
                return self._follow(gather)
            except forge.WrongStateError as error:
                if error.field != "after":
                    raise
                _log.warning("a session was restored or repaired; catching up again")

    def _follow(self, gather: float) -> None:
        # The watch only says where to look. What is left to do always comes from the history and the bookmarks.
        inbox = _Inbox(_outlast_outages(lambda: self._client.watch(self._session)))
        _outlast_outages(self.catch_up)
        _log.info("watching %s", plain(self._session or "all sessions"))
        retry_at = time.monotonic() + _LONGEST_PAUSE
        while (commits := inbox.take(max(retry_at - time.monotonic(), 0), gather)) is not None:
            _outlast_outages(lambda: self._attend_to(commits))
            if time.monotonic() >= retry_at:
                if self.waiting:
                    _outlast_outages(self.catch_up)
                retry_at = time.monotonic() + _LONGEST_PAUSE

    def _attend_to(self, commits: Sequence[v1.WatchResponse]) -> None:
        due: dict[str, v1.Session] = {}
        for commit in commits:
            kinds = {event.kind for event in commit.events}
            if v1.EVENT_KIND_SESSION_DELETED in kinds:
                due.pop(commit.session.uid, None)
                self.waiting.pop(commit.session.name, None)
                self._folder.drop(commit.session.uid)
            elif kinds.intersection(_OCCASIONS):
                due[commit.session.uid] = commit.session
        for head in due.values():
            self._attend(head, retry=False)

    def _heads(self, name: str | None) -> Iterator[v1.Session]:
        sessions = self._client.sessions(name or "")
        if name is None:
            yield from sessions
        elif (first := next(sessions, None)) and first.name == name:
            yield first

    def _attend(self, known: v1.Session, *, retry: bool) -> None:
        session = self._client.session(known.name)
        with self._folder.hold(known.uid) as progress, suppress(forge.NotFoundError):  # It may be deleted meanwhile.
            # While we waited for the lock, another judge may have gone past the revision that we know.
            head = next(self._heads(known.name), None)
            if head is None or head.uid != known.uid:
                return
            if _was_undone(session, progress.bookmark, head):
                progress.start_at(Bookmark())
            retries = [Turn(each, False, Bookmark()) for each in progress.waiting if retry]
            for turns in (list(_backlog(session, progress.bookmark, head.revision)), retries):
                self._examine(session, head, turns, progress)
            self.waiting.pop(head.name, None)
            if progress.waiting:
                self.waiting[head.name] = len(progress.waiting)

    def _examine(self, session: forge.Session, head: v1.Session, turns: Sequence[Turn], progress: Progress) -> None:
        if not turns:
            return
        if len(turns) >= _LONG_BACKLOG:
            _log.info("%s has %d beliefs to judge", plain(head.name), len(turns))
        for found in self._examiner.examine(session, head, turns, progress):
            self._reported += 1
            self._on_finding(head.name, found)
        self._beliefs += sum(t.bookmark <= progress.bookmark and t.belief_id not in progress.waiting for t in turns)


class _Inbox:
    """Reads a watch on a thread of its own, so that commits collect while the model thinks."""

    def __init__(self, watch: Iterator[v1.WatchResponse]) -> None:
        self._queue: queue.SimpleQueue[v1.WatchResponse | Exception | None] = queue.SimpleQueue()
        threading.Thread(target=self._fill, args=(watch,), name="watch", daemon=True).start()

    def take(self, timeout: float, gather: float) -> list[v1.WatchResponse] | None:
        """The commits so far, after waiting for a first one and then for more. None once the watch has ended."""
        try:
            items = [self._queue.get(timeout=timeout)]
        except queue.Empty:
            return []
        time.sleep(gather)
        items += (self._queue.get() for _ in range(self._queue.qsize()))
        if isinstance(items[-1], Exception):
            raise items[-1]
        return None if items[-1] is None else [item for item in items if isinstance(item, v1.WatchResponse)]

    def _fill(self, watch: Iterator[v1.WatchResponse]) -> None:
        try:
            for commit in watch:
                self._queue.put(commit)
        except Exception as error:  # It is raised again on the thread that takes.
            self._queue.put(error)
        else:
            self._queue.put(None)


def _time_of(session: forge.Session, revision: int) -> int:
    """When the revision was committed, as a bookmark has it."""
    request = v1.ListHistoryRequest(session=session.name, from_revision=revision, page_size=1)
    events = session.client.call(request, v1.ListHistoryResponse).events
    return events[0].time.ToMicroseconds() if events and events[0].revision == revision else 0


def _was_undone(session: forge.Session, bookmark: Bookmark, head: v1.Session) -> bool:
    """Whether a restore or a repair has taken the bookmark's commit out of the history."""
    if bookmark.revision > head.revision:
        return True
    return bookmark.time != 0 and bookmark.time != _time_of(session, bookmark.revision)


def _backlog(session: forge.Session, bookmark: Bookmark, revision: int) -> Iterator[Turn]:
    place = Bookmark()
    for event in session.history(from_revision=bookmark.revision):
        if event.revision > revision:
            return
        events = place.events + 1 if event.revision == place.revision else 1
        place = Bookmark(event.revision, events, event.time.ToMicroseconds())
        if place > bookmark and event.kind in _OCCASIONS:
            yield Turn(event.belief_ids[0], event.kind == v1.EVENT_KIND_BELIEF_ADDED, place)


def _outlast_outages(work: Callable[[], T]) -> T:
    pause = _FIRST_PAUSE
    while True:
        try:
            return work()
        except (OutageError, forge.UnavailableError) as error:
            _log.warning("%s; trying again in %g s", plain(str(error)), pause)
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
