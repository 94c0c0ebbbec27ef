"""Short names for the API's enums: "critical" stands for SEVERITY_CRITICAL."""

from typing import Any, Literal

from google.protobuf.message import Message

from forge_beliefs._errors import ArgumentTypeError, InvalidArgumentError

Kind = Literal["observation", "inference", "assumption", "action", "expectation", "hypothesis"]
State = Literal["live", "retracted", "collapsed"]
Order = Literal["latest_first", "topological"]
EdgeType = Literal["implication", "causal", "evidential", "derivation", "assumption", "measurement_basis"]
Severity = Literal["low", "medium", "high", "critical"]
Verdict = Literal["proceed", "warn", "halt"]


def name_of(message: Message, field: str) -> str:
    """The short name of an enum field's value: `name_of(contradiction, "severity")` is "critical", say."""
    if not isinstance(message, Message):
        raise ArgumentTypeError(
            f"message must be one of forge.v1's, such as result.belief, not a {type(message).__name__}"
        )
    enum = getattr(message.DESCRIPTOR.fields_by_name.get(str(field)), "enum_type", None)
    if enum is None:
        raise ArgumentTypeError(f"field must name an enum of {message.DESCRIPTOR.name}, and {field!r} does not")
    # A newer daemon may know more values.
    value = enum.values_by_number.get(getattr(message, field), enum.values[0])
    return _shorten(enum, value.name)


def value_of(enum: Any, name: str | None) -> Any:
    """The value of a generated enum that has this short name, in any letter case. None gives the unspecified one."""
    if name is None:
        return 0
    descriptor = enum.DESCRIPTOR
    values = {_shorten(descriptor, value.name): value.number for value in descriptor.values[1:]}
    if name.lower() not in values:
        raise InvalidArgumentError(f"{name!r} is not a {descriptor.name}; use one of {', '.join(values)}")
    return values[name.lower()]


def _shorten(descriptor: Any, name: str) -> str:
    prefix = descriptor.values[0].name.removesuffix("UNSPECIFIED")
    return name.removeprefix(prefix).lower()
