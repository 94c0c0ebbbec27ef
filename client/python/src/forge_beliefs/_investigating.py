"""The operations that begin an investigation, sum it up and end it."""

from typing import Unpack

from forge_beliefs import v1
from forge_beliefs._calls import Call, operation
from forge_beliefs._errors import InvalidArgumentError
from forge_beliefs._inputs import Ref, WriteOptions, id_of
from forge_beliefs._recording import SessionBase
from forge_beliefs._results import InvestigationResult


class Investigating(SessionBase):
    @operation
    def set_goal(self, goal: str, **options: Unpack[WriteOptions]) -> Call[InvestigationResult]:
        """Says what is being debugged. The result names solved sessions that resemble it."""
        if not goal:
            raise InvalidArgumentError("the goal is empty")
        return self._update(v1.UpdateInvestigationRequest(goal=goal), options)

    @operation
    def conclude(
        self, cause: Ref, *, fix: Ref = "", remaining: str = "", goal: str = "", **options: Unpack[WriteOptions]
    ) -> Call[InvestigationResult]:
        """Marks the session solved. It reopens if the cause is later refuted or retracted. A `goal` is set too."""
        if not id_of(cause):
            raise InvalidArgumentError("the cause is empty; give the id of a belief")
        request = v1.UpdateInvestigationRequest(
            goal=goal, cause_id=id_of(cause), fix_id=id_of(fix), remaining=remaining
        )
        return self._update(request, options)

    @operation
    def status(self, *, max_tokens: int = 1500) -> Call[v1.GetSessionStatusResponse]:
        """Where the investigation stands. It prints as a briefing for a newcomer, which fits `max_tokens`."""
        request = v1.GetSessionStatusRequest(author=self.author, max_tokens=max_tokens)
        return self._read(request, v1.GetSessionStatusResponse)

    @operation
    def postmortem(self) -> Call[str]:
        """The investigation as a report in Markdown, with the evidence for the cause."""
        request = v1.GetSessionStatusRequest(author=self.author, report=True)
        return self._read(request, v1.GetSessionStatusResponse).then(lambda reply: reply.report)

    def _update(self, request: v1.UpdateInvestigationRequest, options: WriteOptions) -> Call[InvestigationResult]:
        return self._write(request, v1.UpdateInvestigationResponse, options).then(
            lambda reply: InvestigationResult(reply.revision, reply.outcome, reply.session, reply.similar)
        )
