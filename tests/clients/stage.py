"""Carries out the steps of scenarios.toml, as a user who has a home of their own and no daemon yet."""

import json
import os
import resource
import shlex
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from string import Template
from typing import Any

from harness import BIN, run
from relay import AUTHOR, Relay

UNSHARE = ["unshare", "--map-root-user", "--mount"]
OPTIONS = {
    "server": "",
    "author": AUTHOR,
    "tls": False,
    "timeout": 600,
    # Longer than a test may take, so that a needless retry fails it.
    "retry_for": 3600,
    "wait": False,
    "daemon_program": str(BIN / "forge-server"),
}


def wait_until(condition: Callable[[], object]) -> None:
    """The test's time limit ends a wait in vain."""
    while not condition():
        time.sleep(0.005)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Stage(ExitStack):
    """Each step in words is the method of that name. Leaving a `with` block ends every process."""

    def __init__(self, home: Path, driver: list[str | Path], scenario: dict[str, Any]) -> None:
        super().__init__()
        self._home = home
        self._driver = driver
        self._scenario = scenario
        self._socket = home / "run/forge/forge.sock"
        self._output = ""
        self._environment = {
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(home / "run"),
            "XDG_DATA_HOME": str(home / "data"),
            "RELAY": f"unix:{home}/relay",
            "PORT": str(_free_port()),
        }
        self._environment |= {name: self._expand(value) for name, value in scenario.get("environment", {}).items()}
        (home / "run").mkdir()
        self.callback(subprocess.run, [BIN / "forge-client", "daemon", "stop"], env=self._environment)

    def perform(self, step: str) -> None:
        mark, _, text = step.partition(" ")
        if mark == ">":
            for client in self._clients:
                print(text, file=client.stdin, flush=True)
        elif mark == "<":
            for client in self._clients:
                self._match(client.stdout.readline(), text)
        elif mark == "$":
            self._output = run("sh", "-ec", text, cwd=self._home, env=self._environment)
        elif mark == "=":
            self._match(self._output, text)
        else:
            words, _, argument = step.partition(": ")
            getattr(self, words.replace(" ", "_"))(*filter(None, [argument]))

    def the_daemon_starts(self, flags: str = "") -> None:
        self._daemon = self._spawn([BIN / "forge-server", *shlex.split(self._expand(flags))], stderr=subprocess.PIPE)
        assert any("event=started" in line for line in self._daemon.stderr)

    def a_certificate_is_made(self, name: str) -> None:
        """For 127.0.0.1, and its own authority, in NAME.pem and NAME.key."""
        request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
        files = f"-addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem"
        run("openssl", *request.split(), *files.split(), cwd=self._home)

    def the_daemon_is_killed(self) -> None:
        self._daemon.kill()
        self._daemon.wait()

    def the_daemon_is_stopped(self) -> None:
        self._daemon.terminate()
        assert self._daemon.wait() == 0

    def the_daemon_freezes(self) -> None:
        self._daemon.send_signal(signal.SIGSTOP)
        os.waitpid(self._daemon.pid, os.WUNTRACED)

    def the_daemon_thaws(self) -> None:
        self._daemon.send_signal(signal.SIGCONT)

    def the_disk_fills_up(self) -> None:
        self._file_limit = resource.prlimit(self._daemon.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(self._daemon.pid, resource.RLIMIT_FSIZE, (0, self._file_limit[1]))

    def the_disk_has_room_again(self) -> None:
        resource.prlimit(self._daemon.pid, resource.RLIMIT_FSIZE, self._file_limit)

    def the_session_holds(self, statements: str) -> None:
        listing = json.loads(run(BIN / "forge-client", "belief", "list", "--json", env=self._environment))
        assert [belief["statement"] for belief in listing["beliefs"]] == statements.split(", ")

    def the_relay_leads_to(self, path: str) -> None:
        self._relay.target = self._home / path

    def the_relay_will_lose_a_reply(self) -> None:
        self._relay.lose_reply = True

    def the_relay_will_break_after_bytes(self, count: str) -> None:
        self._relay.bytes_until_break = int(count)

    def the_relay_has_broken(self) -> None:
        wait_until(lambda: not self._relay.up)

    def the_relay_goes_down(self) -> None:
        self._relay.go_down()

    def the_relay_comes_up(self) -> None:
        self._relay.up = True

    def the_client_tries_in_vain(self) -> None:
        before = self._relay.turned_away
        wait_until(lambda: self._relay.turned_away >= before + 2)

    def the_client_sends_the_write_again(self) -> None:
        wait_until(lambda: self._relay.writes >= 2)

    def writes_sent(self, count: str) -> None:
        assert self._relay.writes == int(count)

    @cached_property
    def _relay(self) -> Relay:
        relay = self.enter_context(Relay(self._home / "relay", self._socket))
        self.callback(relay.shutdown)
        return relay

    @cached_property
    def _clients(self) -> list[subprocess.Popen[str]]:
        given = self._scenario.get("options", {})
        if given.get("server") == "$RELAY":
            assert self._relay
        command = [*self._driver, self._expand(json.dumps(OPTIONS | given))]
        for target, source in self._scenario.get("mounts", {}).items():
            command = [*UNSHARE, "sh", "-c", f'mount --bind {source} {target} && exec "$@"', "-", *command]
        command = ["env", *(f"--unset={name}" for name in self._scenario.get("dropped", [])), *command]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        clients = [self._spawn(command, **pipes) for _ in range(self._scenario.get("clients", 1))]
        assert all(client.stdout.readline() == "ready\n" for client in clients)
        return clients

    def _spawn(self, command: list[str | Path], **pipes: int) -> subprocess.Popen[str]:
        process = subprocess.Popen(command, cwd=self._home, env=self._environment, text=True, **pipes)
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def _expand(self, text: str) -> str:
        return Template(text).substitute(self._environment)

    def _match(self, text: str, pattern: str) -> None:
        assert fnmatchcase(text.strip(), self._expand(pattern)), f"got: {text}"
