"""Decides whether a failed call is tried again. The blocking and the asyncio client only do the waiting."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import grpc
from google.protobuf.message import Message

from forge_beliefs import v1
from forge_beliefs._config import Config
from forge_beliefs._errors import ForgeError, UnavailableError, never_connected, translate

# A daemon that stops cancels the calls that it had not begun.
OUTAGES = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)
_FIRST_PAUSE = 0.01
_LONGEST_PAUSE = 0.5


@dataclass
class Link:
    """What a client knows of its daemon."""

    config: Config
    reached: bool = False
    closed: bool = False


def safe_to_retry(request: Message) -> Message:
    """A copy of a caller's own request, with a request id if it is a write and has none."""
    copy: Any = type(request)()
    copy.CopyFrom(request)
    # All that a deletion's id does is to excuse a missing session, which the caller did not ask for.
    if hasattr(copy, "options") and not isinstance(request, v1.DeleteSessionRequest):
        copy.options.request_id = copy.options.request_id or uuid.uuid4().hex
    return cast(Message, copy)


class Retry:
    """The course of one call. Every attempt at a write has the same request id, so that at most one takes effect."""

    def __init__(self, link: Link, request_id: str = "") -> None:
        self._link = link
        self._request_id = request_id
        self._give_up_at: float | None = None
        self._pause = _FIRST_PAUSE
        self._endless = False
        self._sent = False
        self._untried = len(link.config.targets)

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """A failure to begin an attempt leaves the outcome of the earlier ones open."""
        try:
            yield
        except ForgeError as error:
            error.request_id = self._request_id if self._sent else ""
            raise

    def begin_attempt(self) -> bool:
        """Returns whether the private daemon must be looked for first, and started if it is not there."""
        if self._link.closed:
            raise ForgeError("the client is closed")
        in_doubt = not self._link.reached or self._give_up_at is not None
        return self._link.config.private and in_doubt and not self._endless

    def answered(self) -> None:
        self._link.reached = True

    def outlast_outages(self) -> None:
        """For a watch that has begun: wait for the daemon however long it takes, and leave a stopped one stopped."""
        self.answered()
        self._endless = True

    def pause_after(self, failure: grpc.RpcError) -> float:
        """Returns the seconds to wait before the next attempt, or raises if there is to be none."""
        config = self._link.config
        if not never_connected(failure):
            self._link.reached = self._sent = True
        if self._give_up_at is None:
            self._give_up_at = time.monotonic() + config.retry_for
        expected_back = self._link.reached or config.private or config.wait
        self._untried -= 1
        patient = self._untried > 0 or self._endless or (expected_back and time.monotonic() < self._give_up_at)
        if failure.code() not in OUTAGES or not patient:
            error = translate(failure, config.address)
            if self._sent and isinstance(error, UnavailableError):
                error.request_id = self._request_id
            raise error from None
        pause, self._pause = self._pause, min(2 * self._pause, _LONGEST_PAUSE)
        return pause
