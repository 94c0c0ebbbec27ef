"""Holds arguments to their annotations, so that a wrong one is named before Protobuf or gRPC trips over it."""

import functools
import inspect
import numbers
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, Protocol, TypeVar, Union, get_args, get_origin

from google.protobuf.message import Message

from forge_beliefs._errors import ArgumentTypeError

P = ParamSpec("P")
T = TypeVar("T")


class HasId(Protocol):
    @property
    def id(self) -> str: ...


_PLAIN_TYPES: dict[Any, tuple[str, Callable[[Any], bool]]] = {
    NoneType: ("None", lambda value: value is None),
    str: ("a string", lambda value: isinstance(value, str)),
    bytes: ("bytes", lambda value: isinstance(value, bytes | bytearray)),
    bool: ("True or False", lambda value: value in (True, False)),
    int: ("a whole number from 0 up", lambda value: isinstance(value, numbers.Integral) and int(value) >= 0),
    float: ("a number", lambda value: hasattr(value, "__float__")),
    type: ("a class", lambda value: isinstance(value, type)),
    os.PathLike: ("a path", lambda value: isinstance(value, os.PathLike)),
    HasId: ("something with an id", lambda value: isinstance(getattr(value, "id", None), str)),
}


class _MisfitError(Exception):
    """A value does not have the type that is wanted."""


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """Checks each call's arguments, and its keywords against their TypedDict. None stands for an absent one."""
    signature = inspect.signature(function)
    hints: dict[str, Any] = {}
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            [keywords] = get_args(parameter.annotation)
            hints |= keywords.__annotations__
        elif parameter.kind is parameter.VAR_POSITIONAL:
            hints[name] = Iterable[parameter.annotation]  # type: ignore[name-defined]
        elif name != "self":
            hints[name] = parameter.annotation

    def conformed(name: str, value: Any, default: Any = inspect.Parameter.empty) -> Any:
        try:
            return _conform(value, hints[name])
        except _MisfitError:
            if value is None and default is not inspect.Parameter.empty:
                return default
            raise _error(name, f"{name} must be {_describe(hints[name])}, not {reprlib.repr(value)}") from None

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        if unknown := kwargs.keys() - hints.keys():
            raise _error(min(unknown), f"unexpected keyword argument {min(unknown)!r}; use {', '.join(hints)}")
        bound = signature.bind(*args, **kwargs)
        for name, value in bound.arguments.items():
            parameter = signature.parameters[name]
            if parameter.kind is parameter.VAR_KEYWORD:
                given = (key for key in value if value[key] is not None or NoneType in get_args(hints[key]))
                bound.arguments[name] = {key: conformed(key, value[key]) for key in given}
            elif name != "self":
                bound.arguments[name] = conformed(name, value, parameter.default)
        return function(*bound.args, **bound.kwargs)

    return call


def _conform(value: Any, hint: Any) -> Any:
    """The value, with any iterable read into a list: an iterator can be read only once."""
    form, parts = _parse(hint)
    if form is Union:
        for choice in parts:
            try:
                return _conform(value, choice)
            except _MisfitError:
                continue
    elif form is Iterable:
        if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
            return [_conform(item, parts[0]) for item in value]
    elif form is Mapping:
        if isinstance(value, Mapping):
            return {_conform(key, parts[0]): _conform(item, parts[1]) for key, item in value.items()}
    elif form in _PLAIN_TYPES:
        if _PLAIN_TYPES[form][1](value):
            return value
    elif isinstance(value, form):
        return value
    elif isinstance(value, dict) and issubclass(form, Message):
        try:
            return form(**value)
        except (TypeError, ValueError):
            raise _MisfitError from None
    raise _MisfitError


def _describe(hint: Any) -> str:
    form, parts = _parse(hint)
    if form is Union:
        return " or ".join("a list of those" if _parse(part)[0] is Iterable else _describe(part) for part in parts)
    if form is Iterable:
        return f"several values, each {_describe(parts[0])}"
    if form is Mapping:
        return f"a mapping from {_describe(parts[0])} to {_describe(parts[1])}"
    return _PLAIN_TYPES[form][0] if form in _PLAIN_TYPES else f"a {form.__name__}"


@functools.cache
def _parse(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """A Literal counts as a string: `value_of` takes any letter case, and names the choices when it refuses one."""
    origin = get_origin(hint) or hint
    return {UnionType: Union, Literal: str}.get(origin, origin), get_args(hint)


def _error(field: str, message: str) -> ArgumentTypeError:
    error = ArgumentTypeError(message)
    error.field = field
    return error
