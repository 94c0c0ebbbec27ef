import json
import re
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from harness import SCRIPTS, Daemon

import forge


class ChatServer(ThreadingHTTPServer):
    """An OpenAI-compatible endpoint that stands for the model.

    It plays its `script` first. Then it names those of its `conflicts` and `met` whose statements the prompt holds,
    new or not, unless `fails_on` the prompt.
    """

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script: deque[Callable[[_Handler], None]] = deque()
        self.conflicts: list[tuple[str, ...]] = []
        self.met: list[tuple[str, str]] = []
        self.fails_on: Callable[[str], bool] = lambda _: False
        self.failure: Callable[[_Handler], None] = lambda request: request.reply(400, b"filtered")
        self.stalled = threading.Event()
        self.closing = threading.Event()
        self.requests: list[dict] = []

    @property
    def prompts(self) -> list[str]:
        return [request["messages"][-1]["content"] for request in self.requests]

    @property
    def logs(self) -> list[list[str]]:
        """The lines that each request showed of its session."""
        return [prompt.partition("The log:\n")[2].splitlines() for prompt in self.prompts]

    def answer(self, prompt: str) -> str:
        ids = {text: name for name, text in re.findall(r'^(?:NEW )?(\S+) .*"(.*)"$', prompt, re.MULTILINE)}
        conflicts, met = (
            [[ids[text] for text in each] for each in known if ids.keys() >= set(each)]
            for known in (self.conflicts, self.met)
        )
        return json.dumps(
            {
                "conflicts": [
                    {"ids": each, "reason": "they cannot both hold", "probability": 0.9} for each in conflicts
                ],
                "met": [{"expectation": promised, "observation": seen} for promised, seen in met],
            }
        )


class _Handler(BaseHTTPRequestHandler):
    server: ChatServer

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"path": self.path, "key": self.headers["Authorization"]})
        self.prompt = request["messages"][-1]["content"]
        with suppress(ConnectionError):
            if self.server.script:
                self.server.script.popleft()(self)
            elif self.server.fails_on(self.prompt):
                self.server.failure(self)
            else:
                self.answer()

    def answer(self) -> None:
        self.say(self.server.answer(self.prompt))

    def say(self, content: str | None) -> None:
        self.reply(200, json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    def reply(self, status: int, body: bytes = b"", headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def stall(self) -> None:
        self.server.stalled.set()
        self.server.closing.wait()

    def trickle(self) -> None:
        self.reply(200)
        while not self.server.closing.wait(0.02):
            self.wfile.write(b" ")

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture
def chat() -> Iterator[ChatServer]:
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def start_judge(daemon: Daemon, scratch: Path) -> Iterator[Callable[..., subprocess.Popen[str]]]:
    """Starts forge-judge on the test's daemon, with the given flags."""
    started: list[subprocess.Popen[str]] = []

    def start(*flags: str | Path) -> subprocess.Popen[str]:
        command = [SCRIPTS / "forge-judge", "--server", daemon.address, "--state-dir", scratch / "state", *flags]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def judge(chat: ChatServer, start_judge: Callable[..., subprocess.Popen[str]]) -> Callable[..., subprocess.Popen[str]]:
    """Starts forge-judge with `chat` as its model."""
    return lambda *flags: start_judge("--endpoint", chat.url, "--model", "tiny", "--gather", "0", *flags)


@pytest.fixture
def once(judge: Callable[..., subprocess.Popen[str]]) -> Callable[..., str]:
    """Catches up everywhere, and returns the findings that were printed."""

    def run(*flags: str) -> str:
        process = judge("--all-sessions", "--once", *flags)
        printed, complaints = process.communicate()
        assert process.returncode == 0, complaints
        return printed

    return run


@pytest.fixture
def disagree(chat: ChatServer) -> Callable[[forge.Session], None]:
    """Records two beliefs whose conflict only the model sees."""
    promise, breach = "Replaying a charge is harmless", "Replaying a charge billed the card again"
    chat.conflicts.append((promise, breach))

    def record(session: forge.Session) -> None:
        session.add_all([forge.belief("assumption", promise), forge.belief("observation", breach)])

    return record
