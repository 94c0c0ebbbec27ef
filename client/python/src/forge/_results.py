"""What writes return."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from forge import v1
from forge._names import Verdict, name_of
from forge._text import plain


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
    def news(self) -> Sequence[v1.Event]:
        """Since this session object's last write: contradictions opened, and premises of yours retracted."""
        return self.outcome.news

    def __repr__(self) -> str:
        lines = [f"{self.verdict.upper()} {self.outcome.verdict_reason}".rstrip(), *self._subject()]
        for found in self.contradictions:
            lines.append(f"{found.id} ({name_of(found, 'severity')}): {found.description}")
            lines.append(f"Next: {found.suggestion.text}")
        lines += (f"{closed.id} is {name_of(closed, 'status')}" for closed in self.outcome.closed)
        lines += (f"News: {event.summary}" for event in self.news)
        return "\n".join(map(plain, lines))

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

    def _subject(self) -> list[str]:
        belief = self.belief
        return [f"{belief.id} ({name_of(belief, 'kind')}, {belief.confidence:.2f}): {belief.statement}"]


@dataclass(frozen=True, repr=False)
class BatchResult(Result):
    """A batch of beliefs. `ids` has one entry for each, and `added` for each of the first hundred."""

    ids: Sequence[str]
    added: Sequence[v1.AddedBelief]
    total_added: int

    def _subject(self) -> list[str]:
        return [f"{self.total_added} of {len(self.ids)} beliefs were new"]


@dataclass(frozen=True, repr=False)
class ContradictionResult(Result):
    """A write to one contradiction. Pass it wherever the contradiction's id is wanted."""

    contradiction: v1.Contradiction

    @property
    def id(self) -> str:
        return self.contradiction.id
