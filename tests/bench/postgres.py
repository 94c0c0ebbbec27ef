"""A throw-away PostgreSQL server on loopback, from Debian's package, with its default settings."""

import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

NOBODY = 65534


def _command(program: str, *arguments: str) -> list[str]:
    """PostgreSQL refuses to run as root."""
    user = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"] if os.geteuid() == 0 else []
    programs = max(Path("/usr/lib/postgresql").glob("*/bin/postgres")).parent
    return ["setpriv", "--pdeathsig=QUIT", *user, str(programs / program), *arguments]


class Postgres(ExitStack):
    """Leaving a `with` block ends it."""

    def __init__(self) -> None:
        super().__init__()
        data = self.enter_context(tempfile.TemporaryDirectory(prefix="forge-postgres-"))
        if os.geteuid() == 0:
            os.chown(data, NOBODY, NOBODY)
        initdb = _command("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", "--username=forge", data)
        subprocess.run(initdb, cwd=data, check=True, capture_output=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"postgresql://forge@127.0.0.1:{port}/postgres"
        server = _command("postgres", "-D", data, "-h", "127.0.0.1", "-p", str(port), "-k", "")
        self._process = self.enter_context(subprocess.Popen(server, cwd=data, stderr=subprocess.DEVNULL))
        self.callback(self._process.send_signal, signal.SIGQUIT)
        while subprocess.run(_command("pg_isready", "--quiet", "--dbname", self.url), cwd="/", check=False).returncode:
            if self._process.poll() is not None:
                raise OSError("PostgreSQL did not start")
            time.sleep(0.02)

    def number(self, query: str) -> float:
        psql = _command("psql", "--no-psqlrc", "--no-align", "--tuples-only", "-c", query, self.url)
        return float(subprocess.run(psql, cwd="/", check=True, capture_output=True).stdout)

    def processes(self) -> list[int]:
        pid = self._process.pid
        return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]
