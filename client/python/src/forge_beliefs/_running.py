"""Running a command and recording it. forge-client does the running, and the session's own connection the recording."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from google.protobuf import json_format

from forge_beliefs import _project, v1
from forge_beliefs._config import StrPath
from forge_beliefs._errors import ArgumentTypeError, ForgeError, UnavailableError
from forge_beliefs._inputs import Refs, ids_of
from forge_beliefs._results import BeliefResult, RunResult


class RunOptions(TypedDict, total=False):
    tests: Refs
    """The expectations that success confirms and failure refutes."""
    id: str
    """The observation's id."""
    junit: StrPath
    """The JUnit file, or folder of them, that the command writes."""
    keep_output: bool
    """False keeps none of the output, which may hold secrets."""
    cwd: StrPath
    env: Mapping[str, str]
    """The command's whole environment."""


class Run:
    """One run, from its command line to its result."""

    def __init__(self, command: Sequence[StrPath], options: RunOptions, record: Path) -> None:
        if isinstance(command, str) or not command:
            raise ArgumentTypeError('command must be a list of words, such as ["pytest", "-q"]')
        flags = [f"--save={record}", *(f"--tests={id}" for id in ids_of(options.get("tests", ())))]
        flags += [f"--{name}={options.get(name)}" for name in ("id", "junit") if options.get(name)]
        flags += [] if options.get("keep_output", True) else ["--no-output"]
        self.arguments = [_project.client_program(), "run", *flags, "--", *(os.fspath(word) for word in command)]
        self._record = record
        self._error: ForgeError | None = None
        self.request = v1.AddBeliefRequest()

    def load(self) -> None:
        """Call it when the command has ended."""
        if not self._record.exists():
            raise UnavailableError("forge-client left no record of the run; it was killed, or is too old to have `run`")
        json_format.Parse(self._record.read_bytes(), self.request.belief, ignore_unknown_fields=True)

    def mend(self, error: ForgeError) -> bool:
        """Sets aside an id that was refused, so that it does not cost the record. Returns whether to try again."""
        self._error = error
        if error.field not in ("id", "confirms", "refutes") or not getattr(self.request.belief, error.field):
            return False
        self.request.belief.ClearField(error.field)  # type: ignore[arg-type]
        return True

    def result(self, reply: v1.AddBeliefResponse | None) -> RunResult:
        recorded = None if reply is None else BeliefResult(reply.revision, reply.outcome, reply.belief, reply.analysis)
        return RunResult(self.request.belief.statement, self.request.belief.source.run, recorded, self._error)


@contextmanager
def prepared(command: Sequence[StrPath], options: RunOptions) -> Iterator[Run]:
    with tempfile.TemporaryDirectory(prefix="forge-run.") as folder:
        yield Run(command, options, Path(folder, "run.json"))
