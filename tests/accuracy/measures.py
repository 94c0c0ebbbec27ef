"""Puts labelled cases through a real daemon, and counts what it got right."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from corpus import Case, sets_of
from judge_prompts import scratch_client, scratch_server

import forge
from forge import v1


@dataclass
class Alarms:
    statements: int = 0
    conflicts: int = 0
    found: int = 0
    right: Counter[int] = field(default_factory=Counter)  # By pattern, as is `wrong`.
    wrong: Counter[int] = field(default_factory=Counter)


@dataclass
class Questions:
    conflicts: int = 0
    in_reply: int = 0
    in_first_six: int = 0


def _edge(id: str, type: Any = "evidential", **details: Any) -> v1.Dependency:
    return forge.edge(id, type, **details)


def _beliefs(case: Case, *, claims: bool = False) -> Iterator[v1.NewBelief]:
    for given in case["beliefs"]:
        details = {name: given[name] for name in ("id", "confidence", "affects", "read_only") if name in given}
        written = given.get("claims", []) if claims else []
        premises = [
            forge.edge(each) if isinstance(each, str) else _edge(**each) for each in given.get("depends_on", [])
        ]
        belief = forge.belief(given["kind"], given["statement"], because=premises, claims=written, **details)
        belief.author = given.get("author", "")
        yield belief


def _finds(alarm: v1.Contradiction, conflict: dict[str, Any]) -> bool:
    """It may name two more beliefs than the label does, and leave out one of three or more."""
    named = set(alarm.belief_ids)
    return any(
        len(wanted - named) <= (len(wanted) >= 3) and len(named - wanted) <= 2 for wanted in map(set, sets_of(conflict))
    )


def alarms(cases: Sequence[Case], *, claims: bool = False, then: Callable[[str], object] | None = None) -> Alarms:
    """`then` is given the daemon's address once the cases are recorded, and may report more."""
    count = Alarms()
    with scratch_server() as server, forge.Client(server=server) as client:
        for case in cases:
            client.session(case["case"]).add_all(_beliefs(case, claims=claims))
        if then:
            then(server)
        for case in cases:
            raised = list(client.session(case["case"]).contradictions(include_closed=True, min_severity="medium"))
            count.statements += len(case["beliefs"])
            count.conflicts += len(case["conflicts"])
            count.found += sum(any(_finds(alarm, conflict) for alarm in raised) for conflict in case["conflicts"])
            for alarm in raised:
                right = any(_finds(alarm, conflict) for conflict in case["conflicts"])
                (count.right if right else count.wrong)[alarm.pattern] += 1
    return count


def _names_other_side(asked: dict[str, list[str]], conflict: dict[str, Any]) -> bool:
    """Whether the last member of a set was asked about another. `asked` is in the order of recording."""
    order = list(asked)
    return any(set(ids) & set(asked[max(ids, key=order.index)]) for ids in sets_of(conflict))


def questions(cases: Sequence[Case]) -> Questions:
    """Nothing is ever settled, which leaves more rivals for each question than an agent that answers would."""
    count = Questions()
    with scratch_client() as client:
        for case in cases:
            session = client.session(case["case"])
            replies = [session.add_all(belief).added[0] for belief in _beliefs(case)]
            asked = {reply.belief.id: [each.id for each in reply.analysis.related] for reply in replies}
            listed = {
                id: [each.belief.id for each in session.related(id, limit=6, earlier_only=True).related] for id in asked
            }
            count.conflicts += len(case["conflicts"])
            count.in_reply += sum(_names_other_side(asked, conflict) for conflict in case["conflicts"])
            count.in_first_six += sum(_names_other_side(listed, conflict) for conflict in case["conflicts"])
    return count


def dead_ends(pairs: Sequence[Case]) -> Counter[tuple[bool, bool]]:
    """Rules out the first of each pair and records the second. Counts by (the same, named as a dead end)."""
    count: Counter[tuple[bool, bool]] = Counter()
    with scratch_client() as client:
        for number, pair in enumerate(pairs):
            session = client.session(f"pair-{number}")
            session.add_all(forge.belief(pair["kind"], pair["first"], id="first", read_only=_changes(pair)))
            if pair["kind"] == "action":
                session.expect("That cures it", id="hope", after="first")
            session.observe("No better", refutes="hope" if pair["kind"] == "action" else "first")
            again = session.add_all(forge.belief(pair["kind"], pair["second"], read_only=_changes(pair))).added[0]
            count[pair["same"], bool(again.analysis.dead_ends)] += 1
    return count


def _changes(pair: Case) -> bool | None:
    """The value of `read_only`, which only an action may have."""
    return False if pair["kind"] == "action" else None
