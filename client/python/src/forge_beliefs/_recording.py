"""The operations that record and change beliefs, and what all operations on a session share."""

import copy
import uuid
from collections.abc import Iterable
from typing import Any, Self, Unpack, cast

from forge_beliefs import _inputs, v1
from forge_beliefs._calls import Call, M, operation
from forge_beliefs._checking import checked
from forge_beliefs._config import session_name
from forge_beliefs._errors import InvalidArgumentError
from forge_beliefs._inputs import Details, RecordOptions, Ref, Refs, Texts, WriteOptions, edges, id_of, ids_of, texts
from forge_beliefs._names import Kind
from forge_beliefs._results import BatchResult, BeliefResult, Result


class SessionBase:
    """Addresses requests to one session, as one author.

    Attributes:
        name: The session's name.
        author: Who is writing.
        seen_revision: The revision of this object's last write, from which the next one reports the news.
    """

    def __init__(self, name: str | None, author: str) -> None:
        self.name = session_name(name)
        self.author = author
        self.seen_revision: int | None = None
        self._at_revision = 0

    @checked
    def at(self, revision: int) -> Self:
        """The session as it was at a revision, for reading."""
        if not 0 < revision < 2**64:
            raise InvalidArgumentError(f"a revision is a whole number from 1 up, not {revision!r}")
        past = copy.copy(self)
        past._at_revision = revision
        return past

    def __repr__(self) -> str:
        return f"<Forge session {self.name!r}>"

    def _read(self, request: Any, response: type[M]) -> Call[M]:
        request.session = self.name
        if self._at_revision:
            request.at_revision = self._at_revision
        return Call.of(request, response)

    def _write(self, request: Any, response: type[M], options: WriteOptions) -> Call[M]:
        request.options.CopyFrom(self._write_options(options))
        return self._read(request, response).then(self._note_revision)

    def _require_present(self) -> None:
        if self._at_revision:
            raise InvalidArgumentError("only a read of one session can be made at an earlier revision")

    def _write_options(self, options: WriteOptions) -> v1.WriteOptions:
        self._require_present()
        return v1.WriteOptions(
            author=self.author,
            request_id=options.get("request_id") or uuid.uuid4().hex,
            expected_revision=options.get("expected_revision"),
            seen_revision=self.seen_revision,
        )

    def _note_revision(self, reply: M) -> M:
        if hasattr(reply, "outcome"):
            self.seen_revision = cast(Any, reply).revision
        return reply


