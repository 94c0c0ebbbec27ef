"""The real daemon and programs, for tests."""

import os
import resource
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = (ROOT / os.environ.get("FORGE_BIN_DIR", "build/bin")).resolve()
SCRIPTS = Path(sys.executable).parent
EXAMPLES = ROOT / "docs/examples"


def run(*command: str | Path, **options) -> str:
    """Returns what a program prints. If it fails, so does the test, with all its output."""
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command} exited with {done.returncode}:\n{done.stdout}\n{done.stderr}"
    return done.stdout


class Daemon:
    """forge-server on a scratch folder. It keeps its address and data across restarts."""

    def __init__(self, folder: Path, *flags: str | Path, tcp: bool = False) -> None:
        self.folder = folder
        self._family, self._place = socket.AF_UNIX, str(folder / "socket")
        self.address = f"unix:{self._place}"
        if tcp:
            with socket.create_server(("127.0.0.1", 0)) as free:
                self._family, self._place = socket.AF_INET, free.getsockname()
            self.address = f"127.0.0.1:{self._place[1]}"
        self.command = [BIN / "forge-server", "--data-dir", folder / "data", "--listen", self.address, *flags]

    def __enter__(self) -> "Daemon":
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()

    def start(self) -> None:
        log = self.folder / "log"
        with log.open("a") as output:
            self._process = subprocess.Popen(self.command, stdout=output, stderr=output)
        while not self._accepts():
            assert self._process.poll() is None, log.read_text()
            time.sleep(0.01)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def restart(self) -> None:
        self.kill()
        self.start()

    def restore(self, backup: str) -> None:
        """Restarts on the data of the backup with this name."""
        self.kill()
        old = (self.folder / "data").rename(self.folder / "old")
        run(BIN / "forge-server", "restore", old / "backups" / backup, "--data-dir", self.folder / "data")
        self.start()

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Meanwhile it accepts calls, and answers none."""
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    @contextmanager
    def disk_full(self) -> Iterator[None]:
        """Meanwhile none of its files can grow."""
        usual = resource.prlimit(self._process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(self._process.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        try:
            yield
        finally:
            resource.prlimit(self._process.pid, resource.RLIMIT_FSIZE, usual)

    def _accepts(self) -> bool:
        with socket.socket(self._family) as probe:
            return probe.connect_ex(self._place) == 0
