"""Has a small model compare each belief with its closest candidates, one pair at a time."""

import logging
from collections.abc import Iterator, Sequence

import forge_beliefs as forge
from forge_beliefs import v1
from forge_beliefs._text import plain
from forge_beliefs.judge.backend import PairModel, UnjudgedError
from forge_beliefs.judge.progress import Progress, Turn

_RANKED = 100
_LONGEST_QUOTE = 120

_log = logging.getLogger(__name__)


class Pairs:
    """Puts only pairs that the rules left undecided: such a model knows nothing of time, kinds or subjects."""

    def __init__(self, model: PairModel, *, candidates: int) -> None:
        self._model = model
        self._candidates = candidates
        self._judged = 0
        self._skipped = 0

    @property
    def effort(self) -> str:
        return f"pairs judged: {self._judged}" + (f", pairs skipped: {self._skipped}" if self._skipped else "")

    def examine(
        self, session: forge.Session, head: v1.Session, turns: Sequence[Turn], progress: Progress
    ) -> Iterator[v1.Contradiction]:
        for turn in turns:
            try:
                if found := self._closest_conflict(session, turn):
                    yield found
            except forge.WrongStateError as error:
                _log.debug("%s was overtaken by another write: %s", plain(turn.belief_id), plain(str(error)))
            progress.finish([turn])

    def _closest_conflict(self, session: forge.Session, turn: Turn) -> v1.Contradiction | None:
        """Reports one at most: one wrong belief should raise one alarm."""
        found = session.related(turn.belief_id, limit=_RANKED, earlier_only=turn.new)
        belief = found.belief
        undecided = [each.belief for each in found.related if each.comparability == v1.COMPARABILITY_UNDECIDED]
        for other in undecided[: self._candidates]:
            try:
                score = self._model.compare(other.statement, belief.statement)
            except UnjudgedError as error:
                self._skipped += 1
                _log.warning("skipped %s and %s of %s: %s", plain(other.id), plain(belief.id), session.name, error)
                continue
            self._judged += 1
            if score >= self._model.threshold:
                description = f"{_quote(belief)} contradicts {_quote(other)}"
                result = session.report([other, belief], description, model=self._model.name, score=score)
                return result.contradiction if result.outcome.changed else None
        return None


def _quote(belief: v1.Belief) -> str:
    text = belief.statement
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[:_LONGEST_QUOTE]}…"'
