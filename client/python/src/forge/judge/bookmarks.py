"""Remembers how far the judge has come in each session."""

import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple


class Bookmark(NamedTuple):
    """A place in a session's history. One commit can add thousands of beliefs, hence the count."""

    revision: int = 0
    events: int = 0
    """How many of that revision's events are behind us."""


class Bookmarks:
    """One small file for each session. Losing one costs only time: the daemon drops repeats."""

    def __init__(self, folder: Path, *, settings: object, from_start: bool = False) -> None:
        """A judge with other `settings` may find other things, so it has bookmarks of its own."""
        self._folder = folder
        self._settings = settings
        self._from_start = from_start
        self._latest: dict[str, Bookmark] = {}
        folder.mkdir(parents=True, exist_ok=True)

    def get(self, session_uid: str) -> Bookmark:
        if self._from_start or session_uid in self._latest:
            return self._latest.get(session_uid, Bookmark())
        try:
            revision, events = json.loads(self._file(session_uid).read_bytes())
            return Bookmark(max(int(revision), 0), int(events))
        except (FileNotFoundError, ValueError, TypeError):
            return Bookmark()

    def put(self, session_uid: str, bookmark: Bookmark) -> None:
        self._latest[session_uid] = bookmark
        file = self._file(session_uid)
        unfinished = file.with_suffix(f".{os.getpid()}")
        unfinished.write_text(json.dumps(bookmark))
        unfinished.replace(file)

    def drop(self, session_uid: str) -> None:
        self._latest.pop(session_uid, None)
        self._file(session_uid).unlink(missing_ok=True)

    def _file(self, session_uid: str) -> Path:
        key = json.dumps([session_uid, self._settings]).encode()
        return self._folder / hashlib.sha256(key).hexdigest()[:32]
