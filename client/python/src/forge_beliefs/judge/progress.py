"""Remembers how far the judge has come in each session, and lets one judge at a time go on from there."""

import fcntl
import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, field
from pathlib import Path


@dataclass(frozen=True, order=True)
class Bookmark:
    """A place in a session's history. One commit can add thousands of beliefs, hence the count."""

    revision: int = 0
    events: int = 0
    """How many of that revision's events are behind us."""
    time: int = field(default=0, compare=False)
    """When it was committed, in microseconds, or 0. A revision that is written anew after a restore has another."""


@dataclass(frozen=True)
class Turn:
    """A belief that is due to be judged."""

    belief_id: str
    new: bool
    """False when later beliefs may have been judged without it, so that it must be compared with those too."""
    bookmark: Bookmark
    """Where the judge is once it has had its turn."""


class Progress:
    """One session's progress, saved at every change. Losing it costs only time: findings are not repeated.

    Attributes:
        waiting: The ids of beliefs before the bookmark on which the model failed, longest untried first.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self.bookmark = Bookmark()
        self.waiting: list[str] = []
        with suppress(FileNotFoundError, ValueError, TypeError):
            revision, events, *waiting = json.loads(file.read_bytes())
            time = waiting.pop(0) if waiting and isinstance(waiting[0], int) else 0
            self.bookmark, self.waiting = Bookmark(max(int(revision), 0), int(events), time), list(map(str, waiting))

    def start_at(self, bookmark: Bookmark) -> None:
        self._save(bookmark, [])

    def finish(self, turns: Sequence[Turn]) -> None:
        done = {turn.belief_id for turn in turns}
        self._save(max(self.bookmark, turns[-1].bookmark), [each for each in self.waiting if each not in done])

    def set_aside(self, belief_id: str) -> None:
        self._save(self.bookmark, [*(each for each in self.waiting if each != belief_id), belief_id])

    def pass_over(self, turn: Turn) -> None:
        """Moves on, and leaves the belief waiting."""
        self._save(max(self.bookmark, turn.bookmark), self.waiting)

    def _save(self, bookmark: Bookmark, waiting: list[str]) -> None:
        self.bookmark, self.waiting = bookmark, waiting
        unfinished = self._file.with_suffix(".new")
        unfinished.write_text(json.dumps([*astuple(bookmark), *waiting]))
        unfinished.replace(self._file)


class ProgressFolder:
    """A file and a lock for each session. Judges with the same `settings` share them; others may find other things."""

    def __init__(self, folder: Path, *, settings: object, from_start: bool = False) -> None:
        self._folder = folder
        self._settings = settings
        self._from_start = from_start
        self._rewound: set[str] = set()
        folder.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def hold(self, session_uid: str) -> Iterator[Progress]:
        """Waits while another judge is at work on the session. The system frees the lock of one that dies."""
        file = self._file(session_uid)
        with file.with_suffix(".lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            progress = Progress(file)
            if self._from_start and session_uid not in self._rewound:
                progress.start_at(Bookmark())
                self._rewound.add(session_uid)
            yield progress

    def drop(self, session_uid: str) -> None:
        file = self._file(session_uid)
        file.unlink(missing_ok=True)
        file.with_suffix(".lock").unlink(missing_ok=True)

    def _file(self, session_uid: str) -> Path:
        key = json.dumps([session_uid, self._settings]).encode()
        return self._folder / hashlib.sha256(key).hexdigest()[:32]
