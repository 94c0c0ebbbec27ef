"""Makes the messages that calls return print as text for a person or a prompt, and not as Protobuf's dump.

They stay the generated classes, which cannot be subclassed. `text_format.MessageToString` still shows every field.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from google.protobuf import text_format

from forge_beliefs import v1
from forge_beliefs._names import name_of
from forge_beliefs._text import count, plain


def marks(belief: v1.Belief | v1.BeliefSummary) -> dict[str, str]:
    """The belief's state, standing, outcome and role, where they are worth telling."""
    fields = ["state", "standing", "outcome", *(["role"] if isinstance(belief, v1.Belief) else [])]
    values = {field: name_of(belief, field).replace("_", " ") for field in fields}
    return {field: value for field, value in values.items() if value not in ("unspecified", "live", "open")}


def belief_line(belief: v1.Belief | v1.BeliefSummary) -> str:
    whole = belief if isinstance(belief, v1.Belief) else v1.Belief()
    # A search of all sessions does not work out confidences.
    place = f"in session {whole.session}" if whole.session else f"{belief.confidence:.2f}"
    tags = [name_of(belief, "kind"), place, *marks(belief).values()]
    if whole.outdated_by:
        tags.append(f"outdated by {whole.outdated_by}")
    return f"{belief.id} ({', '.join(tags)}): {belief.statement}"


def session_line(session: v1.Session) -> str:
    if not session.state:
        return session.name
    tags = [name_of(session, "state"), count(session.total_beliefs, "belief")]
    if session.open_contradictions:
        tags.append(count(session.open_contradictions, "open contradiction"))
    if session.authors:
        tags.append(f"by {' and '.join(session.authors)}")
    if session.HasField("last_activity"):
        tags.append(f"last active {session.last_activity.ToDatetime():%Y-%m-%d %H:%M} UTC")
    return f"{session.name} ({', '.join(tags)}) {findings(session)}".rstrip()


def findings(session: v1.Session) -> str:
    found = session.conclusion
    parts = {"goal": session.goal, "cause": found.cause, "fix": found.fix, "remaining": found.remaining}
    return "; ".join(f'{label}: "{text}"' for label, text in parts.items() if text)


def contradiction_lines(found: v1.Contradiction) -> Iterator[str]:
    status = name_of(found, "status")
    tags = name_of(found, "severity") + ("" if status in ("active", "unspecified") else f", {status}")
    yield f"{found.id} ({tags}): {found.description}".lstrip()
    if status not in ("resolved", "ignored"):
        yield f"Next: {found.suggestion.text}"


def question_lines(question: str, related: Sequence[v1.BeliefSummary]) -> list[str]:
    return [question, *(f"  {each.id}: {each.statement}" for each in related)] if related else []


def text_of(lines: Iterable[str]) -> str:
    return "\n".join(map(plain, lines))


def _status_lines(status: v1.GetSessionStatusResponse) -> list[str]:
    """A daemon from before briefings sends only the fields."""
    return (status.briefing or text_format.MessageToString(status)).rstrip("\n").split("\n")


def _check_lines(check: v1.CheckBeliefResponse) -> Iterator[str]:
    yield f"It would open {count(len(check.contradictions), 'contradiction')}."
    for found in check.contradictions:
        yield from contradiction_lines(found)
    yield from check.analysis.notes
    yield from question_lines(check.analysis.question, check.analysis.related)


def _related_lines(reply: v1.FindRelatedBeliefsResponse) -> list[str]:
    head = f"{count(len(reply.related), 'belief')} may bear on {reply.belief.id}."
    return [head, *(belief_line(each.belief) for each in reply.related)]


def _path_lines(reply: v1.FindPathsResponse) -> list[str]:
    lines = [f"{' -> '.join(path.belief_ids)} (strength {path.strength:.2f})" for path in reply.paths]
    return [*lines, *(["… and more"] if reply.more else [])] or ["There is no path."]


_LINES: dict[Any, Callable[[Any], Iterable[str]]] = {
    v1.GetSessionStatusResponse: _status_lines,
    v1.CheckBeliefResponse: _check_lines,
    v1.FindRelatedBeliefsResponse: _related_lines,
    v1.FindPathsResponse: _path_lines,
    v1.Contradiction: contradiction_lines,
    v1.Belief: lambda belief: [belief_line(belief)],
    v1.BeliefSummary: lambda belief: [belief_line(belief)],
    v1.TestedBelief: lambda tested: [tested.text],
    v1.WeakPoint: lambda point: [f"{belief_line(point.belief)} ({point.description})"],
    v1.Session: lambda session: [session_line(session)],
    v1.Event: lambda event: [f"revision {event.revision}: {event.author} {event.summary}"],
}


def _print(message: Any) -> str:
    return text_of(_LINES[type(message)](message))


for _message_class in _LINES:
    _message_class.__str__ = _message_class.__repr__ = _print
