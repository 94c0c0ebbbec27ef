"""Rewording a belief, and undoing that. New words make a new belief, which takes the old one's place in the graph."""

from collections.abc import Sequence

from forge import BeliefResult, aio, v1


async def reword(
    session: aio.Session, old: v1.Belief, statement: str, claims: Sequence[str], confidence: float | None, reason: str
) -> BeliefResult:
    """The successor keeps the premises and the dependents, and is evidence for and against the same beliefs."""
    if confidence is None and old.HasField("stated_confidence"):
        confidence = old.stated_confidence
    return await session.replace(
        old,
        statement,
        reason=reason,
        move_dependents=True,
        claims=claims,
        confidence=confidence,
        because=old.depends_on,
        refutes=old.refutes,
        confirms=old.confirms,
        source=old.source,
        read_only=old.read_only if old.kind == v1.BELIEF_KIND_ACTION else None,
        affects=old.affects,
        reverts=old.reverts,
        sample=old.sample,
    )


async def withdraw_successor(session: aio.Session, old: v1.Belief, reason: str) -> str:
    """Hands a replaced belief its dependents back, and retracts its latest successor, whose id is returned.

    What was built on the new words stays with them, and collapses. This takes several commits, and may be run again
    after any of them; restoring `old` ends the undoing.
    """
    first = latest = await session.belief(old.retraction.replaced_by)
    while latest.retraction.replaced_by:
        latest = await session.belief(latest.retraction.replaced_by)
    # A handle of its own, which leaves the news for the write whose reply is shown.
    quiet = session.client.session(session.name, author=session.author)
    if latest.dependent_count:
        async for belief in session.beliefs():
            if belief.revision >= first.revision:
                break
            for edge in (edge for edge in belief.depends_on if edge.id == latest.id):
                edge.id = old.id
                await quiet.link(belief, edge)
                await quiet.unlink(belief, latest, label=edge.label)
    if not latest.HasField("retraction"):
        await quiet.retract(latest, f"a rewording of {old.id}, undone: {reason}")
    return latest.id
