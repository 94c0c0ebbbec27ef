"""The forge-judge command. What the [judge] extra brings is imported late, so that --command works without it."""

import argparse
import logging
import os
import re
import signal
import sys
from contextlib import ExitStack, closing
from typing import NoReturn

import forge_beliefs as forge
from forge_beliefs import v1
from forge_beliefs._arguments import connection_options
from forge_beliefs._config import session_name
from forge_beliefs._text import count, plain
from forge_beliefs.judge.alongside import stop_when_input_ends
from forge_beliefs.judge.assistants import PRESETS, Assistant
from forge_beliefs.judge.backend import ChatModel, JudgeError, OutageError
from forge_beliefs.judge.command import Command
from forge_beliefs.judge.flags import parse_flags
from forge_beliefs.judge.judge import Examiner, Judge
from forge_beliefs.judge.pairs import Pairs
from forge_beliefs.judge.progress import ProgressFolder
from forge_beliefs.judge.reader import Reader, ReaderSettings

_log = logging.getLogger(__name__)


def main() -> None:
    arguments = parse_flags()
    logging.basicConfig(format="forge-judge: %(message)s")
    logging.getLogger("forge_beliefs").setLevel(logging.INFO)
    # Unwinding ends a command that is running. A hang-up that nohup has us ignore stays ignored.
    for each in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(each) != signal.SIG_IGN:
            signal.signal(each, lambda *_: sys.exit(0))
    if arguments.alongside:
        stop_when_input_ends()
    try:
        _run(arguments)
    except ModuleNotFoundError as error:
        advice = "install this package with its extra, as in: pip install './client/python[judge]'"
        _fail(2, f"{error.name} is missing; {advice}")
    except OutageError as error:
        _fail(1, f"{error}; the next run goes on from here")
    except (JudgeError, forge.ForgeError, OSError) as error:
        _fail(1, str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _fail(status: int, message: str) -> NoReturn:
    _log.error("%s", plain(message))
    sys.exit(status)


def _run(arguments: argparse.Namespace) -> None:
    session = None if arguments.all_sessions else session_name(arguments.session)
    # FORGE_AUTHOR is not consulted: it names an agent, whose name should not be on a model's findings.
    options = connection_options(arguments) | {"author": arguments.author or "forge-judge"}
    with ExitStack() as stack:
        client = stack.enter_context(forge.Client(**options))
        # A wrong address or name should show before a model is fetched. An agent's daemon may just be late.
        if arguments.once and session:
            client.session(session).status()
        elif not arguments.alongside:
            next(client.sessions(), None)
        examiner, settings = _local(arguments) if arguments.local else _large(arguments, stack)
        if arguments.alongside:
            settings = "alongside, local" if arguments.local else "alongside"
        folder = ProgressFolder(arguments.state_dir, settings=settings, from_start=arguments.from_start)
        judge = Judge(client, session, examiner, folder, _print)
        if arguments.from_now:
            judge.skip_backlog()
        if not arguments.once:
            judge.follow(arguments.gather)
            return
        judge.catch_up()
        _log.info("%s", judge.tally)
        if waiting := sum(judge.waiting.values()):
            raise JudgeError(f"the model failed on {count(waiting, 'belief')}; the next run tries again")


def _local(arguments: argparse.Namespace) -> tuple[Examiner, object]:
    """The examiner, and the settings on which its findings depend."""
    from forge_beliefs.judge.nli import CrossEncoder

    model = CrossEncoder(arguments.model, threshold=arguments.threshold, threads=arguments.threads)
    return Pairs(model, candidates=arguments.candidates), (model.name, model.threshold, arguments.candidates)


def _large(arguments: argparse.Namespace, stack: ExitStack) -> tuple[Examiner, object]:
    model = _chat_model(arguments, stack)
    settings = ReaderSettings(arguments.threshold, arguments.candidates, arguments.budget, arguments.batch)
    return Reader(model, settings), (arguments.command, model.name, arguments.threshold)


def _chat_model(arguments: argparse.Namespace, stack: ExitStack) -> ChatModel:
    timeout = arguments.answer_timeout
    if arguments.command in PRESETS:
        return Assistant(arguments.command, arguments.model, timeout=timeout)
    if arguments.command is not None:
        return Command(arguments.command, arguments.model or _program(arguments.command), timeout=timeout)

    from forge_beliefs.judge.endpoint import Endpoint

    key = os.environ.get("FORGE_JUDGE_API_KEY", "").strip()
    endpoint = Endpoint(
        arguments.endpoint, arguments.model, api_key=key, timeout=timeout, max_output_tokens=arguments.max_output_tokens
    )
    return stack.enter_context(closing(endpoint))


def _program(line: str) -> str:
    """A name for a command's findings. All who read the session see it, and the rest of the line may hold a key."""
    found = re.match(r"\s*(?:[\w.~/-]*/)?([\w.-]{1,64})(?:\s|$)", line)
    return found[1] if found else "command"


def _print(session: str, found: v1.Contradiction) -> None:
    verdict = f"refutes {found.refuted_id}" if found.refuted_id else forge.name_of(found, "severity")
    score = f"; score {found.report.score:.3f}" if found.report.HasField("score") else ""
    print(
        plain(f"{session} {found.id} {verdict} ({', '.join(found.belief_ids)}{score}): {found.description}"), flush=True
    )