class Recording(SessionBase):
    @operation
    def hypothesize(self, statement: str, **options: Unpack[RecordOptions]) -> Call[BeliefResult]:
        """Records a candidate explanation. Rivals do not conflict: evidence `refutes` or `confirms` each."""
        return self._add("hypothesis", statement, options)

    @operation
    def did(self, statement: str, **options: Unpack[RecordOptions]) -> Call[BeliefResult]:
        """Records an action. Say what you `expect` of it before you look."""
        return self._add("action", statement, options)

    @operation
    def expect(self, statement: str, *, after: Refs = (), **options: Unpack[RecordOptions]) -> Call[BeliefResult]:
        """Records what should be seen `after` an action. An observation that differs then casts doubt on the action."""
        options["because"] = [*edges(after, "causal"), *edges(options.get("because", ()))]
        return self._add("expectation", statement, options)

    @operation
    def observe(self, statement: str, **options: Unpack[RecordOptions]) -> Call[BeliefResult]:
        """Records something seen or measured. Name the beliefs that it `refutes` or `confirms`."""
        return self._add("observation", statement, options)

    @operation
    def assume(self, statement: str, **options: Unpack[RecordOptions]) -> Call[BeliefResult]:
        """Records something taken for granted."""
        return self._add("assumption", statement, options)

    @operation
    def infer(self, statement: str, **options: Unpack[RecordOptions]) -> Call[BeliefResult]:
        """Records a conclusion, which stands or falls with the beliefs given as `because`."""
        return self._add("inference", statement, options)

    @operation
    def add_all(
        self, beliefs: v1.NewBelief | Iterable[v1.NewBelief], **options: Unpack[WriteOptions]
    ) -> Call[BatchResult]:
        """Records beliefs made by `forge.belief`, in order, all or nothing."""
        request = v1.AddBeliefsRequest(beliefs=[beliefs] if isinstance(beliefs, v1.NewBelief) else beliefs)
        return self._write(request, v1.AddBeliefsResponse, options).then(
            lambda reply: BatchResult(reply.revision, reply.outcome, reply.belief_ids, reply.results, reply.total_added)
        )

    @operation
    def settle(
        self,
        belief: Ref,
        *,
        refuted_by: Refs = (),
        confirmed_by: Refs = (),
        reopen: bool = False,
        reason: str = "",
        **options: Unpack[WriteOptions],
    ) -> Call[BeliefResult]:
        """Names recorded evidence against a belief or for it. `reopen` forgets all its earlier evidence."""
        if not (refuted_by or confirmed_by or reopen):
            raise InvalidArgumentError("give refuted_by, confirmed_by or reopen")
        request = v1.UpdateBeliefRequest(
            belief_id=id_of(belief),
            refuted_by=ids_of(refuted_by),
            confirmed_by=ids_of(confirmed_by),
            reopen=reopen,
            reason=reason,
        )
        return self._write(request, v1.UpdateBeliefResponse, options).then(_belief_result)

    @operation
    def update(
        self,
        belief: Ref,
        *,
        confidence: float | None = None,
        claims: Texts | None = None,
        axiom: bool | None = None,
        reason: str = "",
        **options: Unpack[WriteOptions],
    ) -> Call[BeliefResult]:
        """Changes a belief's stated confidence, written claims or axiom mark. The change propagates."""
        written = None if claims is None else v1.UpdateBeliefRequest.Claims(claims=texts(claims))
        request = v1.UpdateBeliefRequest(
            belief_id=id_of(belief), confidence=confidence, claims=written, axiom=axiom, reason=reason
        )
        return self._write(request, v1.UpdateBeliefResponse, options).then(_belief_result)

    @operation
    def retract(self, belief: Ref, reason: str = "", **options: Unpack[WriteOptions]) -> Call[BeliefResult]:
        """Withdraws a belief. What rested on it alone collapses, and its contradictions resolve."""
        request = v1.RetractBeliefRequest(belief_id=id_of(belief), reason=reason)
        return self._write(request, v1.RetractBeliefResponse, options).then(_belief_result)

    @operation
    def restore(
        self, belief: Ref, reason: str = "", *, withdraw_successor: bool = False, **options: Unpack[WriteOptions]
    ) -> Call[BeliefResult]:
        """Undoes a retraction, and with `withdraw_successor` the whole of a replacement."""
        request = v1.RestoreBeliefRequest(belief_id=id_of(belief), reason=reason, withdraw_successor=withdraw_successor)
        return self._write(request, v1.RestoreBeliefResponse, options).then(_belief_result)

    @operation
    def replace(
        self,
        belief: Ref,
        statement: str,
        *,
        kind: Kind | None = None,
        reason: str = "",
        move_dependents: bool = False,
        **options: Unpack[RecordOptions],
    ) -> Call[BeliefResult]:
        """Retracts a belief and records its successor, of the same kind by default, in one commit."""
        successor, write = _split(kind, statement, options)
        request = v1.ReplaceBeliefRequest(
            belief_id=id_of(belief), successor=successor, reason=reason, move_dependents=move_dependents
        )
        return self._write(request, v1.ReplaceBeliefResponse, write).then(_belief_result)

    @operation
    def link(self, belief: Ref, because: Refs, **options: Unpack[WriteOptions]) -> Call[Result]:
        """Makes a belief depend on others, all or nothing."""
        new = [v1.Edge(belief_id=id_of(belief), depends_on=edge) for edge in edges(because)]
        return self._write(v1.AddDependenciesRequest(edges=new), v1.AddDependenciesResponse, options).then(result)

    @operation
    def unlink(self, belief: Ref, premise: Ref, *, label: str = "", **options: Unpack[WriteOptions]) -> Call[Result]:
        """Removes an edge."""
        request = v1.RemoveDependencyRequest(belief_id=id_of(belief), depends_on_id=id_of(premise), label=label)
        return self._write(request, v1.RemoveDependencyResponse, options).then(result)

    def _add(self, kind: Kind, statement: str, options: RecordOptions) -> Call[BeliefResult]:
        belief, write = _split(kind, statement, options)
        return self._write(v1.AddBeliefRequest(belief=belief), v1.AddBeliefResponse, write).then(_belief_result)


def result(reply: Any) -> Result:
    return Result(reply.revision, reply.outcome)


def _belief_result(reply: Any) -> BeliefResult:
    analysis, repeated = getattr(reply, "analysis", v1.Analysis()), getattr(reply, "repeated", False)
    return BeliefResult(reply.revision, reply.outcome, reply.belief, analysis, repeated)


def _split(kind: Kind | None, statement: str, options: RecordOptions) -> tuple[v1.NewBelief, WriteOptions]:
    details = dict(options)
    write = {key: details.pop(key) for key in WriteOptions.__annotations__ if key in details}
    return _inputs.belief(kind, statement, **cast(Details, details)), cast(WriteOptions, write)
