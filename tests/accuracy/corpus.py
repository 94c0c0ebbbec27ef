"""The labelled cases in tests/corpus, whose README has their format."""

import json
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[1] / "corpus"
# The long investigations that rules and weights were fitted to.
LONG = ["investigations", "real-debugging", "terse-a"]

Case = dict[str, Any]


def read(name: str) -> list[Case]:
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def sets_of(conflict: dict[str, Any]) -> list[list[str]]:
    """Each set of beliefs that shows the conflict."""
    return [conflict["beliefs"], *conflict.get("also", [])]
