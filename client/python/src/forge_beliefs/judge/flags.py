"""The flags of forge-judge."""

import argparse
import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from forge_beliefs._arguments import add_connection_arguments
from forge_beliefs.judge.assistants import PRESETS
from forge_beliefs.judge.reader import SMALLEST_BUDGET

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"

_LOCAL_DEFAULTS = {"model": DEFAULT_MODEL, "threshold": 0.996, "candidates": 1, "gather": 0}
_LARGE_DEFAULTS = {"threshold": 0.7, "candidates": 6, "gather": 1}

_EXAMPLES = """examples:
  forge-judge --session checkout --command claude-code     judge its beliefs as they come
  forge-judge --all-sessions --once --command 'llm -m X'   catch up everywhere, then exit
  forge-judge --endpoint http://localhost:8080/v1 --model NAME

With neither --command nor --endpoint, a small local model compares pairs of beliefs.
It finds far less, and its first run downloads 870 MB."""


def parse_flags(flags: Sequence[str] | None = None) -> argparse.Namespace:
    """Fills in the defaults that depend on the kind of model. Exits if the flags are wrong."""
    parser = _parser()
    arguments = parser.parse_args(flags)
    if arguments.all_sessions and arguments.session is not None:
        parser.error("give --session or --all-sessions, not both")
    if arguments.endpoint is not None and not arguments.model:
        parser.error("--endpoint needs --model, the name under which it serves the model")
    if arguments.command is not None and not arguments.command.strip():
        parser.error(f"--command takes {', '.join(PRESETS)} or a line of shell")
    arguments.local = arguments.endpoint is None and arguments.command is None
    for name, value in (_LOCAL_DEFAULTS if arguments.local else _LARGE_DEFAULTS).items():
        if getattr(arguments, name) in (None, ""):
            setattr(arguments, name, value)
    arguments.state_dir = arguments.state_dir or _state_home() / "forge/judge"
    return arguments


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="forge-judge",
        description="Has a language model read a session, and reports the contradictions that it sees.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_connection_arguments(parser)

    work = parser.add_argument_group("what to judge")
    add = work.add_argument
    add("--all-sessions", action="store_true", help="every session that you may read, present and future")
    add("--once", action="store_true", help="catch up, then exit")
    add("--state-dir", metavar="DIR", type=Path, help="where to note progress (default: ~/.local/state/forge/judge)")
    add("--alongside", action="store_true", help="take turns with all judges that have this flag; exit when input ends")
    add = work.add_mutually_exclusive_group().add_argument
    add("--from-start", action="store_true", help="go through the beliefs that were judged before, too")
    add("--from-now", action="store_true", help="leave the beliefs that are already there unjudged")

    model = parser.add_argument_group("the model")
    add = model.add_mutually_exclusive_group().add_argument
    add(
        "--command",
        metavar="CMD",
        help=f"{', '.join(PRESETS)}, or a shell command that answers the prompt on its input",
    )
    add("--endpoint", metavar="URL", help="send the prompt to this OpenAI-compatible API [key: FORGE_JUDGE_API_KEY]")
    add = model.add_argument
    add(
        "--model",
        metavar="NAME",
        help=f"its name; for a local one, a folder or a name on Hugging Face ({DEFAULT_MODEL})",
    )
    add(
        "--threshold", metavar="SCORE", type=_within(float, 0, 1), help=_help("the lowest score to report", "threshold")
    )
    add("--threads", metavar="N", type=_within(int, 1, 256), help="for a local model (default: one a core, up to 4)")

    add = parser.add_argument_group("requests").add_argument
    add(
        "--budget",
        metavar="TOKENS",
        type=_within(int, SMALLEST_BUDGET, 100_000),
        default=1650,
        help="how much of the session one may hold (default: %(default)s)",
    )
    add(
        "--batch",
        metavar="N",
        type=_within(int, 1, 1000),
        default=64,
        help="the most new beliefs in one (default: %(default)s)",
    )
    add(
        "--gather",
        metavar="SECONDS",
        type=_within(float, 0, 3600),
        help=_help("how long a new belief waits for more to come", "gather"),
    )
    add(
        "--candidates",
        metavar="N",
        type=_within(int, 1, 100),
        help=_help("earlier beliefs for each new one, past the budget", "candidates"),
    )
    add(
        "--max-output-tokens",
        metavar="N",
        type=_within(int, 1, 1_000_000),
        default=4096,
        help="the longest answer of an endpoint, with its reasoning (default: %(default)s)",
    )
    add(
        "--command-timeout",
        "--endpoint-timeout",
        dest="answer_timeout",
        metavar="SECONDS",
        type=_within(float, 0.01, 3600),
        default=120,
        help="how long to wait for one answer (default: %(default)s)",
    )
    return parser


def _help(text: str, name: str) -> str:
    return f"{text} (default: {_LARGE_DEFAULTS[name]}; with a local model, {_LOCAL_DEFAULTS[name]})"


def _within(kind: type[float], lowest: float, highest: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            value = kind(text)
        except ValueError:
            value = math.nan
        if not lowest <= value <= highest:
            noun = "a whole number" if kind is int else "a number"
            raise argparse.ArgumentTypeError(f"takes {noun} from {lowest} to {highest}")
        return value

    return parse


def _state_home() -> Path:
    given = Path(os.environ.get("XDG_STATE_HOME", ""))
    return given if given.is_absolute() else Path.home() / ".local/state"
