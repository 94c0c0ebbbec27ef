"""The processes under test, and the means of timing them. Each is private to the run, and ends with its row."""

import base64
import contextlib
import itertools
import json
import os
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import workload
from postgres import Postgres
from workload import Belief, Json

SESSION = "bench"
BATCH = 1000
ROUNDS = 8

# A method's short name and its request.
Call = tuple[str, Json]


class BenchError(Exception):
    """A row could not be measured, or what it measured was not what it meant to."""


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise BenchError(problem)


def program(name: str) -> str:
    return str(Path(os.environ["FORGE_BIN_DIR"]) / name)


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    require(done.returncode == 0, f"{command[0]} failed: {done.stderr.strip()}")
    return done.stdout


def seconds_to_run(*command: str | Path) -> float:
    start = time.monotonic()
    run(*command)
    return time.monotonic() - start


def core_seconds(*arguments: str | Path) -> dict[str, float]:
    """The time of one iteration of each benchmark of forge-bench-core."""
    report = json.loads(run(program("forge-bench-core"), "--benchmark_format=json", *arguments))
    require(not any(entry.get("error_occurred") for entry in report["benchmarks"]), str(report["benchmarks"]))
    return {entry["name"].split("/")[0]: entry["real_time"] / 1e9 for entry in report["benchmarks"]}


def batched(items: Iterable[Any], size: int = BATCH) -> Iterator[list[Any]]:
    rest = iter(items)
    while batch := list(itertools.islice(rest, size)):
        yield batch


def write(method: str, session: str = SESSION, **fields: Any) -> Call:
    """A write as a client library makes it, with an author and a request id."""
    return method, {"session": session, "options": {"author": "agent", "request_id": uuid.uuid4().hex}, **fields}


def read(method: str, **fields: Any) -> Call:
    return method, {"session": SESSION, **fields}


def entry(key: str, value: str) -> Json:
    """The request of the floors and of etcd."""
    return {"key": base64.b64encode(key.encode()).decode(), "value": base64.b64encode(value.encode()).decode()}


def adds(beliefs: Iterable[Belief], session: str = SESSION) -> list[Call]:
    return [write("AddBelief", session, belief=belief.to_request()) for belief in beliefs]


def bulk_adds(beliefs: Iterable[Belief], session: str = SESSION) -> Iterator[Call]:
    for batch in batched(beliefs):
        yield write("AddBeliefs", session, beliefs=[belief.to_request() for belief in batch], omit_results=True)


@dataclass
class Timing:
    spans: list[tuple[float, float]]  # When each call began and ended.
    last_reply: Json

    @property
    def latencies(self) -> list[float]:
        return [end - start for start, end in self.spans]

    @property
    def start(self) -> float:
        return min(start for start, _ in self.spans)

    @property
    def end(self) -> float:
        return max(end for _, end in self.spans)

    @property
    def seconds(self) -> float:
        return self.end - self.start


def p99(latencies: list[float]) -> float:
    return statistics.quantiles(latencies, n=100, method="inclusive")[-1]


class Load:
    """A load generator that has parsed its calls and connected, and waits for start()."""

    def __init__(
        self, address: str, calls: Iterable[Call], clients: int = 1, deadline_ms: int = 0, pause_ms: int = 0
    ) -> None:
        with tempfile.NamedTemporaryFile("w") as file:
            file.writelines(f"{method} {json.dumps(request)}\n" for method, request in calls)
            file.flush()
            command = [program("forge-bench-load"), address, str(clients), file.name, str(deadline_ms), str(pause_ms)]
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True)
            assert self._process.stdout
            if not self._process.stdout.readline():
                self.finish()

    def start(self) -> None:
        assert self._process.stdin
        print(file=self._process.stdin, flush=True)

    def give_way(self) -> None:
        """Lets it use only the processor time that is left over, as if it were on another machine."""
        for thread in Path(f"/proc/{self._process.pid}/task").iterdir():
            with contextlib.suppress(ProcessLookupError):
                os.sched_setscheduler(int(thread.name), os.SCHED_IDLE, os.sched_param(0))

    def abandon(self) -> None:
        self._process.kill()
        self._process.communicate()

    def finish(self) -> Timing:
        output, errors = self._process.communicate()
        require(self._process.returncode == 0, errors.strip())
        *lines, reply = output.splitlines()
        return Timing([(float(start), float(end)) for start, end in map(str.split, lines)], json.loads(reply))


def processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@dataclass
class Server:
    address: str
    process: subprocess.Popen[bytes]

    def time(self, calls: Iterable[Call], clients: int = 1) -> Timing:
        load = Load(self.address, calls, clients)
        load.start()
        return load.finish()

    def call(self, call: Call) -> Json:
        return self.time([call]).last_reply

    def resident_bytes(self) -> int:
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024

    def processor_seconds(self) -> float:
        return processor_seconds(self.process.pid)

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()


def in_turns(*contestants: tuple[Server, list[Call]], clients: int = 1) -> list[list[Timing]]:
    """Each contestant's timings, one for each round. Taking turns lets a busy moment of the machine hit them all."""
    timings: list[list[Timing]] = [[] for _ in contestants]
    for turn in range(ROUNDS):
        for (server, calls), rounds in zip(contestants, timings, strict=True):
            share = len(calls) // ROUNDS
            rounds.append(server.time(calls[turn * share : (turn + 1) * share], clients))
    return timings


def latencies(rounds: list[Timing]) -> list[float]:
    return [latency for timing in rounds for latency in timing.latencies]


@dataclass
class Snapshot:
    """The data folder of a stopped daemon that holds workload.session(0, size)."""

    folder: Path
    resident_bytes: int  # Of the daemon that wrote it.
    contradictions: int


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def _accepts(address: str) -> bool:
    scheme, _, rest = address.partition(":")
    with socket.socket(socket.AF_UNIX if scheme == "unix" else socket.AF_INET) as probe:
        return probe.connect_ex(rest if scheme == "unix" else (scheme, int(rest))) == 0


class Rig:
    def __init__(self, scratch: Path, shrink: int) -> None:
        self._scratch = scratch
        self._shrink = shrink
        self._snapshots: dict[int, Snapshot] = {}
        self.cleanup = contextlib.ExitStack()  # Emptied after each row.

    def size(self, full: int, least: int = 100) -> int:
        return max(full // self._shrink, min(full, least))

    def folder(self) -> Path:
        return Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(dir=self._scratch)))

    def forge(
        self, data: Path | None = None, tcp: bool = False, build: str | None = None, flags: Iterable[str] = ()
    ) -> Server:
        """`build` is a folder with another forge-server than the one under test."""
        folder = self.folder()
        server = Path(build) / "forge-server" if build else program("forge-server")
        address = free_address() if tcp else f"unix:{folder}/socket"
        return self._serve(address, server, "--data-dir", data or folder / "data", "--listen", address, *flags)

    def forge_holding(self, size: int, tcp: bool = False) -> Server:
        """A daemon with a session of that size in memory."""
        server = self.forge(self.copy_of_snapshot(size), tcp)
        server.call(read("GetBelief", belief_id="b0"))
        return server

    def snapshot(self, size: int) -> Snapshot:
        if size not in self._snapshots:
            folder = Path(tempfile.mkdtemp(dir=self._scratch)) / "data"
            server = self.forge(folder)
            server.time(bulk_adds(workload.session(0, size)))
            resident_bytes = server.resident_bytes()
            contradictions = server.call(read("ListContradictions", include_closed=True, page_size=1))["total"]
            server.stop()
            self._snapshots[size] = Snapshot(folder, resident_bytes, contradictions)
        return self._snapshots[size]

    def copy_of_snapshot(self, size: int) -> Path:
        copy = shutil.copytree(self.snapshot(size).folder, self.folder() / "data")
        os.sync()  # Or the copy would be written out during the timed syncs.
        return copy

    def floor(self, database: str | None = None) -> Server:
        folder = self.folder()
        address = f"unix:{folder}/socket"
        return self._serve(address, program("forge-bench-floor"), address, database or folder / "data")

    def postgres(self) -> Postgres:
        return self.cleanup.enter_context(Postgres())

    def forge_on(self, database: str) -> Server:
        address = f"unix:{self.folder()}/socket"
        return self._serve(address, program("forge-server"), "--store", database, "--listen", address)

    def etcd(self) -> Server:
        address = free_address()
        clients, peers = f"http://{address}", f"http://{free_address()}"
        return self._serve(
            address,
            "etcd",
            f"--data-dir={self.folder() / 'data'}",
            f"--listen-client-urls={clients}",
            f"--advertise-client-urls={clients}",
            f"--listen-peer-urls={peers}",
            f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}",
        )

    def _serve(self, address: str, *command: str | Path) -> Server:
        log = self.folder() / "log"
        with log.open("wb") as output:
            server = Server(address, subprocess.Popen(command, stdout=output, stderr=output))
        self.cleanup.callback(server.stop)
        while not _accepts(address):
            require(server.process.poll() is None, f"{command[0]} did not start: {log.read_text()}")
            time.sleep(0.01)
        return server
