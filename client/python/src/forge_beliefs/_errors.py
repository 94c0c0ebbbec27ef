"""The exceptions that calls raise, and how a gRPC failure becomes one."""

import re
from collections.abc import Iterable
from typing import cast

import grpc


class ForgeError(Exception):
    """A call failed. The message says what to do next.

    Attributes:
        reason: The daemon's stable reason in short form, such as "belief_not_found". Empty if it gave none.
        field: The field at fault, if there is one.
        item: In a batch, the position of the item at fault, counted from 1.
        request_id: Set only when a write may or may not have happened. Repeating it with this id settles that.
    """

    reason: str = ""
    field: str = ""
    item: int | None = None
    request_id: str = ""


class InvalidArgumentError(ForgeError, ValueError):
    """A field is missing, malformed or out of range, or a claim does not parse."""


class ArgumentTypeError(InvalidArgumentError, TypeError):
    """An argument has the wrong type, or the call takes no such keyword. Nothing was sent."""


class NotFoundError(ForgeError, LookupError):
    """There is no such session, belief, edge, contradiction or checkpoint."""


class AlreadyExistsError(ForgeError):
    """The id or name is taken by something with other content."""


class WrongStateError(ForgeError):
    """The call does not suit the state of its target."""


class CycleError(WrongStateError):
    """The edge would close a cycle, which the message spells out."""


class StaleRevisionError(ForgeError):
    """The session has moved past `expected_revision`."""


class LimitExceededError(ForgeError):
    """The call is past one of the daemon's limits."""


class AccessDeniedError(ForgeError):
    """The token is missing or unknown, or does not allow the call; or the runtime folder is not private."""


class UnavailableError(ForgeError):
    """The daemon could not be reached, could not write, or did not answer in time."""


_NO_CONNECTION = re.compile("failed to connect to all addresses|errors resolving|DNS resolution failed")

_BY_CODE: dict[grpc.StatusCode, type[ForgeError]] = {
    grpc.StatusCode.INVALID_ARGUMENT: InvalidArgumentError,
    grpc.StatusCode.NOT_FOUND: NotFoundError,
    grpc.StatusCode.ALREADY_EXISTS: AlreadyExistsError,
    grpc.StatusCode.FAILED_PRECONDITION: WrongStateError,
    grpc.StatusCode.ABORTED: StaleRevisionError,
    grpc.StatusCode.RESOURCE_EXHAUSTED: LimitExceededError,
    grpc.StatusCode.UNAUTHENTICATED: AccessDeniedError,
    grpc.StatusCode.PERMISSION_DENIED: AccessDeniedError,
    grpc.StatusCode.UNAVAILABLE: UnavailableError,
    grpc.StatusCode.CANCELLED: UnavailableError,
    grpc.StatusCode.DEADLINE_EXCEEDED: UnavailableError,
}


def never_connected(failure: grpc.RpcError) -> bool:
    """Whether the call was certainly not sent. gRPC tells that only in words, so a doubt counts as sent."""
    return failure.code() is grpc.StatusCode.UNAVAILABLE and bool(_NO_CONNECTION.search(failure.details() or ""))


def translate(failure: grpc.RpcError, address: str) -> ForgeError:
    """Picks the exception for a failure, and words it if the daemon did not."""
    trailers = dict(iter(cast(Iterable[tuple[str, str]], failure.trailing_metadata() or ())))
    reason = trailers.get("forge-error-reason", "").removeprefix("ERROR_REASON_").lower()
    kind = CycleError if reason == "cycle" else _BY_CODE.get(failure.code(), ForgeError)
    error = kind(failure.details() if reason else _describe(failure, address))
    error.reason = reason
    error.field = trailers.get("forge-error-field", "")
    if item := trailers.get("forge-error-item"):
        error.item = int(item)
    return error


def _describe(failure: grpc.RpcError, address: str) -> str:
    if failure.code() is grpc.StatusCode.DEADLINE_EXCEEDED:
        return f"the daemon at {address} did not answer in time"
    if failure.code() is not grpc.StatusCode.UNAVAILABLE:
        return f"the call to {address} failed: {failure.details()}"
    # gRPC follows a failed handshake with the status of the socket, which is OK.
    cause = (failure.details() or "").removesuffix(": OK").rpartition(": ")[2]
    if address.startswith("unix:"):
        advice = "is forge-server listening there?"
    elif re.search("certificate|hostname verification", cause, re.IGNORECASE):
        advice = "check the TLS certificates: the names that they cover, and that their authority is trusted"
    else:
        advice = "check the address, and whether it takes TLS"
    return f"cannot reach a daemon at {address} ({cause}); {advice}"
