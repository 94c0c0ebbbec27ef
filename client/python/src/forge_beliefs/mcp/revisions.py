"""Rewording a belief. New words make a new belief, which takes the old one's place in the graph."""

from collections.abc import Sequence

from forge_beliefs import BeliefResult, aio, v1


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
