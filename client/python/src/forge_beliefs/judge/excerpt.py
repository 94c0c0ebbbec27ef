"""Chooses what one request shows of a session."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, zip_longest

import forge_beliefs as forge
from forge_beliefs import v1
from forge_beliefs.judge.outline import Outline
from forge_beliefs.judge.progress import Turn
from forge_beliefs.judge.prompt import Note, size_of

_LONGEST_SHARE = 8  # No statement takes more than an eighth of the budget.
_RANKED = 20


class Excerpt:
    """The notes for the next request, which judges the first few of `turns`, within `budget` tokens.

    It is the whole session up to those beliefs if that fits. Otherwise they take up to half the budget, and the rest
    goes to their best candidates, then to the actions since and the latest beliefs.
    """

    def __init__(
        self,
        session: forge.Session,
        outline: Outline,
        turns: Sequence[Turn],
        *,
        hidden: Container[str],
        budget: int,
        candidates: int,
    ) -> None:
        self._session = session
        self._outline = outline
        self._hidden = hidden
        self._budget = budget
        self._candidates = candidates
        self._new = {turn.belief_id for turn in turns}
        self._beliefs: dict[str, v1.Belief] = {}

        self.turns = turns
        whole = outline.ids[: min(self._end(), budget)]
        self.notes = self._fit(whole, budget)
        if len(self.notes) < self._end():
            taken = self._fit((turn.belief_id for turn in turns), budget // 2)
            self._new = {note.belief.id for note in taken}
            self.turns = turns[: next((n for n, turn in enumerate(turns) if turn.belief_id not in self._new), None)]
            self.notes = self._fit(self._by_worth(), budget)

    def _end(self) -> int:
        """How many beliefs are in view. Later ones will have their own turn, but have had it if a belief is old."""
        if not all(turn.new for turn in self.turns):
            return len(self._outline.ids)
        return self._position(self.turns[-1].belief_id) + 1

    def _position(self, belief_id: str) -> int:
        return self._outline.places[belief_id].beliefs

    def _fit(self, ids: Iterable[str], budget: int) -> list[Note]:
        """The first of them, and as many more as fit."""
        notes: dict[str, Note] = {}
        for belief_id in (each for each in ids if each not in notes):
            note = self._note(belief_id)
            if notes and size_of([*notes.values(), note]) > budget:
                break
            notes[belief_id] = note
        return list(notes.values())

    def _note(self, belief_id: str) -> Note:
        new = belief_id in self._new
        longest = 0 if belief_id in self._hidden and not new else self._budget // _LONGEST_SHARE
        return Note.of(self._belief(belief_id), self._outline.places[belief_id], new=new, max_tokens=longest)

    def _belief(self, belief_id: str) -> v1.Belief:
        if belief_id not in self._beliefs:
            self._beliefs[belief_id] = self._session.belief(belief_id)
        return self._beliefs[belief_id]

    def _by_worth(self) -> Iterator[str]:
        outline, end = self._outline, self._end()
        yield from (turn.belief_id for turn in self.turns)
        asserting = [turn for turn in self.turns if self._belief(turn.belief_id).kind != v1.BELIEF_KIND_ACTION]
        best = list(_interleaved(self._best(turn) for turn in asserting))
        # A belief may have been recorded since the outline was made.
        yield from (each for each in best if each in outline.places and self._position(each) < end)

        first = min((self._position(each) for each in best if each in outline.places), default=end)
        last = outline.places[outline.ids[end - 1]]
        since = outline.actions[max(last.actions - self._budget, 0) : last.actions]
        between = [action for action in reversed(since) if self._position(action) > first]
        latest = reversed(outline.ids[max(end - self._budget, 0) : end])
        akin = _interleaved(self._actions_akin(turn) for turn in asserting)
        yield from _interleaved([filter(set(between).__contains__, akin), between, latest])

    def _best(self, turn: Turn) -> Iterator[str]:
        """A belief's candidates, each expectation with the action that it is about."""
        others = self._session.related(turn.belief_id, limit=self._candidates, earlier_only=turn.new).related
        for belief in (other.belief for other in others):
            self._beliefs[belief.id] = belief
            yield belief.id
            if belief.kind == v1.BELIEF_KIND_EXPECTATION:
                yield from (premise.id for premise in belief.depends_on[:1])

    def _actions_akin(self, turn: Turn) -> list[str]:
        """The actions likeliest to have changed what a belief is about."""
        found = self._session.related(turn.belief_id, limit=_RANKED, earlier_only=turn.new, include_skipped=True)
        return [other.belief.id for other in found.related if other.belief.kind == v1.BELIEF_KIND_ACTION]


def _interleaved(rankings: Iterable[Iterable[str]]) -> Iterator[str]:
    """The first of each, then the second of each, and so on."""
    return filter(None, chain.from_iterable(zip_longest(*rankings)))
