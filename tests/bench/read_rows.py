"""Rows that time queries and start-up, and weigh the daemon."""

import math
import timeit
from collections.abc import Iterator
from statistics import median

import networkx
import rustworkx
import workload
from rig import (
    SESSION,
    Rig,
    adds,
    bulk_adds,
    core_seconds,
    entry,
    in_turns,
    latencies,
    program,
    read,
    require,
    seconds_to_run,
)
from table import Line

IMPACT = read("GetImpact", belief_id="b0")
REPEATS = 5


def impact_seconds(rig: Rig, size: int) -> float:
    timing = rig.forge_holding(size).time([IMPACT] * REPEATS)
    require(timing.last_reply["total_impact"] == size - 1, "not every belief is affected")
    return median(timing.latencies)


def impact(rig: Rig) -> Iterator[Line]:
    """The first page of an impact that reaches a whole small session, against a gRPC echo."""
    size, count = rig.size(1_000), rig.size(4_000, 200)
    echo = ("Echo", entry(SESSION, "b0"))
    forge, floor = in_turns((rig.forge_holding(size), [IMPACT] * count), (rig.floor(), [echo] * count))
    require(forge[-1].last_reply["total_impact"] == size - 1, "not every belief is affected")
    yield Line(f"impact at {size:,}", median(latencies(forge)), "echo", median(latencies(floor)), at_most=3)


def impact_peers(rig: Rig) -> Iterator[Line]:
    """Impact through the daemon, against Dijkstra's method in graph libraries, which make no call."""
    size = rig.size(100_000)
    forge = impact_seconds(rig, size)
    # The strongest path is the shortest one, with these lengths.
    arcs = [(to, source, math.log(1 / strength)) for source, to, strength in workload.edges(workload.session(0, size))]
    python_graph = networkx.DiGraph()
    python_graph.add_weighted_edges_from(arcs)
    rust_graph = rustworkx.PyDiGraph()
    rust_graph.extend_from_weighted_edge_list(arcs)
    peers = [
        ("networkx", 50, lambda: networkx.single_source_dijkstra_path_length(python_graph, 0)),
        ("rustworkx", 1, lambda: rustworkx.digraph_dijkstra_shortest_path_lengths(rust_graph, 0, float)),
    ]
    for name, target, search in peers:
        require(len(search()) >= size - 1, f"{name} did not reach every belief")
        seconds = median(timeit.repeat(search, number=1, repeat=REPEATS))
        yield Line(f"impact at {size:,}", forge, name, seconds, at_least=target, speedup=True)


def impact_huge(rig: Rig) -> Iterator[Line]:
    """Impact in a huge session, against a bare sweep over flat arrays."""
    size = rig.size(1_000_000)
    path = rig.folder() / "edges"
    with path.open("w") as file:
        file.writelines("{} {} {}\n".format(*edge) for edge in workload.edges(workload.session(0, size)))
    core = core_seconds("graph", path)
    yield Line(f"impact at {size:,}", impact_seconds(rig, size), "bare sweep", core["sweep"], at_most=5)
    yield Line(f"impact at {size:,}, without the daemon", core["impact"], "bare sweep", core["sweep"])


def search(rig: Rig) -> Iterator[Line]:
    """A question put to many sessions, none of them loaded, against a gRPC echo."""
    count, data = rig.size(10_000), rig.folder() / "data"
    beliefs = list(workload.session(0, 10 * count))
    for belief in beliefs:
        belief.premises = {}
    writer = rig.forge(data)
    writer.time(call for i in range(count) for call in bulk_adds(beliefs[10 * i : 10 * i + 10], f"session-{i}"))
    writer.stop()

    server = rig.forge(data)
    asked = beliefs[:: len(beliefs) // rig.size(2_000, 200)]
    calls = [("SearchBeliefs", {"query": belief.statement, "all_sessions": True}) for belief in asked]
    first = server.time(calls[:1]).seconds
    forge, floor = in_turns((server, calls), (rig.floor(), [("Echo", entry(SESSION, "b0"))] * len(calls)))
    require(bool(forge[-1].last_reply["beliefs"]), "the search found nothing")
    echo = median(latencies(floor))
    yield Line(f"search of {count:,} sessions", median(latencies(forge)), "echo", echo, at_most=20)
    yield Line("the first after a restart, which builds the index", first, "echo", echo)


def restart(rig: Rig) -> Iterator[Line]:
    """The first use of a huge session after a restart, against reading its log and doing nothing with it."""
    size = rig.size(1_000_000)
    folder = rig.copy_of_snapshot(size)
    scan = core_seconds("log", folder, SESSION)["scan"]
    server = rig.forge(folder)
    first_use = server.time([read("GetBelief", belief_id="b0")]).seconds
    yield Line(f"first use of {size:,} after a restart", first_use, "bare scan of its log", scan, at_most=10)
    first_add = server.time(adds(workload.session(size, size + 1))).seconds
    yield Line("the first add after that, which builds the index", first_add, "bare scan of its log", scan)


def memory(rig: Rig) -> Iterator[Line]:
    """Resident memory when idle, and for each belief beyond its id and statement."""
    size = rig.size(1_000_000)
    idle = rig.forge().resident_bytes()
    yield Line("idle daemon", idle, "allowance", 60 * 2**20, unit="B", at_most=1)
    text = sum(len(belief.id) + len(belief.statement) for belief in workload.session(0, size))
    residents = {"written": rig.snapshot(size).resident_bytes, "reloaded": rig.forge_holding(size).resident_bytes()}
    for how, resident in residents.items():
        each = (resident - idle - text) / size
        yield Line(f"memory a belief, {size:,} {how}", each, "allowance", 1024, unit="B", at_most=1)


def command_line(rig: Rig) -> Iterator[Line]:
    """One run of forge-client, against a program that makes one gRPC call."""
    server = rig.forge_holding(rig.size(1_000))
    client = [program("forge-client"), "--server", server.address, "--session", SESSION, "belief", "show", "b1"]
    minimal = [program("forge-bench-minimal"), rig.floor().address]
    pairs = [(seconds_to_run(*client), seconds_to_run(*minimal)) for _ in range(rig.size(100, 10))]
    forge, floor = map(median, zip(*pairs, strict=True))
    yield Line("one forge-client call", forge, "minimal gRPC program", floor, at_most=2)
