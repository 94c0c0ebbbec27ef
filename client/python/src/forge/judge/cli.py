"""The forge-judge command."""

import argparse
import logging
import math
import os
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import forge
from forge import v1
from forge._arguments import add_connection_arguments, connection_options
from forge._config import session_name
from forge._text import plain
from forge.judge.backend import Backend, JudgeError

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"

# docs/judge.md gives the figures behind the local model's threshold and its one candidate.
LOCAL_DEFAULTS = {"model": DEFAULT_MODEL, "threshold": 0.996, "candidates": 1}
ENDPOINT_DEFAULTS = {"threshold": 0.8, "candidates": 4}

_EXAMPLES = """examples:
  forge-judge --session checkout       judge its beliefs as they come
  forge-judge --all-sessions --once    catch up everywhere, then exit
  forge-judge --endpoint http://localhost:8080/v1 --model NAME

The first run downloads the default model, 870 MB."""

_log = logging.getLogger(__name__)


def main() -> None:
    parser = _parser()
    arguments = parser.parse_args()
    if arguments.all_sessions and arguments.session is not None:
        parser.error("give --session or --all-sessions, not both")
    if arguments.endpoint is not None and not arguments.model:
        parser.error("--endpoint needs --model, the name under which it serves the model")
    for name, value in (LOCAL_DEFAULTS if arguments.endpoint is None else ENDPOINT_DEFAULTS).items():
        if getattr(arguments, name) in (None, ""):
            setattr(arguments, name, value)
    logging.basicConfig(format="forge-judge: %(message)s")
    logging.getLogger("forge").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        _run(arguments)
    except ModuleNotFoundError as error:
        advice = "install this package with its extra, as in: pip install './client/python[judge]'"
        parser.exit(2, f"forge-judge: {error.name} is missing; {advice}\n")
    except (JudgeError, forge.ForgeError, OSError) as error:
        parser.exit(1, f"forge-judge: {plain(str(error))}\n")
    except KeyboardInterrupt:
        parser.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="forge-judge",
        description="Reports the contradictions that a language model sees and Forge's rules cannot.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_connection_arguments(parser)
    work = parser.add_argument_group("what to judge")
    add = work.add_argument
    add("--all-sessions", action="store_true", help="every session that you may read, present and future")
    add("--once", action="store_true", help="catch up, then exit")
    add("--candidates", metavar="N", type=_within(int, 1, 100), help=f"pairs for each belief {_default('candidates')}")
    add("--state-dir", metavar="DIR", type=Path, help="where to note progress (default: ~/.local/state/forge/judge)")
    add = work.add_mutually_exclusive_group().add_argument
    add("--from-start", action="store_true", help="go through the beliefs that were judged before, too")
    add("--from-now", action="store_true", help="leave the beliefs that are already there unjudged")
    add = parser.add_argument_group("the model").add_argument
    add("--model", metavar="NAME", help=f"a folder, or a name on Hugging Face (default: {DEFAULT_MODEL})")
    add(
        "--threshold",
        metavar="SCORE",
        type=_within(float, 0, 1),
        help=f"the lowest score to report {_default('threshold')}",
    )
    add("--threads", metavar="N", type=_within(int, 1, 256), help="for a local model (default: one a core, up to 4)")
    add("--endpoint", metavar="URL", help="send statements to this OpenAI-compatible API [key: FORGE_JUDGE_API_KEY]")
    add(
        "--endpoint-timeout",
        metavar="SECONDS",
        type=_within(float, 0.01, 3600),
        default=30.0,
        help="how long to wait for one answer (default: 30)",
    )
    return parser


def _default(name: str) -> str:
    return f"(default: {LOCAL_DEFAULTS[name]}, or {ENDPOINT_DEFAULTS[name]} with --endpoint)"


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


def _run(arguments: argparse.Namespace) -> None:
    # What the extra brings is imported late, so that --help is quick and works without it.
    import platformdirs
    from tqdm.contrib.logging import logging_redirect_tqdm

    from forge.judge.bookmarks import Bookmarks
    from forge.judge.judge import Judge

    session = None if arguments.all_sessions else session_name(arguments.session)
    # FORGE_AUTHOR is not consulted: it names an agent, whose name should not be on a model's findings.
    options = connection_options(arguments) | {"author": arguments.author or "forge-judge"}
    with ExitStack() as stack:
        client = stack.enter_context(forge.Client(**options))
        # A wrong address or name should show before a model is fetched.
        if arguments.once and session:
            client.session(session).status()
        else:
            next(client.sessions(), None)
        backend = _backend(arguments, stack)
        bookmarks = Bookmarks(
            arguments.state_dir or platformdirs.user_state_path("forge") / "judge",
            settings=(backend.name, backend.threshold, arguments.candidates),
            from_start=arguments.from_start,
        )
        judge = Judge(client, session, backend, bookmarks, candidates=arguments.candidates, on_finding=_print)
        stack.enter_context(logging_redirect_tqdm())
        if arguments.from_now:
            judge.skip_backlog()
        if arguments.once:
            judge.catch_up()
            _log.info("%s", judge.tally)
        else:
            judge.follow()


def _backend(arguments: argparse.Namespace, stack: ExitStack) -> Backend:
    if arguments.endpoint is None:
        from forge.judge.nli import CrossEncoder

        return CrossEncoder(arguments.model, threshold=arguments.threshold, threads=arguments.threads)

    from forge.judge.endpoint import Endpoint

    endpoint = Endpoint(
        arguments.endpoint,
        arguments.model,
        api_key=os.environ.get("FORGE_JUDGE_API_KEY", "").strip(),
        threshold=arguments.threshold,
        timeout=arguments.endpoint_timeout,
    )
    stack.enter_context(closing(endpoint))
    endpoint.check()
    return endpoint


def _print(session: str, found: v1.Contradiction) -> None:
    from tqdm import tqdm

    members = ", ".join(found.belief_ids)
    severity = forge.name_of(found, "severity")
    tqdm.write(
        plain(f"{session} {found.id} {severity} ({members}; score {found.report.score:.3f}): {found.description}")
    )
    sys.stdout.flush()
