"""The one shape of every reply. Its text is made from its structure, so a host may show a model either."""

from collections.abc import Iterator

from pydantic import BaseModel, Field

from forge_beliefs._text import plain


class Belief(BaseModel):
    id: str
    statement: str
    kind: str = ""
    confidence: float | None = None
    session: str = ""
    state: str = ""
    standing: str = ""
    outcome: str = ""
    role: str = ""
    outdated_by: str = ""
    notes: list[str] = Field(default_factory=list)

    def lines(self) -> Iterator[str]:
        place = f"in session {self.session}" if self.confidence is None else f"{self.confidence:g}"
        outdated = self.outdated_by and f"outdated by {self.outdated_by}"
        tags = [self.kind, place, self.state, self.standing, self.outcome, self.role, outdated]
        yield f"{self.id} ({', '.join(filter(None, tags))}): {self.statement}"
        yield from _indented(self.notes)


class Related(BaseModel):
    id: str
    statement: str


class Alarm(BaseModel):
    id: str
    severity: str
    status: str = "active"
    description: str
    next_step: str = ""
    beliefs: list[Belief]
    suspects: list[str]
    explanation: list[str] = Field(default_factory=list)

    def lines(self) -> Iterator[str]:
        status = "" if self.status == "active" else f" ({self.status})"
        yield f"{self.severity.upper()} contradiction {self.id}{status}: {self.description}"
        if self.next_step:
            yield f"  Next: {self.next_step}"
        for belief in self.beliefs:
            yield from _indented(belief.lines())
        yield from (f"  Why: {step}" for step in self.explanation)
        yield from (f"  Suspect: {suspect}" for suspect in self.suspects)


class Reply(BaseModel):
    verdict: str = ""
    advice: str = ""
    contradictions: list[Alarm] = Field(default_factory=list)
    news: list[str] = Field(default_factory=list)
    summary: str
    beliefs: list[Belief] = Field(default_factory=list)
    briefing: str = ""
    settled: list[str] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    question: str = ""
    related: list[Related] = Field(default_factory=list)
    total: int = 0
    cursor: str = ""

    def as_text(self) -> str:
        return "\n".join(map(plain, self._lines()))

    def _lines(self) -> Iterator[str]:
        if self.verdict:
            yield f"{self.verdict.upper()}. {self.advice}".rstrip()
        # A briefing tells of the contradictions and beliefs in its own words.
        for alarm in () if self.briefing else self.contradictions:
            yield from alarm.lines()
        yield from (f"News: {event}" for event in self.news)
        yield self.summary
        if self.briefing:
            yield from self.briefing.rstrip("\n").split("\n")
            return
        for belief in self.beliefs:
            yield from belief.lines()
        yield from self.settled
        yield from self.notes
        if self.related:
            yield self.question
            yield from (f"  {each.id}: {each.statement}" for each in self.related)
        if self.cursor:
            yield f'For more, repeat the call with cursor "{self.cursor}".'


def _indented(lines: Iterator[str] | list[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)
