"""Rows that time what a coding assistant calls: the hooks, and `run`."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from rig import SESSION, Rig, program, require, run
from table import Line

FILES = 1_000
LOG_LINE = "INFO worker 12: 3 jobs failed, retrying in 0.25s"


def project(rig: Rig) -> Path:
    """A repository whose branch leads to the benchmark's session."""
    folder = rig.folder()
    for number in range(FILES):
        (folder / f"module{number}.py").write_text(f"VALUE = {number}\n")
        os.utime(folder / f"module{number}.py", (0, 1e9))  # Git reads a file again if it is as new as the index.
    (folder / ".forge-session").write_text("{branch}\n")
    run("git", "init", "--quiet", "--initial-branch", SESSION, folder)
    run("git", "-C", folder, "add", ".")
    return folder


def timed(folder: Path, *command: str, text: str = "") -> tuple[float, str]:
    start = time.monotonic()
    done = subprocess.run(command, cwd=folder, input=text, capture_output=True, text=True, check=True)
    return time.monotonic() - start, done.stdout


def hook(rig: Rig) -> Iterator[Line]:
    """A hook that has to look at an edited work tree, against one call of forge-client that needs no git."""
    folder, size = project(rig), rig.size(1_000)
    client = [program("forge-client"), "--server", rig.forge_holding(size).address]
    timed(folder, *client, "run", "--id", "proof", "--", "true")
    timed(folder, *client, "belief", "add", "It is mended", "--kind=inference", "--id=done", "--depends-on=proof")
    timed(folder, *client, "session", "conclude", "--cause", "done")
    (folder / "module0.py").write_text("edited\n")
    for name in ("SessionStart", "Stop"):
        event = json.dumps({"hook_event_name": name, "cwd": str(folder)})
        hooks, calls = [], []
        for _ in range(rig.size(100, 10)):
            seconds, reply = timed(folder, *client, "hook", "claude-code", text=event)
            require("is stale" in reply, "the hook did not see the edit")
            hooks.append(seconds)
            calls.append(timed(folder, *client, "--session", SESSION, "belief", "show", "b1")[0])
        yield Line(f"{name} hook at {size:,}", median(hooks), "one forge-client call", median(calls), at_most=3)


def run_command(rig: Rig) -> Iterator[Line]:
    """What `run` adds to a command that prints a gigabyte, and the memory that it then holds."""
    folder = project(rig)
    client = [program("forge-client"), "--server", rig.forge().address, "run", "--"]

    def print_log(size: int, *wrapper: str) -> tuple[float, int]:
        script = f"yes '{LOG_LINE}' | head -c {size}; grep VmHWM /proc/$PPID/status >&2"
        seconds, said = timed(folder, "sh", "-c", '{ "$@" | cat >/dev/null; } 2>&1', "sh", *wrapper, "sh", "-c", script)
        return seconds, 1024 * int(said.split()[1])

    size = rig.size(10**9)
    (seconds, peak), (bare, _), (_, least) = print_log(size, *client), print_log(size), print_log(1000, *client)
    yield Line(f"run, {size // 10**6:,} MB of output", seconds, "the command alone", bare)
    yield Line(f"run, {size // 10**6:,} MB of output: memory", peak, "with 1 kB", least, "B", at_most=1.5)
