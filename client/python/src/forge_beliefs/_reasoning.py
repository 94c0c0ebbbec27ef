"""The operations that list contradictions and take them to a close."""

from collections.abc import Iterable
from typing import Any, Unpack

from forge_beliefs import _inputs, v1
from forge_beliefs._calls import Call, listing, operation
from forge_beliefs._inputs import Details, Ref, Refs, WriteOptions, id_of, ids_of
from forge_beliefs._names import Kind, Severity, value_of
from forge_beliefs._recording import SessionBase, result
from forge_beliefs._results import ContradictionResult, Result


class Reasoning(SessionBase):
    @listing
    def contradictions(
        self, *, include_closed: bool = False, min_severity: Severity | None = None, about: Ref = ""
    ) -> Call[Iterable[v1.Contradiction]]:
        """The open contradictions, most severe first; with `about`, only those of that belief."""
        request = v1.ListContradictionsRequest(
            include_closed=include_closed, min_severity=value_of(v1.Severity, min_severity), belief_id=id_of(about)
        )
        return self._read(request, v1.ListContradictionsResponse).then(lambda page: page.contradictions)

    @operation
    def contradiction(self, contradiction: Ref) -> Call[v1.Contradiction]:
        """A contradiction as it stands now, with its explanation, suspects and suggestion."""
        request = v1.GetContradictionRequest(contradiction_id=id_of(contradiction))
        return self._read(request, v1.GetContradictionResponse).then(lambda reply: reply.contradiction)

    @operation
    def check(
        self, statement: str, kind: Kind = "observation", **details: Unpack[Details]
    ) -> Call[v1.CheckBeliefResponse]:
        """What recording this belief would open. Nothing is stored."""
        request = v1.CheckBeliefRequest(belief=_inputs.belief(kind, statement, **details))
        return self._read(request, v1.CheckBeliefResponse)

    @operation
    def related(
        self,
        belief: Ref,
        *,
        limit: int = 10,
        earlier_only: bool = False,
        include_skipped: bool = False,
        among: Refs = (),
    ) -> Call[v1.FindRelatedBeliefsResponse]:
        """The beliefs likeliest to bear on this one, and what the rules make of each pair."""
        request = v1.FindRelatedBeliefsRequest(
            belief_id=id_of(belief),
            limit=limit,
            earlier_only=earlier_only,
            include_skipped=include_skipped,
            candidate_ids=ids_of(among),
        )
        return self._read(request, v1.FindRelatedBeliefsResponse)

    @operation
    def report(
        self,
        beliefs: Refs,
        description: str,
        *,
        model: str = "",
        score: float | None = None,
        **options: Unpack[WriteOptions],
    ) -> Call[ContradictionResult]:
        """Opens a contradiction that the rules did not see. If a model judged it, give its name and score."""
        request = v1.ReportContradictionRequest(
            belief_ids=ids_of(beliefs), description=description, model=model, score=score
        )
        return self._write(request, v1.ReportContradictionResponse, options).then(_contradiction_result)

    @operation
    def investigate(
        self, contradiction: Ref, reason: str = "", **options: Unpack[WriteOptions]
    ) -> Call[ContradictionResult]:
        """Says that you are looking into a contradiction. It stays open, but no longer counts for verdicts."""
        request = v1.InvestigateContradictionRequest(contradiction_id=id_of(contradiction), reason=reason)
        return self._write(request, v1.InvestigateContradictionResponse, options).then(_contradiction_result)

    @operation
    def resolve(
        self, contradiction: Ref, reason: str, *, retract: Ref = "", **options: Unpack[WriteOptions]
    ) -> Call[ContradictionResult]:
        """Closes a contradiction as settled, and can `retract` the belief at fault in the same commit."""
        request = v1.ResolveContradictionRequest(
            contradiction_id=id_of(contradiction), reason=reason, retract_belief_id=id_of(retract)
        )
        return self._write(request, v1.ResolveContradictionResponse, options).then(_contradiction_result)

    @operation
    def ignore(self, contradiction: Ref, reason: str, **options: Unpack[WriteOptions]) -> Call[ContradictionResult]:
        """Closes a contradiction as not worth settling."""
        request = v1.IgnoreContradictionRequest(contradiction_id=id_of(contradiction), reason=reason)
        return self._write(request, v1.IgnoreContradictionResponse, options).then(_contradiction_result)

    @operation
    def reopen(
        self, contradiction: Ref, reason: str = "", **options: Unpack[WriteOptions]
    ) -> Call[ContradictionResult]:
        """Makes a contradiction active again."""
        request = v1.ReopenContradictionRequest(contradiction_id=id_of(contradiction), reason=reason)
        return self._write(request, v1.ReopenContradictionResponse, options).then(_contradiction_result)

    @operation
    def rescan(self, **options: Unpack[WriteOptions]) -> Call[Result]:
        """Reads every statement again with the daemon's present vocabulary, and opens what that finds."""
        return self._write(v1.ScanSessionRequest(), v1.ScanSessionResponse, options).then(result)


def _contradiction_result(reply: Any) -> ContradictionResult:
    return ContradictionResult(reply.revision, reply.outcome, reply.contradiction)
