"""Runs the judge for as long as forge-mcp runs."""

import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from forge_beliefs import InvalidArgumentError, Options
from forge_beliefs.judge.flags import parse_flags

_GRACE = 1.0


def judge_flags(choice: str, session: str, options: Options) -> list[str]:
    """The flags for `choice`, which is a value for --command or else flags itself. Exits if they are wrong."""
    try:
        flags = shlex.split(choice) if choice.startswith("--") else [f"--command={choice}"]
    except ValueError as error:
        raise InvalidArgumentError(f"--judge cannot be split into flags: {error}") from None
    for name, value in options.items():
        # The agent's name should not be on a model's findings.
        if value and name != "author":
            flags.insert(0, f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}"))
    flags += ["--alongside", f"--session={session}"]
    parse_flags(flags)
    return flags


@contextmanager
def running(flags: list[str]) -> Iterator[None]:
    """The judge is a process of its own, so that its faults are not the server's. It prints to our standard error."""
    # -P keeps a project's own modules, in the host's working folder, from being imported in place of ours.
    command = [sys.executable, "-P", "-m", "forge_beliefs.judge", *flags]
    judge = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.stderr)
    try:
        yield
    finally:
        with suppress(subprocess.TimeoutExpired):
            judge.communicate(timeout=_GRACE)


def stop_when_input_ends() -> None:
    """For the judge's side. The pipe closes however forge-mcp ends, even if it is killed."""

    def wait() -> None:
        while os.read(sys.stdin.fileno(), 4096):
            pass
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)

    threading.Thread(target=wait, name="input", daemon=True).start()
