"""Asks a program, which reads the prompt from its standard input and prints the answer."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from forge_beliefs.judge.backend import LONGEST_REPLY, JudgeError, UnjudgedError, one_line

_CANNOT_RUN = (126, 127)  # What a shell exits with.
_GLANCE = 0.05  # Seconds between two looks at the size of the output.
_TAIL_BYTES = 200


class Command:
    """Runs a line of shell, in the judge's own folder and environment."""

    def __init__(self, line: str, name: str, *, timeout: float) -> None:
        self.name = name
        self._line = line
        self._timeout = timeout

    def complete(self, prompt: str) -> str:
        return run(["/bin/sh", "-c", self._line], prompt, timeout=self._timeout)


def run(
    arguments: Sequence[str],
    prompt: str,
    *,
    timeout: float,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> str:
    """Returns what the program prints. Neither it nor its children outlive the call."""
    # With files for pipes, it does not matter if the program reads nothing, or leaves a child that holds them open.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        stdin.write(prompt.encode())
        stdin.seek(0)
        process = subprocess.Popen(
            arguments, stdin=stdin, stdout=stdout, stderr=stderr, cwd=folder, env=environment, start_new_session=True
        )
        try:
            trouble = _wait(process, timeout, (stdout, stderr))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        if not trouble:
            stdout.seek(0)
            return stdout.read(LONGEST_REPLY).decode(errors="replace")
        # Assistants print their errors on either stream.
        said = " / ".join(filter(None, map(_tail, (stderr, stdout))))
        error = JudgeError if process.returncode in _CANNOT_RUN else UnjudgedError
        raise error(f"the command {trouble}" + (f": {said}" if said else ""))


def _wait(process: subprocess.Popen[bytes], timeout: float, outputs: Sequence[IO[bytes]]) -> str:
    """Says what went wrong, if anything did."""
    deadline = time.monotonic() + timeout
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GLANCE)
        if max(map(_size, outputs)) > LONGEST_REPLY:
            return "printed more than 1 MiB"
        if (status := process.returncode) is not None:
            return "" if status == 0 else f"exited with {status}" if status > 0 else f"died of signal {-status}"
        if time.monotonic() > deadline:
            return f"gave no answer within {timeout:g} s"


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _tail(file: IO[bytes]) -> str:
    file.seek(max(_size(file) - _TAIL_BYTES, 0))
    return one_line(file.read(_TAIL_BYTES).decode(errors="replace"))
