"""Cuts the daemon's messages down to what is worth a model's context."""

from collections.abc import Iterable, Sequence

from forge import Result, name_of, v1
from forge.mcp.reply import Alarm, Belief, Reply

PAGE_SIZE = 15
_MOST_ALARMS = 3
_MOST_LINES = 5
_LONGEST_TEXT = 200


def short(text: str, limit: int = _LONGEST_TEXT) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def first(lines: Iterable[str], total: int, limit: int = _MOST_LINES) -> list[str]:
    """The first few lines, and how many are left out."""
    shown = [short(line, 2 * _LONGEST_TEXT) for line, _ in zip(lines, range(limit), strict=False)]
    return shown if total <= len(shown) else [*shown, f"… and {total - len(shown)} more"]


def belief(message: v1.Belief | v1.BeliefSummary, notes: Iterable[str] = ()) -> Belief:
    return Belief(
        id=message.id,
        statement=short(message.statement),
        kind=name_of(message, "kind"),
        confidence=round(message.confidence, 2),
        state=name_of(message, "state"),
        notes=list(notes),
    )


def standing(message: v1.Belief) -> list[str]:
    """What a reader must know before leaning on a belief."""
    notes = []
    if message.disputed_in:
        notes.append(f"disputed in {listed(message.disputed_in)}")
    if message.outdated_by:
        notes.append(f"outdated: it changed after {message.outdated_by}")
    if message.collapsed_by:
        notes.append(f"fell when {message.collapsed_by} was retracted")
    if message.HasField("retraction"):
        notes.append(short(f"retracted by {message.retraction.author}: {message.retraction.reason}"))
    return notes


def recorded(message: v1.Belief, analysis: v1.Analysis, *, brief: bool = False) -> Belief:
    """A belief that the model has only just written, and need not read again in full."""
    # A note that only repeats a claim comes last, and is left out if the model wrote its own claims.
    echoes = {f"{verb} {claim.text}" for claim in analysis.claims for verb in ("claims", "read as")}
    notes = [note for note in analysis.notes if note not in echoes]
    if not brief and not message.claims:
        notes += (note for note in analysis.notes if note in echoes)
    if message.kind == v1.BELIEF_KIND_EXPECTATION and not message.depends_on:
        notes.insert(0, "rests on no action; use link, or a surprise will be blamed on the measurement")
    view = belief(message, first(map(short, notes), len(notes), 1 if brief else _MOST_LINES))
    view.statement = short(message.statement, 60)
    return view


def affected(message: v1.GetImpactResponse.Affected) -> Belief:
    notes = ["would collapse"] if message.would_collapse else []
    return Belief(
        id=message.belief_id, statement=short(message.statement), confidence=round(message.confidence, 2), notes=notes
    )


def details(message: v1.Belief) -> list[str]:
    source = message.source
    origin = source.measurement.tool or source.execution.function or source.documentation.citation
    lines = [f"recorded by {message.author}" + (f", from {origin}" if origin else ""), *standing(message)]
    lines += (f"claims {claim}" for claim in message.claims)
    lines += (f"read as {claim}" for claim in message.read_as)
    return first(lines, len(lines), PAGE_SIZE)


def alarm(message: v1.Contradiction, *, explained: bool = False) -> Alarm:
    status = name_of(message, "status")
    is_open = status in ("active", "investigating")
    suspects = message.suspects[: _MOST_LINES if explained else 1]
    if message.status_author and status != "active":
        status = short(f"{status} by {message.status_author}: {message.status_reason}")
    return Alarm(
        id=message.id,
        severity=name_of(message, "severity"),
        status=status,
        description=short(message.description, 2 * _LONGEST_TEXT),
        next_step=short(message.suggestion.text, 2 * _LONGEST_TEXT) if is_open else "",
        beliefs=[belief(member) for member in message.beliefs[: PAGE_SIZE if explained else _MOST_LINES]],
        suspects=[_suspect(suspect, message) for suspect in suspects],
        explanation=first(message.explanation, len(message.explanation), PAGE_SIZE) if explained else [],
    )


def written(result: Result, summary: str, subject: str = "", beliefs: Iterable[Belief] = ()) -> Reply:
    """The reply to a write: alarms first, then news, then what the write did to more than its `subject`."""
    outcome = result.outcome
    closed = {each.id: f"{each.id} is {name_of(each, 'status')}: {each.status_reason}" for each in outcome.closed}
    moves = {change.belief_id: _move(change) for change in outcome.confidence_changes}
    reply = Reply(summary=summary, beliefs=list(beliefs))
    for lines, total in ((closed, outcome.total_closed), (moves, outcome.total_confidence_changes)):
        others = [line for id, line in lines.items() if id != subject]
        reply.notes += first(others, total - (subject in lines))
    return with_news(with_alarms(reply, outcome.opened, outcome.total_opened), result)


def with_alarms(reply: Reply, found: Sequence[v1.Contradiction], total: int) -> Reply:
    reply.contradictions = [alarm(each) for each in found[:_MOST_ALARMS]]
    if total > len(reply.contradictions):
        others = listed([each.id for each in found[_MOST_ALARMS:]])
        reply.notes.insert(0, f"{total} contradictions in all; the next are {others}. Use explain to see one.")
    return reply


def with_news(reply: Reply, result: Result) -> Reply:
    reply.news = first(map(event, result.news), result.outcome.total_news)
    return with_verdict(reply, result.verdict, result.outcome.verdict_reason)


def with_verdict(reply: Reply, verdict: str, reason: str) -> Reply:
    reply.verdict = verdict
    if verdict == "halt":
        reply.advice = "Check the suspect before you go on, then call resolve, retracting what proved wrong."
    if reason and not any(alarm.description in reason for alarm in reply.contradictions):
        reply.advice = f"{short(reason, 2 * _LONGEST_TEXT)}. {reply.advice}".strip()
    return reply


def event(message: v1.Event) -> str:
    return f"{message.author} {message.summary}".strip()


def _suspect(suspect: v1.Suspect, contradiction: v1.Contradiction) -> str:
    quote = "" if suspect.belief_id in contradiction.belief_ids else f' "{short(suspect.statement)}"'
    return f"{suspect.belief_id}{quote} ({short('; '.join(suspect.reasons))})"


def _move(change: v1.ConfidenceChange) -> str:
    fate = "collapsed" if change.collapsed else f"went from {change.before:.2f} to {change.after:.2f}"
    return f"{change.belief_id} {fate}: {short(change.statement)}"


def listed(ids: Sequence[str]) -> str:
    return ", ".join(first(ids, len(ids)))
