"""Judges a daemon's sessions with the answers that a large model gave to the very same prompts.

    judge_replay.py NAME     the daemon at FORGE_SERVER holds the cases of tests/corpus/NAME.jsonl, as prose alone

Answers are looked up by the prompt's hash. If the judge's wording, its choice of beliefs or the cases have changed, the
recording is stale and the run fails: ask a model again, with judge_record.py.
"""

import argparse
import hashlib
import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from judge_prompts import judge

import forge

RECORDED = Path(__file__).parent / "recorded"


class StaleRecordingError(Exception):
    """The judge's prompts are not the ones that were answered."""

    def __init__(self, file: Path, trouble: str) -> None:
        super().__init__(f"STALE RECORDING {file.name}: {trouble}; make a new one with judge_record.py")


def key_of(prompt: str) -> str:
    return hashlib.sha256(prompt.encode()).hexdigest()[:24]


class _Player:
    """Stands in for the model."""

    def __init__(self, file: Path) -> None:
        recording = json.loads(file.read_bytes())
        self.model: str = recording["model"]
        self.batch: int = recording["batch"]
        self.name = f"{self.model} (replayed)"
        self._file = file
        self._answers: dict[str, dict[str, str]] = recording["answers"]
        self._unasked = dict(self._answers)

    def complete(self, prompt: str) -> str:
        if (key := key_of(prompt)) not in self._answers:
            raise StaleRecordingError(self._file, f"it has no answer to the prompt that ends {prompt[-80:]!r}")
        self._unasked.pop(key, None)
        return self._answers[key]["answer"]

    def check_all_asked(self) -> None:
        if names := [each["prompt"] for each in self._unasked.values()]:
            raise StaleRecordingError(self._file, f"{len(names)} of its prompts were not asked, such as {names[0]}")


def replay(name: str, server: str, sessions: Iterable[str] | None = None, recorded: Path = RECORDED) -> str:
    """Reports the recorded findings in `sessions`, or in all, and returns the name of the model that gave them.

    Raises StaleRecordingError unless the judge asks exactly the prompts of the recording.
    """
    player = _Player(recorded / f"{name}.json")
    with forge.Client(server=server, author="forge-judge") as client:
        judge(client, [each.name for each in client.sessions()] if sessions is None else sessions, player, player.batch)
    player.check_all_asked()
    return player.model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", help="of the recording")
    parser.add_argument("--recorded", type=Path, default=RECORDED, help="the folder of recordings")
    arguments = parser.parse_args()
    if not (server := os.environ.get("FORGE_SERVER")):
        parser.error("set FORGE_SERVER to the daemon that holds the cases")
    try:
        model = replay(arguments.name, server, recorded=arguments.recorded)
    except (StaleRecordingError, forge.ForgeError, OSError) as error:
        sys.exit(str(error))
    print(f"no model was asked: these are the recorded answers of {model}")


if __name__ == "__main__":
    main()
