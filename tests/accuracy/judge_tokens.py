"""Counts the tokens of the judge's real prompts, in batches of four.

    judge_tokens.py CASES.jsonl...

Each file gets a row. Then the cases of the first are joined into one session, whose cost is given as it grows. The
tokenizer is downloaded from Hugging Face. The default is GPT-2's, which is open.
"""

import argparse
import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import huggingface_hub
from judge_prompts import BATCH, Case, prompts_of, read_cases, scratch_client
from tokenizers import Tokenizer

TOKENIZER = "openai-community/gpt2"
LENGTHS = (100, 400, 1600)

_WINDOW = 40  # The cost at a length is that of this many beliefs before it.


class Cost(NamedTuple):
    """In prompt tokens a belief."""

    mean: float
    dearest_case: float


def cost_of(cases: Sequence[Case], tokenizer: str = TOKENIZER) -> Cost:
    """With each case in a session of its own."""
    tokens = _counter(tokenizer)
    with scratch_client() as client:
        costs = [sum(map(tokens, prompts_of(client, case, BATCH))) / len(case["beliefs"]) for case in cases]
    return Cost(fmean(costs, [len(case["beliefs"]) for case in cases]), max(costs))


def cost_by_length(cases: Sequence[Case], tokenizer: str = TOKENIZER) -> dict[int, float]:
    """Prompt tokens a belief at each of LENGTHS, in one session that is made of the cases, over and over."""
    tokens = _counter(tokenizer)
    with scratch_client() as client:
        long = {"case": "long", "beliefs": list(itertools.islice(_joined(cases), LENGTHS[-1]))}
        sizes = [(_last_new(prompt), tokens(prompt)) for prompt in prompts_of(client, long, BATCH)]
    return {end: sum(size for last, size in sizes if end - _WINDOW < last <= end) / _WINDOW for end in LENGTHS}


def _counter(model: str) -> Callable[[str], int]:
    tokenizer = Tokenizer.from_file(huggingface_hub.hf_hub_download(model, "tokenizer.json"))
    encoder = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    return lambda prompt: len(encoder.encode(prompt).ids)


def _joined(cases: Sequence[Case]) -> Iterator[dict[str, Any]]:
    total = 0
    for case in itertools.cycle(cases):
        ids = {belief["id"]: f"b{number}" for number, belief in enumerate(case["beliefs"], total + 1)}
        total += len(ids)
        for belief in case["beliefs"]:
            yield belief | {"id": ids[belief["id"]], "depends_on": [ids[each] for each in belief.get("depends_on", [])]}


def _last_new(prompt: str) -> int:
    """The number of the last belief that a prompt of the joined session judges."""
    return int(prompt.rpartition("\nNEW b")[2].split()[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--tokenizer", default=TOKENIZER, help="a model on Hugging Face")
    arguments = parser.parse_args()
    print(f"prompt tokens a belief, in batches of {BATCH}, by the tokenizer of {arguments.tokenizer}")
    for file in arguments.files:
        cost = cost_of(read_cases(file), arguments.tokenizer)
        print(f"{file.name}: {cost.mean:.0f} on average, {cost.dearest_case:.0f} in the dearest case")
    for length, tokens in cost_by_length(read_cases(arguments.files[0]), arguments.tokenizer).items():
        print(f"one session, at {length} beliefs: {tokens:.0f}")


if __name__ == "__main__":
    main()
