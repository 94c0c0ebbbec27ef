"""Reads a large model's reply."""

import json
import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from forge_beliefs.judge.backend import UnjudgedError, one_line

_OBJECT_START = re.compile(r'\{\s*"')
_MOST_STARTS = 1000


def _object(**properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _array(items: object) -> dict[str, Any]:
    return {"type": "array", "items": items}


_TEXT = {"type": "string"}
SCHEMA = _object(
    conflicts=_array(_object(ids=_array(_TEXT), reason=_TEXT, probability={"type": "number"})),
    met=_array(_object(expectation=_TEXT, observation=_TEXT)),
)


@dataclass(frozen=True)
class Conflict:
    ids: list[str]
    reason: str
    probability: float | None


@dataclass(frozen=True)
class Met:
    expectation: str
    observation: str


@dataclass(frozen=True)
class Answer:
    conflicts: list[Conflict]
    met: list[Met]


def parse(reply: str) -> Answer:
    """Takes the last answer in the reply, whatever prose, reasoning or code fence surrounds it.

    One malformed entry makes the whole reply unusable, since it may stand for a conflict.
    """
    found: dict[str, Any] = {}
    end = 0
    for start in islice(_OBJECT_START.finditer(reply), _MOST_STARTS):
        if start.start() < end:
            continue
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(reply, start.start())
        except (ValueError, RecursionError):
            continue
        if "conflicts" in value:
            found = value
    match found.get("conflicts"), found.get("met") or []:
        case list(conflicts), list(met):
            return Answer([_conflict(entry) for entry in conflicts], [_met(entry) for entry in met])
    raise UnjudgedError(f"the reply is not the JSON that was asked for: {one_line(reply) or 'it is empty'}")


def _conflict(entry: Any) -> Conflict:
    match entry:
        case {"ids": list(ids), "reason": str(reason)}:
            score = entry.get("probability")
            if all(map(_is_id, ids)) and (score is None or (type(score) in (int, float) and 0 <= score <= 1)):
                return Conflict([str(each) for each in ids], one_line(reason), score)
    raise UnjudgedError(f"the reply has a malformed conflict: {one_line(repr(entry))}")


def _met(entry: Any) -> Met:
    match entry:
        case {"expectation": expectation, "observation": observation} if _is_id(expectation) and _is_id(observation):
            return Met(str(expectation), str(observation))
    raise UnjudgedError(f"the reply has a malformed entry under met: {one_line(repr(entry))}")


def _is_id(value: object) -> bool:
    return type(value) in (str, int)  # Models leave the quotes off an id such as 7.
