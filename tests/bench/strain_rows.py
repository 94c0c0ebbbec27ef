"""Rows on what awkward input costs, and on what it leaves for the other sessions."""

import json
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import awkward
import workload
from rig import (
    SESSION,
    Call,
    Load,
    Rig,
    Server,
    adds,
    batched,
    bulk_adds,
    free_address,
    p99,
    program,
    read,
    require,
    write,
)
from table import Line
from workload import Json

OTHERS = 20  # Beliefs of the same sort that are there before the ones that are timed.
WATCHERS = 200
SETTLING_SECONDS = 2
DECAY_SECONDS = 12  # jemalloc gives freed pages back over ten.


def belief(statement: str, claims: list[str] | None = None) -> Json:
    return {"kind": "BELIEF_KIND_OBSERVATION", "statement": statement, "claims": claims or []}


def claiming(claims: Callable[[], list[str]], count: int) -> list[Json]:
    return [belief(f"Constraint set {number}", claims()) for number in range(count)]


def begun(rig: Rig, server: Server, calls: list[Call], clients: int = 1, deadline_ms: int = 0) -> Load:
    load = Load(server.address, calls, clients, deadline_ms)
    rig.cleanup.callback(load.abandon)
    load.start()
    return load


def watch(rig: Rig, server: Server, session: str, method: str = "Watch") -> Load:
    load = begun(rig, server, [(method, {"session": session, "from_revision": 1})] * WATCHERS, WATCHERS)
    time.sleep(SETTLING_SECONDS)
    return load


def import_file(rig: Rig) -> Path:
    """About a megabyte."""
    path = rig.folder() / "beliefs.jsonl"
    path.write_text("".join(json.dumps(each.to_import()) + "\n" for each in workload.session(0, rig.size(4_500))))
    return path


