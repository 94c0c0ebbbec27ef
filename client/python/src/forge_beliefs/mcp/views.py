"""Cuts the daemon's messages down to what is worth a model's context."""

import shlex
from collections.abc import Iterable, Sequence

from forge_beliefs import Result, name_of, v1
from forge_beliefs._printing import marks
from forge_beliefs._text import count
from forge_beliefs.mcp import questions
from forge_beliefs.mcp.reply import Alarm, Belief, Reply

PAGE_SIZE = 15
_MOST_ALARMS = 3
_MOST_LINES = 5
_LONGEST_TEXT = 200


def short(text: str, limit: int = _LONGEST_TEXT) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def first(lines: Iterable[str], total: int, limit: int = _MOST_LINES) -> list[str]:
    """The first few lines, and how many are left out."""
    shown = [short(line, 2 * _LONGEST_TEXT) for line, _ in zip(lines, range(limit), strict=False)]
    return shown if total <= len(shown) else [*shown, f"… and {total - len(shown)} more"]


def belief(message: v1.Belief | v1.BeliefSummary, notes: Iterable[str] = ()) -> Belief:
    whole = message if isinstance(message, v1.Belief) else v1.Belief()
    return Belief(
        id=message.id,
        statement=short(message.statement),
        kind=name_of(message, "kind"),
        # A search of all sessions does not work out confidences.
        confidence=None if whole.session else round(message.confidence, 2),
        session=whole.session,
        outdated_by=whole.outdated_by,
        notes=list(notes),
        **marks(message),
    )


def is_unsettled(message: v1.Belief) -> bool:
    tested = message.outcome not in (v1.ATTEMPT_OUTCOME_UNSPECIFIED, v1.ATTEMPT_OUTCOME_PENDING)
    return message.standing == v1.STANDING_OPEN and not tested


def standing(message: v1.Belief) -> list[str]:
    """What a reader must know before leaning on a belief."""
    notes = []
    if message.disputed_in:
        notes.append(f"disputed in {listed(message.disputed_in)}")
    if message.evidence_against:
        notes.append(f"refuted by {listed(message.evidence_against)}")
    elif message.evidence_for:
        notes.append(f"confirmed by {listed(message.evidence_for)}")
    if message.reverted_by:
        notes.append(f"reverted by {message.reverted_by}")
    if message.collapsed_by:
        notes.append(f"fell with {message.collapsed_by}")
    if message.HasField("retraction"):
        notes.append(short(f"retracted by {message.retraction.author}: {message.retraction.reason}"))
    return notes


def recorded(message: v1.Belief, analysis: v1.Analysis, *, brief: bool = False) -> Belief:
    """A belief that the model has only just written, and need not read again in full."""
    # How prose was read, and a claim that is only repeated, ask nothing of the model.
    echoes = {f"claims {claim.text}" for claim in analysis.claims}
    idle = ("read as ", "no claim read", "taken as a change")
    notes = [note for note in analysis.notes if note not in {*echoes, *analysis.hints} and not note.startswith(idle)]
    if message.kind == v1.BELIEF_KIND_EXPECTATION and not message.depends_on:
        notes.insert(0, "rests on no action; use link, or a surprise will be blamed on the measurement")
    hints = first(analysis.hints, len(analysis.hints))
    view = belief(message, hints + first(map(short, notes), len(notes), 1 if brief else _MOST_LINES))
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
    return [*first(lines, len(lines), PAGE_SIZE), *_run_lines(source.run)]


def _run_lines(run: v1.Run) -> list[str]:
    """The command is whole, so that it can be run again."""
    command = [f"ran in {run.folder}: {shlex.join(run.command)}"] if run.command else []
    return [*command, *(f"printed: {short(line)}" for line in run.output.splitlines()[-PAGE_SIZE:] if line.strip())]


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
    reply = Reply(
        summary=summary,
        beliefs=list(beliefs),
        settled=first((each.text for each in outcome.settled), outcome.total_settled, 2 * _MOST_LINES),
    )
    questions.ask(reply, result)
    # The record of a refutation, and the move of a settled belief, would repeat what `settled` has said.
    closed = [each for each in outcome.closed if each.id != subject and not each.refuted_id]
    reply.notes += first(map(_closure, closed), outcome.total_closed - len(outcome.closed) + len(closed))
    told = {subject, *(each.belief.id for each in outcome.settled)}
    changes = outcome.confidence_changes
    moves = sorted(
        (each for each in changes if each.collapsed or each.belief_id not in told), key=lambda each: not each.collapsed
    )
    reply.notes += first(map(_move, moves), outcome.total_confidence_changes - len(changes) + len(moves))
    reply.notes += outcome.advice[:_MOST_LINES]
    return with_news(with_alarms(reply, outcome.opened, outcome.total_opened), result)


def briefing(status: v1.GetSessionStatusResponse, *, itemised: bool) -> Reply:
    """The daemon's own words. If `itemised`, programs get the contradictions and the shakiest beliefs as data too."""
    reply = Reply(
        summary=f'Session "{status.session.name}" has {count(status.total_beliefs, "belief")} and '
        f"{count(status.total_open_contradictions, 'open contradiction')}.",
        briefing=status.report or status.briefing,
    )
    if not itemised:
        reply.verdict = name_of(status, "verdict")
        return reply
    weak = {point.belief.id: belief(point.belief, [short(point.description)]) for point in status.weak_points}
    untested = {each.id: belief(each, ["not tested yet"]) for each in status.untested_expectations}
    reply.beliefs = list((untested | weak).values())
    with_alarms(reply, status.open_contradictions, status.total_open_contradictions)
    return with_verdict(reply, name_of(status, "verdict"), status.verdict_reason)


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


def _closure(found: v1.Contradiction) -> str:
    return f"{found.id} is {name_of(found, 'status')}: {found.status_reason}"


def _move(change: v1.ConfidenceChange) -> str:
    fate = "collapsed" if change.collapsed else f"went from {change.before:.2f} to {change.after:.2f}"
    return f"{change.belief_id} {fate}: {short(change.statement)}"


def listed(ids: Sequence[str]) -> str:
    return ", ".join(first(ids, len(ids)))
