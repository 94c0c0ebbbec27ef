"""The forge-mcp command."""

import argparse
import asyncio
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec

from forge import ForgeError, Options, aio
from forge._arguments import add_connection_arguments, connection_options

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
        with judge:
            asyncio.run(_serve(session))
    except KeyboardInterrupt:
        parser.exit(130)


def _judge(arguments: argparse.Namespace, session: str) -> AbstractContextManager[None]:
    if arguments.judge is None:
        return nullcontext()
    from forge.judge import alongside

    return alongside.running(alongside.judge_flags(arguments.judge, session, connection_options(arguments)))


async def _serve(session: aio.Session) -> None:
    from forge.mcp.server import Server

    async with session:
        await Server(session).run_stdio_async()
