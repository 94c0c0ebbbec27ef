"""Rows that time writes."""

import json
import os
from collections.abc import Iterator
from statistics import median

import workload
from rig import (
    ROUNDS,
    SESSION,
    Call,
    Rig,
    Timing,
    adds,
    bulk_adds,
    entry,
    in_turns,
    latencies,
    p99,
    program,
    read,
    require,
    seconds_to_run,
    write,
)
from table import Line


def puts(method: str, calls: list[Call]) -> list[Call]:
    """Writes of the same beliefs to a key-value store."""
    return [(method, entry(request["belief"]["id"], json.dumps(request["belief"]))) for _, request in calls]


def throughput(rounds: list[Timing]) -> float:
    return median(len(timing.spans) / timing.seconds for timing in rounds)


def add(rig: Rig) -> Iterator[Line]:
    """A durable add by one client, against a gRPC call that syncs one RocksDB batch."""
    size = rig.size(100_000)
    calls = adds(workload.session(size, size + rig.size(8_000, 400)))
    forge, floor = map(latencies, in_turns((rig.forge_holding(size), calls), (rig.floor(), puts("Put", calls))))
    yield Line(f"add at {size:,}, p50", median(forge), "synced floor", median(floor), at_most=1.5)
    yield Line(f"add at {size:,}, p99", p99(forge), "synced floor", p99(floor), at_most=2)
    opened = rig.snapshot(size).contradictions / size
    yield Line("contradictions in that load", opened, "conflicts planted", workload.CONFLICT_SHARE, unit="%")


def add_baseline(rig: Rig) -> Iterator[Line]:
    """An add, against the same on the build in FORGE_BASELINE_DIR, if that is set."""
    if not (baseline := os.environ.get("FORGE_BASELINE_DIR")):
        return
    size = rig.size(100_000)
    servers = [rig.forge(), rig.forge(build=baseline)]
    for server in servers:
        server.time(bulk_adds(workload.session(0, size)))
    calls = adds(workload.session(size, size + rig.size(16_000, 400)))
    ours, theirs = map(latencies, in_turns(*((server, calls) for server in servers)))
    yield Line(f"add at {size:,}, p50", median(ours), "baseline build", median(theirs))


def add_16(rig: Rig) -> Iterator[Line]:
    """Durable adds by 16 clients to one session, against the floor on a Unix socket and etcd on TCP."""
    size = rig.size(100_000)
    beliefs = list(workload.session(size, size + rig.size(32_000, 640)))
    # Calls overtake one another, so a belief cannot rest on one from the same run.
    for belief in beliefs:
        belief.premises = {f"b{int(premise[1:]) % size}": strength for premise, strength in belief.premises.items()}
    calls = adds(beliefs)
    contestants = [
        (rig.forge_holding(size), calls),
        (rig.floor(), puts("Put", calls)),
        (rig.forge_holding(size, tcp=True), calls),
        (rig.etcd(), puts("EtcdPut", calls)),
    ]
    forge, floor, forge_tcp, etcd = map(throughput, in_turns(*contestants, clients=16))
    yield Line(f"adds at {size:,}, 16 clients", forge, "synced floor", floor, unit="/s", at_least=0.8)
    yield Line(f"adds at {size:,}, 16 clients, TCP", forge_tcp, "etcd puts", etcd, unit="/s", at_least=1)


def add_growth(rig: Rig) -> Iterator[Line]:
    """An add to a huge session, against one to a small session."""
    small, large = rig.size(1_000), rig.size(1_000_000)
    share = small // 4
    to_large = adds(workload.session(large, large + ROUNDS * share))
    # Each round has a small session of its own, which therefore stays small.
    to_small = []
    few = rig.forge()
    for turn in range(ROUNDS):
        few.time(bulk_adds(workload.session(0, small), f"small-{turn}"))
        to_small += adds(workload.session(small, small + share), f"small-{turn}")
    at_large, at_small = map(latencies, in_turns((rig.forge_holding(large), to_large), (few, to_small)))
    yield Line(f"add at {large:,}, p50", median(at_large), f"add at {small:,}", median(at_small), at_most=1.5)


def import_file(rig: Rig) -> Iterator[Line]:
    """forge-client import of ten times the beliefs."""

    def seconds(size: int) -> float:
        path = rig.folder() / "beliefs.jsonl"
        with path.open("w") as file:
            file.writelines(json.dumps(belief.to_import()) + "\n" for belief in workload.session(0, size))
        server = rig.forge()
        taken = seconds_to_run(
            program("forge-client"), "--server", server.address, "--session", SESSION, "import", path
        )
        require(server.call(read("ListBeliefs", page_size=1))["total"] == size, "the import lost beliefs")
        server.stop()
        return taken

    size = rig.size(100_000)
    yield Line(f"import {10 * size:,}", seconds(10 * size), f"import {size:,}", seconds(size), at_most=12)


def rescan(rig: Rig) -> Iterator[Line]:
    """A rescan of ten times the beliefs."""
    size = rig.size(100_000)
    large, small = (rig.forge_holding(n).time([write("ScanSession")]).seconds for n in (10 * size, size))
    yield Line(f"rescan {10 * size:,}", large, f"rescan {size:,}", small, at_most=12)
