"""Keeps a client's gRPC channel, and replaces it after an outage, by one to the next address if there are several.

A failed channel reconnects on gRPC's schedule, and waits from 30 seconds to two minutes before it looks its host's name
up again. A new one does both at once.
"""

import itertools
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from forge_beliefs._errors import ForgeError

C = TypeVar("C")


class Channels(Generic[C]):
    """Thread-safe. Callers close the channels, since for asyncio that must be awaited."""

    def __init__(self, make: Callable[[str], C], targets: list[str]) -> None:
        self._make = make
        self._targets = itertools.cycle(targets)
        self._current: C | None = None
        self._users: dict[C, int] = {}
        self._closed = False
        # The garbage collector may end a watch, and so give a channel back, on a thread that holds the lock.
        self._lock = threading.RLock()

    def take(self) -> C:
        with self._lock:
            if self._closed:
                raise ForgeError("the client is closed")
            if self._current is None:
                self._current = self._make(next(self._targets))
            channel = self._current
            self._users[channel] = self._users.get(channel, 0) + 1
            return channel

    def discard(self, channel: C) -> None:
        """Later calls get a new channel. Those that have this one go on."""
        with self._lock:
            if channel is self._current:
                self._current = None

    def give_back(self, channel: C) -> bool:
        """Returns whether to close it."""
        with self._lock:
            self._users[channel] -= 1
            if self._users[channel] or channel is self._current:
                return False
            del self._users[channel]
            return not self._closed

    def close(self) -> list[C]:
        """Returns the channels to close."""
        with self._lock:
            self._closed = True
            return list(self._users)
