"""Rows that time several daemons on PostgreSQL, all on this machine."""

import os
import time
from collections.abc import Iterator
from statistics import median

import workload
from rig import ROUNDS, SESSION, Call, Rig, adds, bulk_adds, in_turns, latencies, processor_seconds, program, read, run
from table import Line
from write_rows import puts

TEAM = 16


def add(rig: Rig) -> Iterator[Line]:
    """An add on PostgreSQL, at the owner and through another daemon, against a gRPC call that commits one INSERT."""
    database = rig.postgres()
    owner, other = rig.forge_on(database.url), rig.forge_on(database.url)
    size, count = rig.size(10_000), rig.size(4_000, 400)
    owner.time(bulk_adds(workload.session(0, size)))
    os.sync()
    # Each rests on earlier ones, so the two daemons take turns along one sequence.
    calls = adds(workload.session(size, size + 2 * count))
    share = count // ROUNDS
    turns = [calls[start : start + share] for start in range(0, 2 * count, share)]
    direct, relayed = ([call for turn in turns[first::2] for call in turn] for first in (0, 1))
    timings = in_turns((owner, direct), (other, relayed), (rig.floor(database.url), puts("Put", direct)))
    at_owner, through_other, floor = (median(latencies(rounds)) for rounds in timings)
    yield Line("add on PostgreSQL, at the owner", at_owner, "one INSERT", floor, at_most=1.5)
    yield Line("add on PostgreSQL, through another", through_other, "one INSERT", floor, at_most=2)


def failover(rig: Rig) -> Iterator[Line]:
    """From the owner's kill -9 to the next acknowledged write, with the default lease; the longest of five."""
    database = rig.postgres()
    size = rig.size(10_000)
    owner = rig.forge_on(database.url)
    owner.time(bulk_adds(workload.session(0, size)))
    outages = []
    for turn in range(5):
        heir = rig.forge_on(database.url)
        heir.call(read("GetBelief", belief_id="b0"))
        client = [program("forge-client"), "--server", f"{owner.address},{heir.address}", "--session", SESSION]
        start = time.monotonic()
        owner.process.kill()
        run(*client, "belief", "add", f"Lost daemon {turn}", "--kind", "action")
        outages.append(time.monotonic() - start)
        owner = heir
    yield Line(f"writes again after the owner of {size:,} dies", max(outages), "allowance", 5, at_most=1)


def cost(rig: Rig) -> Iterator[Line]:
    """What a session of 200 beliefs and a call take of a daemon and of the database, for sizing."""
    database = rig.postgres()
    daemons = [rig.forge_on(database.url) for _ in range(2)]
    names = [f"s{number}" for number in range(rig.size(200, 2 * TEAM))]
    beliefs = list(workload.session(0, 200))
    idle = daemons[0].resident_bytes()
    daemons[0].time([call for name in names for call in bulk_adds(beliefs[:100], name)])

    def stored() -> float:
        return database.number("SELECT pg_total_relation_size('forge.records')")

    def logged() -> float:
        return database.number("SELECT pg_current_wal_lsn() - '0/0'")

    def spent() -> tuple[float, float]:
        return sum(d.processor_seconds() for d in daemons), sum(map(processor_seconds, database.processes()))

    def writes(start: int, stop: int) -> list[Call]:
        return [call for belief in beliefs[start:stop] for name in names for call in adds([belief], name)]

    reads = [read("GetBelief", session=name, belief_id="b0") for name in names] * 50
    before = stored(), logged()
    for what, daemon, calls in (
        ("write", 0, writes(100, 150)),
        ("relayed write", 1, writes(150, 200)),
        ("read", 0, reads),
    ):
        start = spent()
        daemons[daemon].time(calls, TEAM)
        of_daemons, of_database = ((now - then) / len(calls) for now, then in zip(spent(), start, strict=True))
        yield Line(f"processor time of a {what}, daemons", of_daemons, "database", of_database)
    count = 100 * len(names)
    yield Line("log of a write", (logged() - before[1]) / count, "its rows", (stored() - before[0]) / count, unit="B")
    each = (daemons[0].resident_bytes() - idle) / len(names)
    yield Line("memory of a session of 200", each, "its rows", stored() / len(names), unit="B")
