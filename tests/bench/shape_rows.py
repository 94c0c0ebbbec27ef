"""Awkward shapes. Each is timed through the daemon at full size and at a tenth of it, and should be near linear."""

from collections.abc import Callable, Iterable, Iterator

import workload
from rig import Call, Rig, adds, batched, bulk_adds, read, require, write
from table import Line
from workload import Belief

# The most that ten times the size may cost. It leaves room for caches and logarithms; a quadratic cost would give 100.
NEAR_LINEAR = 20

# The calls of each stage, by name, for a size.
Stages = Callable[[int], dict[str, Iterable[Call]]]


def growth(rig: Rig, shape: str, size: int, stages: Stages) -> Iterator[Line]:
    def seconds(count: int) -> dict[str, float]:
        server = rig.forge()
        taken = {stage: server.time(calls).seconds for stage, calls in stages(count).items()}
        server.stop()
        return taken

    tenth = seconds(size // 10)
    for stage, full in seconds(size).items():
        yield Line(f"{shape.format(size)}: {stage}", full, "a tenth the size", tenth[stage], at_most=NEAR_LINEAR)


def step(number: int, premises: Iterable[int] = ()) -> Belief:
    statement = f"The request fails in frame_{number} of the call stack"
    return Belief(f"b{number}", "inference", statement, {f"b{premise}": 1 for premise in premises})


def queries(top: int, bottom: int) -> list[Call]:
    return [
        read("FindPaths", from_id=f"b{top}", to_id=f"b{bottom}"),
        read("TraceBelief", belief_id=f"b{top}"),
        read("GetImpact", belief_id=f"b{bottom}"),
        read("ListWeakPoints"),
    ]


def retract_and_restore(number: int) -> list[Call]:
    return [write("RetractBelief", belief_id=f"b{number}"), write("RestoreBelief", belief_id=f"b{number}")]


def chain(rig: Rig) -> Iterator[Line]:
    """A very deep chain, built from its foundation up."""

    def stages(size: int) -> dict[str, Iterable[Call]]:
        return {
            "build": bulk_adds(step(i, [i - 1] if i else []) for i in range(size)),
            "queries": queries(size - 1, 0),
            "retract and restore": retract_and_restore(0),
        }

    return growth(rig, "chain of {:,}", rig.size(1_000_000), stages)


def chain_downwards(rig: Rig) -> Iterator[Line]:
    """The same chain from its conclusion down, so that each new edge deepens all that came before."""

    def build(size: int) -> Iterator[Call]:
        for numbers in batched(range(size)):
            yield from bulk_adds(map(step, numbers))
            edges = [{"belief_id": f"b{i - 1}", "depends_on": {"id": f"b{i}"}} for i in numbers if i > 0]
            yield write("AddDependencies", edges=edges)

    def stages(size: int) -> dict[str, Iterable[Call]]:
        return {"build": build(size), "queries": queries(0, size - 1)}

    return growth(rig, "chain of {:,}, built downwards", rig.size(1_000_000), stages)


def ladder(rig: Rig) -> Iterator[Line]:
    """Two beliefs a rung, each resting on both of the rung below."""

    def stages(rungs: int) -> dict[str, Iterable[Call]]:
        beliefs = [step(i, [i // 2 * 2 - 2, i // 2 * 2 - 1] if i > 1 else []) for i in range(2 * rungs + 3)]
        return {"build": bulk_adds(beliefs), "queries": queries(len(beliefs) - 1, 0)}

    return growth(rig, "ladder of 2^{} paths", 60, stages)


def star(rig: Rig) -> Iterator[Line]:
    """One belief with very many dependents."""

    def stages(size: int) -> dict[str, Iterable[Call]]:
        return {
            "build": bulk_adds(step(i, [0] if i else []) for i in range(size + 1)),
            "queries": queries(size, 0),
            "retract and restore": retract_and_restore(0),
        }

    return growth(rig, "{:,} dependents of one belief", rig.size(100_000), stages)


def values(rig: Rig) -> Iterator[Line]:
    """Many values of one quantity, each in conflict with all the others."""

    def stages(size: int) -> dict[str, Iterable[Call]]:
        beliefs = (Belief(f"b{i}", "observation", f"The retry count is {i + 1}") for i in range(size))
        return {"add": adds(beliefs), "status": [read("GetSessionStatus")]}

    return growth(rig, "{:,} values of one quantity", rig.size(5_000), stages)


def sessions(rig: Rig) -> Iterator[Line]:
    """Many small sessions."""
    beliefs = list(workload.session(0, 10))

    def stages(count: int) -> dict[str, Iterable[Call]]:
        names = [f"session-{i}" for i in range(count)]
        return {
            "create": (call for name in names for call in bulk_adds(beliefs, name)),
            "read each": (read("GetSessionStatus", session=name) for name in names),
        }

    return growth(rig, "{:,} small sessions", rig.size(10_000), stages)


def picture(rig: Rig) -> Iterator[Line]:
    """A picture of a huge session, which must be cut and say so."""
    size = rig.size(100_000, 200)
    large, small = (rig.forge_holding(n).time([read("RenderGraph")]) for n in (10 * size, size))
    require(f"Showing {large.last_reply['shown']} of {10 * size}" in large.last_reply["text"], "no note of the cut")
    yield Line(f"picture of {10 * size:,}", large.seconds, "a tenth the size", small.seconds, at_most=NEAR_LINEAR)
