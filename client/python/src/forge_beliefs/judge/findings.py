"""Records a large model's answer in the session, so that one fault raises one alarm."""

import logging
from collections.abc import Iterator, Sequence

import forge_beliefs as forge
from forge_beliefs import v1
from forge_beliefs._text import plain
from forge_beliefs.judge.answer import Answer, Conflict, Met
from forge_beliefs.judge.prompt import Note

_Member = v1.Belief | v1.BeliefSummary

_OPEN = (v1.CONTRADICTION_STATUS_ACTIVE, v1.CONTRADICTION_STATUS_INVESTIGATING)
_FACTS = (v1.BELIEF_KIND_OBSERVATION, v1.BELIEF_KIND_ACTION)
# The session may have moved on while the model thought, and a model may name beliefs that cannot conflict.
_REFUSALS = (forge.WrongStateError, forge.InvalidArgumentError)
_MOST_MEMBERS = 31  # The daemon's usual limit, less the action that it may add.

_log = logging.getLogger(__name__)


class Findings:
    """Takes from an answer only what concerns the `notes` that were shown, and at least one that was new."""

    def __init__(self, session: forge.Session, notes: Sequence[Note], *, model: str, threshold: float) -> None:
        self._session = session
        self._shown = {note.belief.id: note for note in notes if note.text}
        self._model = model
        self._threshold = threshold

    def record(self, answer: Answer) -> Iterator[v1.Contradiction]:
        """Yields the contradictions that are new to the session."""
        # Of two conflicts that show one fault, the earlier is kept.
        for conflict in sorted(answer.conflicts, key=lambda each: max(map(self._position, each.ids), default=0)):
            if found := self._report(conflict):
                yield found
        doubted = {each for conflict in answer.conflicts for each in conflict.ids}
        for met in answer.met:
            if met.expectation not in doubted:
                self._confirm(met)

    def _position(self, belief_id: str) -> int:
        return self._shown[belief_id].place.beliefs if belief_id in self._shown else -1

    def _report(self, conflict: Conflict) -> v1.Contradiction | None:
        ids = sorted(self._shown.keys() & conflict.ids, key=self._position)
        likely = conflict.probability is None or conflict.probability >= self._threshold
        if not (likely and 2 <= len(ids) <= _MOST_MEMBERS and any(self._shown[each].new for each in ids)):
            return None
        members = [self._session.belief(each) for each in ids]
        if self._is_known(members):
            return None
        reason = conflict.reason or "they cannot all hold"
        try:
            result = self._session.report(ids, reason, model=self._model, score=conflict.probability)
        except _REFUSALS as error:
            _log.debug("%s were not reported: %s", plain(", ".join(ids)), plain(str(error)))
            return None
        return result.contradiction if result.outcome.changed else None

    def _is_known(self, members: Sequence[v1.Belief]) -> bool:
        """Whether the rules, an author or an earlier answer have already told of this fault."""
        if any(
            each.kind == v1.BELIEF_KIND_EXPECTATION and each.outcome == v1.ATTEMPT_OUTCOME_FAILED for each in members
        ):
            return True
        return any(
            _same_fault(known, members)
            for member in members
            for known in self._session.contradictions(about=member.id, include_closed=True)
        )

    def _confirm(self, met: Met) -> None:
        if not 0 <= self._position(met.expectation) < self._position(met.observation):
            return
        promised, seen = self._shown[met.expectation], self._shown[met.observation]
        kinds = (promised.belief.kind, seen.belief.kind)
        if kinds != (v1.BELIEF_KIND_EXPECTATION, v1.BELIEF_KIND_OBSERVATION) or not (promised.new or seen.new):
            return
        if self._session.belief(met.expectation).outcome != v1.ATTEMPT_OUTCOME_PENDING:
            return
        try:
            self._session.settle(
                met.expectation, confirmed_by=met.observation, reason=f"met, as judged by {self._model}"
            )
        except _REFUSALS as error:
            _log.debug("%s was not confirmed: %s", plain(met.expectation), plain(str(error)))


def _same_fault(known: v1.Contradiction, members: Sequence[v1.Belief]) -> bool:
    """`members` are in the order of recording."""
    actions = (edge.id for each in members if each.kind == v1.BELIEF_KIND_EXPECTATION for edge in each.depends_on)
    shared = {*(each.id for each in members), *actions}.intersection(known.belief_ids)
    if len(shared) == len(known.belief_ids):
        return True
    # Noise was no alarm, and later evidence may revive a matter that somebody had closed.
    latest = members[-1]
    if known.status not in _OPEN and (known.severity == v1.SEVERITY_LOW or latest.revision > known.revision):
        return False
    accused = _accused(known.beliefs) & _accused(members)
    # One observation can show two faults, and a model that names both has told them apart.
    if known.report.model and latest.kind == v1.BELIEF_KIND_OBSERVATION:
        accused.discard(latest.id)
    return len(shared) > 1 or bool(accused)


def _accused(members: Sequence[_Member]) -> set[str]:
    """The members that a conflict puts in doubt: its guesses if it has any, or else what was seen."""
    guesses = {each.id for each in members if each.kind not in _FACTS}
    return guesses or {each.id for each in members if each.kind == v1.BELIEF_KIND_OBSERVATION}
