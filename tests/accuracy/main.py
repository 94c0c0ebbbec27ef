"""Measures the daemon in FORGE_BIN_DIR or build/bin on the corpus, and rewrites every accuracy table in the docs.

    build/venv/bin/python tests/accuracy/main.py [TABLE...]

Without names it does all but `local-model`, which takes minutes. No large model is called: its answers are replayed,
and if the judge's prompts are no longer those that were recorded, this fails and says how to record them again.
"""

import argparse
import functools
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import judge_replay
import judge_tokens
import measures
from corpus import LONG, Case, read

from forge import v1

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "docs/accuracy.md"]

# Nothing was fitted or tuned to these.
UNSEEN_LONG = {"Unseen, half of them terse": "fresh-c", "Unseen, all terse": "terse-b"}
UNSEEN_SHORT = ["short-e", "short-f"]
ALARM_HEADS = ["Conflicts", "Recall", "Precision", "False alarms per 1,000 statements"]

Table = Iterator[Sequence[object]]  # The first row holds the heads.


def cases_of(names: Iterable[str]) -> list[Case]:
    return [case for name in names for case in read(name)]


def share(part: int, whole: int) -> str:
    return f"{part / whole:.2f}" if whole else "no alarms"


def alarm_cells(count: measures.Alarms) -> list[object]:
    wrong = count.wrong.total()
    rates = share(count.found, count.conflicts), share(count.found, count.found + wrong)
    return [count.conflicts, *rates, f"{1000 * wrong / count.statements:.1f}"]


@functools.cache
def judged(name: str) -> tuple[measures.Alarms, str]:
    models = []
    count = measures.alarms(read(name), then=lambda server: models.append(judge_replay.replay(name, server)))
    return count, models[0]


def headline() -> Table:
    cases = cases_of(UNSEEN_LONG.values())
    rules, asked = measures.alarms(cases), measures.questions(cases)
    found = sum(judged(name)[0].found for name in UNSEEN_LONG.values())
    wrong = sum(judged(name)[0].wrong.total() for name in UNSEEN_LONG.values())
    yield [f"Of {rules.conflicts} conflicts in {len(cases)} long investigations, in prose", "Found", "False alarms"]
    yield ["The reply asks about the other side", f"{asked.in_reply / asked.conflicts:.0%}", "none: it is a question"]
    yield ["The judge raises an alarm, with a large model (replayed)", f"{found / rules.conflicts:.0%}", wrong]
    yield ["The rules alone raise an alarm", f"{rules.found / rules.conflicts:.0%}", rules.wrong.total()]


def questions() -> Table:
    yield ["Long investigations", "Conflicts", "Among the reply's four", "Among the first six of `reason related`"]
    for label, names in {**{label: [name] for label, name in UNSEEN_LONG.items()}, "Fitted to": LONG}.items():
        count = measures.questions(cases_of(names))
        yield [label, count.conflicts, *(share(part, count.conflicts) for part in (count.in_reply, count.in_first_six))]


def rules() -> Table:
    yield ["Cases", *ALARM_HEADS]
    for label, name in UNSEEN_LONG.items():
        yield [f"Long. {label}", *alarm_cells(measures.alarms(read(name)))]
    yield ["Long. Tuned on", *alarm_cells(measures.alarms(cases_of(LONG)))]
    yield ["Short. Unseen", *alarm_cells(measures.alarms(cases_of(UNSEEN_SHORT)))]
    yield ["The same, with written claims", *alarm_cells(measures.alarms(cases_of(UNSEEN_SHORT), claims=True))]
    yield ["Short, in freer prose. Tuned on", *alarm_cells(measures.alarms(cases_of(["short-b", "short-c"])))]


def patterns() -> Table:
    yield ["Pattern", "Right, long", "Wrong, long", "Right, short", "Wrong, short"]
    long = measures.alarms(cases_of([*LONG, *UNSEEN_LONG.values()]))
    short = measures.alarms(cases_of(UNSEEN_SHORT))
    for name, pattern in v1.Pattern.items()[1:]:
        label = name.removeprefix("PATTERN_").replace("_", " ").capitalize()
        yield [label, long.right[pattern], long.wrong[pattern], short.right[pattern], short.wrong[pattern]]


def judge() -> Table:
    yield ["Long investigations", *ALARM_HEADS, "Answers replayed from"]
    for label, name in UNSEEN_LONG.items():
        count, model = judged(name)
        yield [label, *alarm_cells(count), model]


def judge_cost() -> Table:
    yield ["Session", "Prompt tokens a belief"]
    yield ["An unseen investigation, on average", round(judge_tokens.cost_of(cases_of(UNSEEN_LONG.values())).mean)]
    for length, tokens in judge_tokens.cost_by_length(read("terse-b")).items():
        yield [f"At {length:,} beliefs", round(tokens)]


def local_model() -> Table:
    def run(server: str) -> None:
        with tempfile.TemporaryDirectory() as state:
            flags = ["--server", server, "--all-sessions", "--once", "--state-dir", state]
            subprocess.run([sys.executable, "-m", "forge.judge", *flags], check=True, capture_output=True)

    yield ["Long investigations", *ALARM_HEADS]
    for label, name in UNSEEN_LONG.items():
        yield [label, *alarm_cells(measures.alarms(read(name), then=run))]


def dead_ends() -> Table:
    count = measures.dead_ends(read("rewordings-b"))
    yield ["Recorded after a dead end", "Pairs", "Named as one"]
    for same, label in {True: "The same, in other words", False: "Something else, in like words"}.items():
        yield [label, count[same, True] + count[same, False], count[same, True]]


TABLES: dict[str, Callable[[], Table]] = {
    table.__name__.replace("_", "-"): table
    for table in (headline, questions, rules, patterns, judge, judge_cost, local_model, dead_ends)
}


def markdown(table: Table) -> str:
    heads, *rows = table
    lines = ["| " + " | ".join(map(str, row)) + " |\n" for row in [heads, *rows]]
    return "".join([lines[0], "|---" * len(heads) + "|\n", *lines[1:]])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a table in the docs is stale")
    options = parser.parse_args()
    stale = []
    for name in options.tables or [name for name in TABLES if name != "local-model"]:
        place = re.compile(rf"(?<=<!-- {re.escape(name)} -->\n)(\|.*\n)*")
        page = next((page for page in PAGES if place.search(page.read_text(encoding="utf-8"))), None)
        if page is None or name not in TABLES:
            parser.error(f"no table is called {name}")
        print(table := markdown(TABLES[name]()))
        text = page.read_text(encoding="utf-8")
        if (fresh := place.sub(table, text)) != text:
            stale.append(name)
            if not options.check:
                page.write_text(fresh, encoding="utf-8")
    print(f"{'Stale' if options.check else 'Rewritten'}: {', '.join(stale) or 'none'}")
    return int(options.check and bool(stale))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except judge_replay.StaleRecordingError as error:
        sys.exit(str(error))
