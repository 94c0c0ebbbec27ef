"""Decides whether a failed call is tried again. The blocking and the asyncio client only do the waiting."""

import time
from dataclasses import dataclass

import grpc

from forge._config import Config
from forge._errors import ForgeError, translate

# A daemon that stops cancels the calls that it had not begun.
_OUTAGES = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)
_FIRST_PAUSE = 0.01
_LONGEST_PAUSE = 0.25


@dataclass
class Link:
    """What a client knows of its daemon."""

    config: Config
    answered: bool = False
    closed: bool = False


class Retry:
    """The course of one call. Every attempt at a write has the same request id, so that at most one takes effect."""

    def __init__(self, link: Link, request_id: str = "") -> None:
        self._link = link
        self._request_id = request_id
        self._give_up_at: float | None = None
        self._pause = _FIRST_PAUSE
        self._endless = False

    def begin_attempt(self) -> bool:
        """Returns whether the private daemon must be looked for first, and started if it is not there."""
        if self._link.closed:
            raise ForgeError("the client is closed")
        in_doubt = not self._link.answered or self._give_up_at is not None
        return self._link.config.private and in_doubt and not self._endless

    def answered(self) -> None:
        self._link.answered = True

    def outlast_outages(self) -> None:
        """For a watch that has begun: wait for the daemon however long it takes, and leave a stopped one stopped."""
        self.answered()
        self._endless = True

    def pause_after(self, failure: grpc.RpcError) -> float:
        """Returns the seconds to wait before the next attempt, or raises if there is to be none."""
        config = self._link.config
        error = translate(failure, config.address, self._request_id)
        if error.reason:
            self.answered()
        if self._give_up_at is None:
            self._give_up_at = time.monotonic() + config.retry_for
        expected_back = self._link.answered or config.private or config.wait
        patient = self._endless or (expected_back and time.monotonic() < self._give_up_at)
        if failure.code() not in _OUTAGES or not patient:
            raise error from None
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        return self._pause
