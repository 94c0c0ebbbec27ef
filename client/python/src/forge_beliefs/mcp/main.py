"""The forge-mcp command."""

import argparse
import asyncio
from contextlib import AbstractContextManager, ExitStack, nullcontext
from importlib.util import find_spec

from forge_beliefs import ForgeError, Options, aio
from forge_beliefs._arguments import add_connection_arguments, connection_options
from forge_beliefs._config import session_name

# Some agent frameworks give a tool five seconds. A daemon that is away should cost an error, not a time-out.
_PATIENCE: Options = {"retry_for": 3, "timeout": 30}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="forge-mcp", description="Serves one Forge session as MCP tools, on standard input and output."
    )
    add_connection_arguments(parser)
    parser.add_argument(
        "--judge",
        metavar="CMD",
        help="run forge-judge alongside: claude-code, codex, gemini, a shell command, or its flags as one argument",
    )
    arguments = parser.parse_args()
    if find_spec("mcp") is None:
        parser.exit(2, "forge-mcp: install this package with its extra, as in: pip install './client/python[mcp]'\n")
    try:
        session = aio.connect(arguments.session, **(_PATIENCE | connection_options(arguments)))
        judge = _judge(arguments, session.name)
    except ForgeError as error:
        parser.exit(2, f"forge-mcp: {error}\n")
    try:
        with ExitStack() as judging:
            judging.enter_context(judge)
            asyncio.run(_serve(_Sessions(arguments, session, judging)))
    except KeyboardInterrupt:
        parser.exit(130)


def _judge(arguments: argparse.Namespace, session: str) -> AbstractContextManager[None]:
    if arguments.judge is None:
        return nullcontext()
    from forge_beliefs.judge import alongside

    return alongside.running(alongside.judge_flags(arguments.judge, session, connection_options(arguments)))


class _Sessions:
    """A server outlives a change of branch, so the project's session is looked up for each call."""

    def __init__(self, arguments: argparse.Namespace, first: aio.Session, judging: ExitStack) -> None:
        self._arguments = arguments
        self._judging = judging
        self.session = first

    async def current(self) -> aio.Session:
        name = await asyncio.to_thread(session_name, self._arguments.session)
        if name != self.session.name:
            self.session = self.session.client.session(name)
            self._judging.close()
            self._judging.enter_context(_judge(self._arguments, name))
        return self.session


async def _serve(sessions: _Sessions) -> None:
    from forge_beliefs.mcp.server import Server

    async with sessions.session:
        await Server(sessions.session, sessions.current).run_stdio_async()
