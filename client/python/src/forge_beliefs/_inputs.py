"""Builds the API's input messages from plain Python values."""

from collections.abc import Iterable
from typing import TypedDict, Unpack

from forge_beliefs import v1
from forge_beliefs._checking import HasId, checked
from forge_beliefs._names import EdgeType, Kind, value_of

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
    refutes: Refs
    """The beliefs that it disproves. What rested on them alone collapses."""
    confirms: Refs
    """The beliefs that it bears out."""
    source: str | v1.Source
    """Where it came from. A string is taken as a citation."""
    author: str
    """Who recorded it, when that is not the session's author."""
    axiom: bool
    read_only: bool | None
    """For an action: whether it changed nothing. By default its verb decides."""
    affects: Texts
    """For an action: the names that it can have changed. By default, any."""
    reverts: Refs
    """For an action: the earlier actions that it undoes."""
    sample: bool
    """For an observation: it is one run of something that varies, and conflicts with no other sample."""
    observed_at_revision: int
    """For an observation that is reported late: the session's revision when it was made."""


class RecordOptions(Details, WriteOptions, total=False):
    """What a call that records one belief takes."""


@checked
def belief(kind: Kind | None, statement: str, **details: Unpack[Details]) -> v1.NewBelief:
    """A belief for `Session.add_all`. Only a replacement may go without a kind."""
    source = details.get("source")
    if isinstance(source, str):
        source = v1.Source(documentation=v1.Source.Documentation(citation=source)) if source else None
    return v1.NewBelief(
        kind=value_of(v1.BeliefKind, kind),
        statement=statement,
        id=details.get("id", ""),
        depends_on=edges(details.get("because", ())),
        claims=texts(details.get("claims", ())),
        confidence=details.get("confidence"),
        refutes=ids_of(details.get("refutes", ())),
        confirms=ids_of(details.get("confirms", ())),
        source=source,
        author=details.get("author", ""),
        axiom=details.get("axiom", False),
        read_only=details.get("read_only"),
        affects=texts(details.get("affects", ())),
        reverts=ids_of(details.get("reverts", ())),
        sample=details.get("sample", False),
        observed_at_revision=details.get("observed_at_revision"),
    )


@checked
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


def ids_of(value: Refs) -> list[str]:
    return [id_of(ref) for ref in refs(value)]


def refs(value: Refs) -> list[Ref]:
    return [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)


def texts(value: Texts) -> list[str]:
    return [value] if isinstance(value, str) else list(value)
