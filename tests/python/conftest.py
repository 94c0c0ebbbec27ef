import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import BIN, SCRIPTS, Daemon, run

import forge


@pytest.fixture(scope="session")
def anyio_backend() -> str:
    return "asyncio"


@pytest.fixture(autouse=True)
def scratch(monkeypatch: pytest.MonkeyPatch) -> Iterator[Path]:
    """A folder whose path is short enough for sockets. The defaults point into it, away from the user's own daemon."""
    with tempfile.TemporaryDirectory(prefix="forge-test.", dir="/tmp") as folder:
        for name in [name for name in os.environ if name.startswith("FORGE_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        monkeypatch.setenv("XDG_DATA_HOME", folder)
        monkeypatch.setenv("PATH", f"{SCRIPTS}{os.pathsep}{BIN}", prepend=os.pathsep)
        yield Path(folder)


@pytest.fixture
def daemon(scratch: Path) -> Iterator[Daemon]:
    with Daemon(scratch) as running:
        yield running


@pytest.fixture
def client(daemon: Daemon) -> Iterator[forge.Client]:
    with forge.Client(server=daemon.address, author="ada") as connected:
        yield connected


@pytest.fixture
def session(client: forge.Client) -> forge.Session:
    return client.session("test")


@pytest.fixture
def private_daemon(scratch: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    """For a test that has a client start the daemon: stops it afterwards."""
    monkeypatch.setenv("HOME", str(scratch))
    yield
    run("forge-client", "daemon", "stop")
