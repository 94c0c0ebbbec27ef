"""Makes a recording of a model's answers to the judge's prompts, for judge_replay.py.

    judge_record.py dump CASES.jsonl FOLDER       writes FOLDER/prompts/CASE.NN.txt
    (a model that has seen no labels writes each answer to FOLDER/answers/, under the prompt's name)
    judge_record.py keep FOLDER NAME --model M    writes recorded/NAME.json

The model must answer a case's prompts in order, since a later one shows what came next. They can all be written before
any is answered, because no prompt depends on an earlier answer unless that refutes a hypothesis.
"""

import argparse
import json
import sys
from pathlib import Path

from forge.judge.answer import parse
from forge.judge.backend import UnjudgedError
from judge_prompts import BATCH, prompts_of, read_cases, scratch_client
from judge_replay import RECORDED, key_of


def dump(cases: Path, folder: Path, batch: int) -> None:
    (folder / "prompts").mkdir(parents=True)
    (folder / "answers").mkdir(exist_ok=True)
    (folder / "batch").write_text(str(batch))
    total = 0
    with scratch_client() as client:
        for case in read_cases(cases):
            for number, prompt in enumerate(prompts_of(client, case, batch), 1):
                (folder / f"prompts/{case['case']}.{number:02}.txt").write_text(prompt, encoding="utf-8")
                total += 1
    print(f"{total} prompts in {folder / 'prompts'}")


def keep(folder: Path, name: str, model: str, recorded: Path) -> None:
    answers = {}
    for prompt in sorted((folder / "prompts").iterdir()):
        try:
            answer = (folder / "answers" / prompt.name).read_text(encoding="utf-8").strip()
            parse(answer)
        except (FileNotFoundError, UnjudgedError) as error:
            sys.exit(f"{prompt.name} has no usable answer: {error}")
        answers[key_of(prompt.read_text(encoding="utf-8"))] = {"prompt": prompt.stem, "answer": answer}
    recording = {"model": model, "batch": int((folder / "batch").read_text()), "answers": answers}
    recorded.mkdir(exist_ok=True)
    (recorded / f"{name}.json").write_text(json.dumps(recording, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    print(f"{len(answers)} answers of {model} in {recorded / name}.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    steps = parser.add_subparsers(required=True)
    dumping, keeping = (steps.add_parser(step.__name__) for step in (dump, keep))
    dumping.set_defaults(step=dump)
    dumping.add_argument("cases", type=Path)
    dumping.add_argument("folder", type=Path)
    dumping.add_argument("--batch", type=int, default=BATCH, help="new beliefs a request (default: %(default)s)")
    keeping.set_defaults(step=keep)
    keeping.add_argument("folder", type=Path)
    keeping.add_argument("name", help="of the recording")
    keeping.add_argument("--model", required=True, help="which model answered")
    keeping.add_argument("--recorded", type=Path, default=RECORDED, help="the folder of recordings")
    arguments = vars(parser.parse_args())
    try:
        arguments.pop("step")(**arguments)
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
