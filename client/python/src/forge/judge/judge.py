"""Goes through a session's beliefs, and reports the contradictions that the model sees."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass

from tqdm import tqdm

import forge
from forge import v1
from forge._text import plain
from forge.judge.backend import Backend, OutageError, UnjudgedError
from forge.judge.bookmarks import Bookmark, Bookmarks

# An update or a restoring can bring a belief past the threshold, and so into pairs that were skipped before.
_OCCASIONS = (v1.EVENT_KIND_BELIEF_ADDED, v1.EVENT_KIND_BELIEF_UPDATED, v1.EVENT_KIND_BELIEF_RESTORED)
_OUTAGE_PAUSE = 10.0

_log = logging.getLogger(__name__)


@dataclass
class Tally:
    beliefs: int = 0
    pairs: int = 0
    unjudged: int = 0
    reported: int = 0

    def __str__(self) -> str:
        skipped = f", pairs skipped: {self.unjudged}" if self.unjudged else ""
        return f"beliefs: {self.beliefs}, pairs judged: {self.pairs}{skipped}, contradictions reported: {self.reported}"


@dataclass(frozen=True)
class _Task:
    session: v1.Session
    belief_id: str
    new: bool
    done: Bookmark


class Judge:
    """Works on one session, or on all when `session` is None. The daemon decides which pairs may be compared."""

    def __init__(
        self,
        client: forge.Client,
        session: str | None,
        backend: Backend,
        bookmarks: Bookmarks,
        *,
        candidates: int,
        on_finding: Callable[[str, v1.Contradiction], None],
    ) -> None:
        self.tally = Tally()
        self._client = client
        self._session = session
        self._backend = backend
        self._bookmarks = bookmarks
        self._candidates = candidates
        self._on_finding = on_finding

    def skip_backlog(self) -> None:
        """Takes everything that has been recorded so far as judged."""
        for session in self._sessions():
            self._bookmarks.put(session.uid, Bookmark(session.revision, events=sys.maxsize))

    def catch_up(self) -> None:
        """Judges what was recorded since the bookmarks, with a progress bar on a terminal."""
        tasks: list[_Task] = []
        for session in self._sessions():
            if self._bookmarks.get(session.uid).revision > session.revision:  # It was restored from a backup.
                self._bookmarks.drop(session.uid)
            tasks += self._backlog(session)
        for task in tqdm(tasks, desc="judging", unit=" beliefs", disable=None, leave=False):
            self._perform(task)

    def follow(self) -> None:
        """Catches up, then judges beliefs as they come, until the client is closed."""
        # The watch only says where to look. What is left to do always comes from the history and the bookmarks.
        with closing(self._client.watch(self._session)) as commits:
            _outlast_outages(self.catch_up)
            _log.info("watching %s", self._session or "all sessions")
            for commit in commits:
                _outlast_outages(lambda: self._attend(commit))  # noqa: B023 (called before the next round)

    def _attend(self, commit: v1.WatchResponse) -> None:
        kinds = {event.kind for event in commit.events}
        if v1.EVENT_KIND_SESSION_DELETED in kinds:
            self._bookmarks.drop(commit.session.uid)
        elif kinds.intersection(_OCCASIONS):
            for task in self._backlog(commit.session):
                self._perform(task)

    def _sessions(self) -> Iterator[v1.Session]:
        for session in self._client.sessions(self._session or ""):
            if self._session in (None, session.name):
                yield session

    def _backlog(self, session: v1.Session) -> Iterator[_Task]:
        bookmark = self._bookmarks.get(session.uid)
        if bookmark.revision > session.revision:
            return
        place = Bookmark()
        try:
            for event in self._client.session(session.name).history(from_revision=bookmark.revision):
                if event.revision > session.revision:
                    return
                place = Bookmark(event.revision, place.events + 1 if event.revision == place.revision else 1)
                if place > bookmark and event.kind in _OCCASIONS:
                    yield _Task(session, event.belief_ids[0], event.kind == v1.EVENT_KIND_BELIEF_ADDED, place)
        except forge.NotFoundError:
            _log.debug("%s has been deleted", session.name)

    def _perform(self, task: _Task) -> None:
        try:
            self._examine(self._client.session(task.session.name), task)
        except (forge.NotFoundError, forge.WrongStateError) as error:
            _log.debug("%s was overtaken by another write: %s", task.belief_id, error)
        self.tally.beliefs += 1
        self._bookmarks.put(task.session.uid, task.done)

    def _examine(self, session: forge.Session, task: _Task) -> None:
        """Reports the closest pair that conflicts, and no more: one wrong belief should raise one alarm."""
        found = session.related(task.belief_id, limit=self._candidates, earlier_only=task.new)
        belief = found.belief
        for related in found.related:
            other = related.belief
            try:
                opinion = self._backend.compare(other.statement, belief.statement)
            except UnjudgedError as error:
                self.tally.unjudged += 1
                _log.warning("skipped %s and %s of %s: %s", plain(other.id), plain(belief.id), session.name, error)
                continue
            self.tally.pairs += 1
            if opinion.score < self._backend.threshold:
                continue
            description = opinion.reason or f"{_quote(belief)} contradicts {_quote(other)}"
            result = session.report([other, belief], description, model=self._backend.name, score=opinion.score)
            if result.outcome.changed:
                self.tally.reported += 1
                self._on_finding(session.name, result.contradiction)
            return


def _quote(belief: v1.Belief) -> str:
    longest = 120
    text = belief.statement if len(belief.statement) <= longest else belief.statement[:longest] + "…"
    return f'"{text}"'


def _outlast_outages(work: Callable[[], None]) -> None:
    while True:
        try:
            return work()
        except (OutageError, forge.UnavailableError) as error:
            _log.warning("%s; trying again in %g s", error, _OUTAGE_PAUSE)
            time.sleep(_OUTAGE_PAUSE)
