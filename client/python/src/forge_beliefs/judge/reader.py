"""Has a large model read a session, and keeps a request that fails from holding up the others."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import forge_beliefs as forge
from forge_beliefs import v1
from forge_beliefs._text import plain
from forge_beliefs.judge.answer import Answer, parse
from forge_beliefs.judge.backend import ChatModel, OutageError, UnjudgedError
from forge_beliefs.judge.excerpt import Excerpt
from forge_beliefs.judge.findings import Findings
from forge_beliefs.judge.outline import Outline
from forge_beliefs.judge.progress import Progress, Turn
from forge_beliefs.judge.prompt import Note, Place, prompt_of, size_of

SMALLEST_BUDGET = 200

_MOST_FAILURES = 10  # In one pass over a session. Each costs several requests.
_CACHED_OUTLINES = 32

_TRIVIAL_BELIEF = v1.Belief(id="b1", statement="It runs", kind=v1.BELIEF_KIND_OBSERVATION, state=v1.BELIEF_STATE_LIVE)
_TRIVIAL = [Note.of(_TRIVIAL_BELIEF, Place(0, 0), new=True, max_tokens=SMALLEST_BUDGET)]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReaderSettings:
    threshold: float
    candidates: int
    budget: int
    batch: int


class _Asker:
    """Puts notes to the model."""

    def __init__(self, model: ChatModel) -> None:
        self.model = model
        self.requests = 0

    def ask(self, notes: Sequence[Note]) -> Answer:
        """Asks twice if need be. UnjudgedError means that the model does answer, but not to these notes.

        No status or message tells spent credit from a request that is disliked, so a trivial request decides.
        """
        try:
            return self._once(notes)
        except UnjudgedError as error:
            if self.failure(_TRIVIAL):
                raise OutageError(str(error)) from None
            _log.warning("%s; asking again", error)
        return self._once(notes)

    def failure(self, notes: Sequence[Note]) -> UnjudgedError | None:
        """Tries the notes, and throws the answer away."""
        try:
            self._once(notes)
        except UnjudgedError as error:
            return error
        return None

    def culprit(self, notes: Sequence[Note]) -> Note | None:
        """Of notes that fail together, one that fails alone, if halving leads to one."""
        while len(notes) > 1:
            halves = notes[: len(notes) // 2], notes[len(notes) // 2 :]
            notes = next((half for half in halves if self.failure(half)), [])
        if self.failure(_TRIVIAL):
            raise OutageError("the model has stopped answering")
        return notes[0] if notes else None

    def _once(self, notes: Sequence[Note]) -> Answer:
        self.requests += 1
        return parse(self.model.complete(prompt_of(notes)))


class Reader:
    """Judges several beliefs a request, with the session in view."""

    def __init__(self, model: ChatModel, settings: ReaderSettings) -> None:
        self._asker = _Asker(model)
        self._settings = settings
        self._outline_of = lru_cache(_CACHED_OUTLINES)(lambda _uid: Outline())

    @property
    def effort(self) -> str:
        return f"requests: {self._asker.requests}"

    def examine(
        self, session: forge.Session, head: v1.Session, turns: Sequence[Turn], progress: Progress
    ) -> Iterator[v1.Contradiction]:
        outline = self._outline_of(head.uid)
        outline.extend(session, head.revision)
        return _Pass(self._asker, self._settings, session, outline, progress).run(turns)


class _Pass:
    """One pass over what is due in a session.

    A belief on which the model fails is set aside, and its text hidden: as part of the session so far, it would sink
    every later request too. It waits for a pass that retries it.
    """

    def __init__(
        self, asker: _Asker, settings: ReaderSettings, session: forge.Session, outline: Outline, progress: Progress
    ) -> None:
        self._asker = asker
        self._settings = settings
        self._session = session
        self._outline = outline
        self._progress = progress
        self._failed: set[str] = set()

    def run(self, turns: Sequence[Turn]) -> Iterator[v1.Contradiction]:
        for turn in turns:
            if turn.belief_id in self._progress.waiting:
                self._try_alone(turn)
        yield from self._judge(turns, self._settings.budget, self._settings.batch)

    def _try_alone(self, turn: Turn) -> None:
        """One small request shows whether a waiting belief still fails, and spares the search for it."""
        if len(self._failed) < _MOST_FAILURES:
            notes = [note for note in self._excerpt([turn], self._settings.budget).notes if note.new and note.text]
            if notes and (error := self._asker.failure(notes)):
                self._set_aside(turn.belief_id, error)

    def _judge(self, turns: Sequence[Turn], budget: int, batch: int) -> Iterator[v1.Contradiction]:
        done = 0
        while done < len(turns) and len(self._failed) < _MOST_FAILURES:
            if turns[done].belief_id in self._failed:
                self._progress.pass_over(turns[done])
                done += 1
                continue
            due = turns[done : done + batch]
            due = due[: next((n for n, turn in enumerate(due) if turn.belief_id in self._failed), None)]
            excerpt = self._excerpt(due, budget)
            try:
                yield from self._put(excerpt)
            except UnjudgedError as error:
                if culprit := self._asker.culprit([note for note in excerpt.notes if note.text]):
                    self._set_aside(culprit.belief.id, error)
                    continue
                yield from self._judge_less(excerpt, error)
            done += len(excerpt.turns)

    def _judge_less(self, excerpt: Excerpt, error: UnjudgedError) -> Iterator[v1.Contradiction]:
        """For a request that fails as a whole, and in neither half."""
        budget = size_of(excerpt.notes) // 2
        if budget < SMALLEST_BUDGET and len(excerpt.turns) == 1:
            self._set_aside(excerpt.turns[0].belief_id, error)
            self._progress.pass_over(excerpt.turns[0])
            return
        _log.warning("%s; asking in smaller parts. If that recurs, lower --budget or --batch", error)
        yield from self._judge(excerpt.turns, max(budget, SMALLEST_BUDGET), (len(excerpt.turns) + 1) // 2)

    def _excerpt(self, turns: Sequence[Turn], budget: int) -> Excerpt:
        hidden, candidates = self._progress.waiting, self._settings.candidates
        return Excerpt(self._session, self._outline, turns, hidden=hidden, budget=budget, candidates=candidates)

    def _put(self, excerpt: Excerpt) -> Iterator[v1.Contradiction]:
        turns = {turn.belief_id: turn for turn in excerpt.turns}
        if any(_can_conflict(note.belief, turns[note.belief.id]) for note in excerpt.notes if note.new):
            answer = self._asker.ask(excerpt.notes)
            model, threshold = self._asker.model.name, self._settings.threshold
            yield from Findings(self._session, excerpt.notes, model=model, threshold=threshold).record(answer)
        self._progress.finish(excerpt.turns)

    def _set_aside(self, belief_id: str, error: UnjudgedError) -> None:
        _log.warning("%s of %s waits for another try: %s", plain(belief_id), plain(self._session.name), error)
        self._failed.add(belief_id)
        self._progress.set_aside(belief_id)


def _can_conflict(belief: v1.Belief, turn: Turn) -> bool:
    """An action or an expectation is at odds only with what comes after it, so a new one is not worth a request."""
    if belief.state != v1.BELIEF_STATE_LIVE:
        return False
    return not turn.new or belief.kind not in (v1.BELIEF_KIND_ACTION, v1.BELIEF_KIND_EXPECTATION)
