"""Lets each operation be written once, for both the blocking and the asyncio client.

An operation is a method that describes a call and sends nothing. Its decorator hands the description to the object
that it was called on, which either blocks or returns something to await, and tells type checkers which.
"""

import functools
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, overload

from google.protobuf.message import Message

from forge_beliefs._checking import checked
from forge_beliefs._errors import ArgumentTypeError, ForgeError, InvalidArgumentError
from forge_beliefs.v1 import belief_service_pb2, contradiction_service_pb2, session_service_pb2

P = ParamSpec("P")
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
U = TypeVar("U")
M = TypeVar("M", bound=Message)

PAGE_SIZE = 200

_PATHS: dict[str, str] = {
    method.input_type.full_name: f"/{service.full_name}/{method.name}"
    for module in (belief_service_pb2, contradiction_service_pb2, session_service_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


def route(request: Message, response: type[Message]) -> tuple[str, Callable[[Any], bytes], Callable[[bytes], Any]]:
    """The arguments with which a gRPC channel makes the method that takes this request."""
    if request.DESCRIPTOR.full_name not in _PATHS:
        raise ArgumentTypeError(f"request must be the request of an RPC, not a {request.DESCRIPTOR.name}")
    return _PATHS[request.DESCRIPTOR.full_name], type(request).SerializeToString, response.FromString


@dataclass(frozen=True)
class Call(Generic[T]):
    """A request, and how its response becomes the value to return."""

    request: Any
    response: type[Message]
    finish: Callable[[Any], T]

    @staticmethod
    def of(request: Message, response: type[M]) -> "Call[M]":
        return Call(request, response, lambda reply: reply)

    def then(self, convert: Callable[[T], U]) -> "Call[U]":
        return Call(self.request, self.response, lambda reply: convert(self.finish(reply)))

    @property
    def request_id(self) -> str:
        return self.request.options.request_id if hasattr(self.request, "options") else ""


class Blocking(Protocol):
    def _run(self, call: Call[T]) -> T: ...
    def _run_pages(self, call: Call[Iterable[T]]) -> Iterator[T]: ...


class Awaiting(Protocol):
    async def _run(self, call: Call[T]) -> T: ...
    def _run_pages(self, call: Call[Iterable[T]]) -> AsyncIterator[T]: ...


def _method(describe: Callable[..., Call[Any]], runner: str) -> Any:
    @checked
    @functools.wraps(describe)
    def method(self: object, /, *args: Any, **kwargs: Any) -> Any:
        try:
            call = describe(self, *args, **kwargs)
        except ForgeError:
            raise
        except ValueError as error:  # Protobuf refuses a number that is too large, and text that is not Unicode.
            raise InvalidArgumentError(f"{describe.__name__} cannot send its arguments: {error}") from None
        return getattr(self, runner)(call)

    return method


class Operation(Protocol[P, T_co]):
    """How a type checker sees an operation."""

    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, T_co]: ...
    @overload
    def __get__(self, instance: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, T_co]]: ...


class Listing(Protocol[P, T_co]):
    """How a type checker sees a listing."""

    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, Iterator[T_co]]: ...
    @overload
    def __get__(self, instance: Awaiting, owner: type) -> Callable[P, AsyncIterator[T_co]]: ...


def operation(describe: Callable[Concatenate[Any, P], Call[T]]) -> Operation[P, T]:
    """Makes a method that sends the call which `describe` returns."""
    method: Operation[P, T] = _method(describe, "_run")
    return method


def listing(describe: Callable[Concatenate[Any, P], Call[Iterable[T]]]) -> Listing[P, T]:
    """Makes a method that iterates over the items of every page, fetching each page when it is reached."""
    method: Listing[P, T] = _method(describe, "_run_pages")
    return method
