"""Builds the API's input messages from plain Python values."""

from collections.abc import Iterable
from typing import Protocol, TypedDict, Unpack

from forge import v1
from forge._names import EdgeType, Kind, value_of


class HasId(Protocol):
    @property
    def id(self) -> str: ...


# An id, or anything that has one: the result of recording a belief, a belief, an edge, a contradiction.
Ref = str | HasId
Refs = Ref | Iterable[Ref]
Texts = str | Iterable[str]


class WriteOptions(TypedDict, total=False):
    """What every write takes."""

    request_id: str
    """Repeating a write with the same id gives the first outcome. Each write gets a fresh one by default."""
    expected_revision: int
    """Raise StaleRevisionError unless the session is at this revision."""


class Details(TypedDict, total=False):
    """What a belief can have beside its kind and statement."""

    id: str
    """By default the daemon chooses b1, b2, ..."""
    because: Refs
    """The beliefs that it rests on. Use `forge.edge` to give one a type, strength or label."""
    claims: Texts
    """The statement in claim notation, such as "latency.p99[run=14] < 180 ms"."""
    confidence: float | None
    """From 0 to 1. The default depends on the kind."""
    source: v1.Source
    axiom: bool
    read_only: bool | None
    """For an action: whether it changed nothing. By default its verb decides."""
    affects: Texts
    """For an action: the names that it can have changed. By default, any."""
    observed_at_revision: int
    """For an observation that is reported late: the session's revision when it was made."""


class RecordOptions(Details, WriteOptions, total=False):
    """What a call that records one belief takes."""


def belief(kind: Kind | None, statement: str, **details: Unpack[Details]) -> v1.NewBelief:
    """A belief for `Session.add_all`. Only a replacement may go without a kind."""
    reject_unknown(details, Details)
    return v1.NewBelief(
        kind=value_of(v1.BeliefKind, kind),
        statement=statement,
        id=details.get("id", ""),
        depends_on=edges(details.get("because", ())),
        claims=texts(details.get("claims", ())),
        confidence=details.get("confidence"),
        source=details.get("source"),
        axiom=details.get("axiom", False),
        read_only=details.get("read_only"),
        affects=texts(details.get("affects", ())),
        observed_at_revision=details.get("observed_at_revision"),
    )


def edge(
    premise: Ref, type: EdgeType | None = None, *, strength: float | None = None, label: str = "", reason: str = ""
) -> v1.Dependency:
    """A dependency on `premise`. Edges with one label form one justification, and a belief stands on its best."""
    kind = value_of(v1.DependencyType, type)
    return v1.Dependency(id=id_of(premise), type=kind, strength=strength, label=label, reason=reason)


def edges(premises: Refs, type: EdgeType | None = None) -> list[v1.Dependency]:
    return [each if isinstance(each, v1.Dependency) else edge(each, type) for each in refs(premises)]


def id_of(ref: Ref) -> str:
    return ref if isinstance(ref, str) else ref.id


def refs(value: Refs) -> list[Ref]:
    return [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)


def texts(value: Texts) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def reject_unknown(keywords: Iterable[str], known: type) -> None:
    """Nothing checks a TypedDict at run time, and a misspelt keyword must not be dropped in silence."""
    for keyword in keywords:
        if keyword not in known.__annotations__:
            raise TypeError(f"unexpected keyword argument {keyword!r}; use {', '.join(known.__annotations__)}")
