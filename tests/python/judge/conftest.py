import json
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from harness import SCRIPTS, Daemon


class ChatServer(ThreadingHTTPServer):
    """An OpenAI-compatible endpoint. It plays its `script` first, and then answers from `conflicts`."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script: deque[Callable[[_Handler], None]] = deque()
        self.conflicts: list[set[str]] = []
        self.stall_on = ""
        self.stalled = threading.Event()
        self.closing = threading.Event()
        self.requests: list[dict] = []

    @property
    def pairs(self) -> list[set[str]]:
        """The statements that were put to it, without the judge's opening check."""
        pairs = [set(_notes(request)) for request in self.requests]
        return [pair for pair in pairs if pair != {"The test passes", "The test fails"}]


def _notes(request: dict) -> list[str]:
    return list(json.loads(request["messages"][-1]["content"]).values())


class _Handler(BaseHTTPRequestHandler):
    server: ChatServer

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"path": self.path, "key": self.headers["Authorization"]})
        with suppress(ConnectionError):
            if self.server.script:
                self.server.script.popleft()(self)
            elif self.server.stall_on in _notes(request):
                self.stall()
            else:
                probability = 0.9 if set(_notes(request)) in self.server.conflicts else 0.1
                self.say(json.dumps({"reason": "they cannot both hold", "probability": probability}))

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