def importing(server: Server, session: str, path: Path) -> subprocess.Popen[bytes]:
    command = [program("forge-client"), "--server", server.address, "--session", session, "import", str(path)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def trace_batches(count: int) -> list[Call]:
    beliefs = ([belief(awkward.trace()) for _ in range(600)] for _ in range(count))
    return [write("AddBeliefs", "traces", beliefs=batch) for batch in beliefs]


def hard_adds(count: int) -> list[Call]:
    return [write("AddBelief", "hard", belief=each) for each in claiming(awkward.inequalities, count)]


def isolation(rig: Rig) -> Iterator[Line]:
    """Adds to one session while another is under strain, against the same adds on an idle daemon."""
    large, loaded = rig.size(1_000_000), rig.size(100_000, 2_000)
    server = rig.forge_holding(large)
    beliefs = list(workload.session(0, rig.size(4_000, 400)))
    idle = p99(server.time(adds(beliefs, "idle")).latencies)

    def beside(name: str, calls: list[Call], deadline_ms: int = 0, polls: int = 0) -> Line:
        """`polls` is how often each of 100 agents asks for the status of that session, which they do once a second."""
        loads = [Load(server.address, calls, 1, deadline_ms), Load(server.address, adds(beliefs, name))]
        status = ("GetSessionStatus", {"session": calls[0][1]["session"]})
        if polls:
            loads.append(Load(server.address, [status] * 100 * polls, 100, 1000, pause_ms=1000))
        for load in loads:
            load.start()
        heavy, light, *_ = [load.finish() for load in loads]
        during = [end - start for start, end in light.spans if heavy.start <= start <= heavy.end]
        require(len(during) >= 10, f"only {len(during)} adds overlapped {name}")
        return Line(f"add to another session during {name}, p99", p99(during), "idle p99", idle, at_most=3)

    yield beside(f"impact at {large:,}", [read("GetImpact", belief_id="b0")] * 50)
    yield beside(f"a load of {loaded:,}", list(bulk_adds(workload.session(0, loaded), "loading")))
    server.call(write("AddBelief", "traces", belief=belief("It began")))
    yield beside("batches of 600 traces and 100 pollers", trace_batches(8), deadline_ms=2000, polls=3)
    yield beside("hard inequalities", hard_adds(30))
    pastes = [write("AddBelief", "pastes", belief=belief(awkward.trace()) | {"id": f"t{n}"}) for n in range(600)]
    retractions = [write("RetractBelief", "pastes", belief_id=f"t{n}") for n in range(600)]
    yield beside("pastes and their retraction", pastes + retractions)
    watch(rig, server, "watched").give_way()
    yield beside(f"an import with {WATCHERS} watchers", list(bulk_adds(workload.session(0, 4_500), "watched")))


def _costliest(rig: Rig, sorts: dict[str, list[Json]], at_most: float) -> Iterator[Line]:
    """For each sort of belief, the slowest of its adds, or the retraction of the first if that is slower."""
    server = rig.forge()
    plain = median(server.time(adds(workload.session(0, 1000))).latencies)
    for name, beliefs in sorts.items():
        calls = [write("AddBelief", name, belief=each) for each in beliefs]
        latencies = server.time([*calls, write("RetractBelief", name, belief_id="b1")]).latencies
        yield Line(name, max(latencies), "plain add", plain, at_most=at_most)


def statements(rig: Rig) -> Iterator[Line]:
    """The costliest statements, each among others of its sort, against a plain add."""
    sorts = {name: [belief(make()) for _ in range(OTHERS + 5)] for name, make in awkward.STATEMENTS.items()}
    yield from _costliest(rig, sorts, at_most=100)


def claims(rig: Rig) -> Iterator[Line]:
    """The costliest claims, each among others of their sort, against a plain add."""
    sorts = {name: claiming(make, OTHERS + 5) for name, make in awkward.CLAIMS.items()}
    yield from _costliest(rig, sorts, at_most=3000)


def watchers(rig: Rig) -> Iterator[Line]:
    """Peak memory during an import with many watchers, against that with none."""
    path = import_file(rig)

    def peak(method: str | None) -> int:
        server = rig.forge()
        followers = watch(rig, server, SESSION, method) if method else None
        require(importing(server, SESSION, path).wait() == 0, "the import failed")
        time.sleep(2 * SETTLING_SECONDS)
        if followers:
            followers.abandon()
        return server.peak_bytes()

    alone = peak(None)
    for name, method in {"reading": "Watch", "stalled": "StalledWatch"}.items():
        yield Line(f"peak memory, {WATCHERS} {name} watchers", peak(method), "none", alone, unit="B", at_most=2.5)


def estimate(rig: Rig) -> Iterator[Line]:
    """The daemon's estimate of a session's memory and the growth of the process, the larger against the smaller."""
    sorts = {
        "prose": lambda: (each.to_request() for each in workload.session(0, rig.size(200_000))),
        "traces": lambda: (belief(awkward.trace()) for _ in range(rig.size(25_000))),
        "logs": lambda: (belief(awkward.log()) for _ in range(rig.size(4_000))),
        "number lists": lambda: (belief(awkward.numbers()) for _ in range(rig.size(4_000))),
    }
    for name, beliefs in sorts.items():
        metrics = free_address()
        server = rig.forge(flags=["--metrics-listen", metrics])
        before = server.resident_bytes()
        server.time(write("AddBeliefs", beliefs=batch, omit_results=True) for batch in batched(beliefs(), 100))
        time.sleep(DECAY_SECONDS)
        with urllib.request.urlopen(f"http://{metrics}/metrics") as page:
            estimated = float(page.read().decode().partition("\nforge_session_memory_bytes ")[2].split()[0])
        figures = {"estimate": estimated, "resident growth": server.resident_bytes() - before}
        smaller, larger = sorted(figures, key=lambda which: figures[which])
        yield Line(f"{larger} for {name}", figures[larger], smaller, figures[smaller], unit="B", at_most=1.5)
        server.stop()


def stop(rig: Rig) -> Iterator[Line]:
    """From SIGTERM to the exit, during a rescan and with batches, pollers, hard claims and stalled watchers at work."""
    server = rig.forge_holding(rig.size(1_000_000))
    server.time(trace_batches(1))
    watch(rig, server, "traces", "StalledWatch")
    begun(rig, server, [("GetSessionStatus", {"session": "traces"})] * 100_000, 100, 1000)
    for calls in (trace_batches(20), hard_adds(200), [write("ScanSession")]):
        begun(rig, server, calls)
    time.sleep(SETTLING_SECONDS)
    start = time.monotonic()
    server.stop()
    require(server.process.returncode == 0, "the daemon did not stop cleanly")
    yield Line("SIGTERM under strain", time.monotonic() - start, "allowance", 10, at_most=1)
