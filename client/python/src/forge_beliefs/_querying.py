"""The operations that ask what is believed, and what rests on what."""

import subprocess
from collections.abc import Iterable
from typing import Literal

from forge_beliefs import v1
from forge_beliefs._calls import Call, listing, operation
from forge_beliefs._errors import ForgeError
from forge_beliefs._inputs import Ref, id_of
from forge_beliefs._names import Kind, Order, State, value_of
from forge_beliefs._recording import SessionBase


class Querying(SessionBase):
    @operation
    def belief(self, belief: Ref) -> Call[v1.Belief]:
        """A belief as it stands now."""
        request = v1.GetBeliefRequest(belief_id=id_of(belief))
        return self._read(request, v1.GetBeliefResponse).then(lambda reply: reply.belief)

    @listing
    def beliefs(
        self,
        *kinds: Kind,
        state: State | None = None,
        depth: int | None = None,
        author: str = "",
        order: Order | None = None,
    ) -> Call[Iterable[v1.Belief]]:
        """The beliefs that pass the filters, in the order of recording by default."""
        request = v1.ListBeliefsRequest(
            kinds=[value_of(v1.BeliefKind, kind) for kind in kinds],
            states=[value_of(v1.BeliefState, state)] if state else [],
            depth=depth,
            author=author,
            order=value_of(v1.BeliefOrder, order),
        )
        return self._read(request, v1.ListBeliefsResponse).then(lambda page: page.beliefs)

    @listing
    def search(self, words: str, *, all_sessions: bool = False) -> Call[Iterable[v1.Belief]]:
        """The beliefs that best match some words or a question. Across sessions they have no confidence."""
        request = v1.SearchBeliefsRequest(
            session="" if all_sessions else self.name,
            query=words,
            all_sessions=all_sessions,
            at_revision=self._at_revision,
        )
        return Call.of(request, v1.SearchBeliefsResponse).then(lambda page: page.beliefs)

    @listing
    def names(
        self, contains: str = "", *, include_read: bool = False
    ) -> Call[Iterable[v1.ListClaimNamesResponse.Name]]:
        """The names that claims have used, with their latest values. Reuse them, and claims get compared."""
        request = v1.ListClaimNamesRequest(contains=contains, include_read=include_read)
        return self._read(request, v1.ListClaimNamesResponse).then(lambda page: page.names)

    @listing
    def trace(self, belief: Ref) -> Call[Iterable[v1.Belief]]:
        """A belief and then all that it rests on, nearest first."""
        request = v1.TraceBeliefRequest(belief_id=id_of(belief))
        return self._read(request, v1.TraceBeliefResponse).then(lambda page: page.beliefs)

    @listing
    def impact(self, belief: Ref) -> Call[Iterable[v1.GetImpactResponse.Affected]]:
        """All that rests on a belief, strongest first."""
        request = v1.GetImpactRequest(belief_id=id_of(belief))
        return self._read(request, v1.GetImpactResponse).then(lambda page: page.affected)

    @operation
    def paths(self, belief: Ref, premise: Ref, *, limit: int = 5) -> Call[v1.FindPathsResponse]:
        """The strongest chains of edges from a belief down to a premise."""
        request = v1.FindPathsRequest(from_id=id_of(belief), to_id=id_of(premise), limit=limit)
        return self._read(request, v1.FindPathsResponse)

    @listing
    def preview(self, belief: Ref, confidence: float | None = None) -> Call[Iterable[v1.ConfidenceChange]]:
        """What would move if a belief had this confidence; without one, the confidences that follow from it now."""
        request = v1.PreviewConfidenceRequest(belief_id=id_of(belief), confidence=confidence)
        return self._read(request, v1.PreviewConfidenceResponse).then(lambda page: page.confidences)

    @listing
    def foundations(self, under: Ref = "") -> Call[Iterable[v1.Belief]]:
        """The beliefs that depend on nothing: all of them, or those under one belief."""
        request = v1.ListFoundationsRequest(belief_id=id_of(under))
        return self._read(request, v1.ListFoundationsResponse).then(lambda page: page.beliefs)

    @listing
    def weak_points(self) -> Call[Iterable[v1.WeakPoint]]:
        """The beliefs that most deserve a second look, weakest first."""
        request = v1.ListWeakPointsRequest()
        return self._read(request, v1.ListWeakPointsResponse).then(lambda page: page.weak_points)

    @operation
    def render(
        self, format: Literal["dot", "mermaid"] = "dot", *, focus: Ref = "", radius: int = 2, max_beliefs: int = 150
    ) -> Call[str]:
        """A picture of the session, or of the beliefs within `radius` edges of `focus`."""
        request = v1.RenderGraphRequest(
            format=value_of(v1.GraphFormat, format), focus_id=id_of(focus), radius=radius, max_beliefs=max_beliefs
        )
        return self._read(request, v1.RenderGraphResponse).then(lambda reply: reply.text)


def svg_of(dot: str) -> str:
    try:
        return subprocess.run(["dot", "-Tsvg"], input=dot, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    except FileNotFoundError:
        raise ForgeError('pictures need Graphviz; install it, or use render("mermaid")') from None
