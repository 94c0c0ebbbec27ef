"""What writes return."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from forge_beliefs import v1
from forge_beliefs._errors import ForgeError
from forge_beliefs._names import Verdict, name_of
from forge_beliefs._printing import belief_line, contradiction_lines, findings, question_lines, session_line, text_of

_MOST_RELATED = 4
_MOST_HINTS = 10


@dataclass(frozen=True, repr=False)
class Result:
    """What came of a write. It prints as a few lines that suit a log or a prompt."""

    revision: int
    outcome: v1.Outcome

    @property
    def verdict(self) -> Verdict:
        """Whether to go on: "halt" when a Critical contradiction touches your beliefs, "warn" when any is active."""
        return cast(Verdict, name_of(self.outcome, "verdict"))

    @property
    def contradictions(self) -> Sequence[v1.Contradiction]:
        """Those that this write opened, most severe first."""
        return self.outcome.opened

    @property
    def settled(self) -> Sequence[v1.TestedBelief]:
        """The beliefs whose standing, and the attempts whose outcome, this write changed."""
        return self.outcome.settled

    @property
    def news(self) -> Sequence[v1.Event]:
        """Since this session object's last write: contradictions opened, and what fell of your beliefs or premises."""
        return self.outcome.news

    @property
    def question(self) -> str:
        """One line that asks whether what was recorded settles the `related` beliefs. Empty if there are none."""
        return ""

    @property
    def related(self) -> Sequence[v1.BeliefSummary]:
        """Up to four earlier beliefs that this write may settle."""
        return ()

    def __repr__(self) -> str:
        return text_of(self._lines())

    def _lines(self) -> Iterator[str]:
        outcome = self.outcome
        yield f"{self.verdict.upper()} {outcome.verdict_reason}".rstrip()
        yield from self._subject()
        for found in self.contradictions:
            yield from contradiction_lines(found)
        yield from (each.text for each in self.settled)
        if outcome.total_settled > len(self.settled):
            yield f"… and {outcome.total_settled - len(self.settled)} more were settled"
        # The record of a refutation would repeat what `settled` has said.
        yield from (f"{each.id} is {name_of(each, 'status')}" for each in outcome.closed if not each.refuted_id)
        changes = outcome.confidence_changes
        yield from (f"{each.belief_id} collapsed: {each.statement}" for each in changes if each.collapsed)
        if outcome.total_confidence_changes > len(changes):
            yield f"… and {outcome.total_confidence_changes - len(changes)} more confidences moved"
        yield from outcome.advice
        yield from (f"News: {event.summary}" for event in self.news)
        yield from question_lines(self.question, self.related)

    def _subject(self) -> list[str]:
        return []


@dataclass(frozen=True, repr=False)
class BeliefResult(Result):
    """A write to one belief. Pass it wherever the belief's id is wanted."""

    belief: v1.Belief
    analysis: v1.Analysis
    repeated: bool = False

    @property
    def id(self) -> str:
        return self.belief.id

    @property
    def question(self) -> str:
        return self.analysis.question

    @property
    def related(self) -> Sequence[v1.BeliefSummary]:
        return self.analysis.related

    def _subject(self) -> list[str]:
        return [belief_line(self.belief), *(f"  {hint}" for hint in self.analysis.hints)]


@dataclass(frozen=True, repr=False)
class RunResult:
    """A command that has run. It is returned even if it could not be recorded: `error` then says why."""

    statement: str
    run: v1.Run
    recorded: BeliefResult | None
    error: ForgeError | None

    @property
    def exit_status(self) -> int:
        return self.run.exit_status

    @property
    def id(self) -> str:
        """The observation's id. If there is none, this raises the error."""
        if self.recorded is None:
            raise cast(ForgeError, self.error)
        return self.recorded.id

    def __repr__(self) -> str:
        lines = [self.statement, "It was not recorded."] if self.recorded is None else list(self.recorded._lines())
        return text_of([*lines, *([str(self.error)] if self.error else [])])


@dataclass(frozen=True, repr=False)
class BatchResult(Result):
    """A batch of beliefs. `ids` has one entry for each, and `added` for each of the first hundred."""

    ids: Sequence[str]
    added: Sequence[v1.AddedBelief]
    total_added: int

    @property
    def question(self) -> str:
        return next((question for question, _ in self._asked()), "")

    @property
    def related(self) -> Sequence[v1.BeliefSummary]:
        return list({belief.id: belief for _, belief in self._asked()}.values())[:_MOST_RELATED]

    def _asked(self) -> Iterator[tuple[str, v1.BeliefSummary]]:
        """What the batch raised and did not settle: its last observation's share first, then from last to first."""
        settled = {each.belief.id for each in self.settled}
        settled.update(id for each in self.added for id in (*each.belief.refutes, *each.belief.confirms))
        latest_first = list(reversed(self.added))
        last_observation = [each for each in latest_first if each.belief.kind == v1.BELIEF_KIND_OBSERVATION][:1]
        for each in last_observation + latest_first:
            yield from ((each.analysis.question, one) for one in each.analysis.related if one.id not in settled)

    def _subject(self) -> list[str]:
        hints = [f"  {each.belief.id}: {hint}" for each in self.added for hint in each.analysis.hints]
        more = [f"  … and {len(hints) - _MOST_HINTS} more hints"] if len(hints) > _MOST_HINTS else []
        return [f"{self.total_added} of {len(self.ids)} beliefs were new", *hints[:_MOST_HINTS], *more]


@dataclass(frozen=True, repr=False)
class ContradictionResult(Result):
    """A write to one contradiction. Pass it wherever the contradiction's id is wanted."""

    contradiction: v1.Contradiction

    @property
    def id(self) -> str:
        return self.contradiction.id


@dataclass(frozen=True, repr=False)
class InvestigationResult(Result):
    """A goal or a conclusion: the session's overview, and for a goal the solved sessions that resemble it."""

    session: v1.Session
    similar: Sequence[v1.Session]

    def _subject(self) -> list[str]:
        return [
            session_line(self.session),
            *(f"Solved before in {each.name}: {findings(each)}" for each in self.similar),
        ]
