"""Runs the real judge, with its default settings, on a model of the caller's choice."""

import json
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from forge.judge.backend import ChatModel
from forge.judge.flags import parse_flags
from forge.judge.judge import Judge
from forge.judge.progress import ProgressFolder
from forge.judge.reader import Reader, ReaderSettings

import forge

sys.path.append(str(Path(__file__).parents[1] / "python"))
from harness import Daemon

BATCH = 4

Case = dict[str, Any]


def judge(client: forge.Client, sessions: Iterable[str], model: ChatModel, batch: int) -> None:
    """Goes through the sessions once, from the start."""
    usual = parse_flags(["--command", model.name])
    reader = Reader(model, ReaderSettings(usual.threshold, usual.candidates, usual.budget, batch))
    with tempfile.TemporaryDirectory() as state:
        for session in sessions:
            Judge(client, session, reader, ProgressFolder(Path(state), settings=None), lambda *_: None).catch_up()


class _Listener:
    """A model that keeps its prompts and finds nothing."""

    name = "listener"

    def __init__(self) -> None:
        self.prompts: list[str] = []

    def complete(self, prompt: str) -> str:
        self.prompts.append(prompt)
        return '{"conflicts": [], "met": []}'


def prompts_of(client: forge.Client, case: Case, batch: int) -> list[str]:
    """Loads a case, and gives what the judge asks about it, in order."""
    load(client, case)
    listener = _Listener()
    judge(client, [case["case"]], listener, batch)
    return listener.prompts


def load(client: forge.Client, case: Case) -> None:
    """Records a case as prose alone, in a session of its name."""
    beliefs = []
    for given in case["beliefs"]:
        belief = forge.belief(given["kind"], given["statement"], id=given["id"], because=given.get("depends_on", []))
        belief.author = given.get("author", "")
        beliefs.append(belief)
    client.session(case["case"]).add_all(beliefs)


def read_cases(file: Path) -> list[Case]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]


@contextmanager
def scratch_server() -> Iterator[str]:
    """The address of an empty daemon, which is taken from FORGE_BIN_DIR or else build/bin."""
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, Daemon(Path(folder)) as daemon:
        yield daemon.address


@contextmanager
def scratch_client() -> Iterator[forge.Client]:
    with scratch_server() as server, forge.Client(server=server) as client:
        yield client
