"""The one shape of every reply. Its text is made from its structure, so a host may show a model either."""

from collections.abc import Iterator

from pydantic import BaseModel, Field

from forge._text import plain


class Belief(BaseModel):
    id: str
    statement: str
    kind: str = ""
    confidence: float
    state: str = Field(default="live", description="live, retracted or collapsed")
    notes: list[str] = Field(default_factory=list)

    def lines(self) -> Iterator[str]:
        tags = [self.kind, f"{self.confidence:g}", "" if self.state == "live" else self.state]
        yield f"{self.id} ({', '.join(filter(None, tags))}): {self.statement}"
        yield from _indented(self.notes)


class Alarm(BaseModel):
    id: str
    severity: str
    status: str = "active"
    description: str
    next_step: str = ""
    beliefs: list[Belief]
    suspects: list[str] = Field(description="The beliefs that may be at fault, likeliest first.")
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
    verdict: str = Field(default="", description="halt, warn or proceed")
    advice: str = ""
    contradictions: list[Alarm] = Field(default_factory=list)
    news: list[str] = Field(default_factory=list, description="What others did that bears on your work.")
    summary: str
    beliefs: list[Belief] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    total: int = Field(default=0, description="How many items there are on all pages.")
    cursor: str = Field(default="", description="Pass it to the same tool for the next page.")

    def as_text(self) -> str:
        return "\n".join(map(plain, self._lines()))

    def _lines(self) -> Iterator[str]:
        if self.verdict:
            yield f"{self.verdict.upper()}. {self.advice}".rstrip()
        for alarm in self.contradictions:
            yield from alarm.lines()
        yield from (f"News: {event}" for event in self.news)
        yield self.summary
        for belief in self.beliefs:
            yield from belief.lines()
        yield from self.notes
        if self.cursor:
            yield f'For more, repeat the call with cursor "{self.cursor}".'


def _indented(lines: Iterator[str] | list[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)
