"""Finds and starts the user's own daemon, by the same rules and under the same lock as forge-client."""

import fcntl
import os
import shutil
import socket
import stat
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from forge_beliefs._errors import AccessDeniedError, UnavailableError

_PROGRAM = "forge-server"
_SOCKET = "forge.sock"
_RUNTIME_LINK = ".local/state/forge/runtime"
_PATIENCE_SECONDS = 60
# A daemon whose socket is gone, as after a logout, takes this long at most to notice and let go of the data folder.
_HAND_OVER_SECONDS = 15
_HAND_OVER_PAUSE = 0.25
_IN_USE = "is in use by another forge-server"


def address() -> str:
    return f"unix:{_runtime_folder() / _SOCKET}"


def ensure_running(program: str | os.PathLike[str] | None) -> None:
    """Returns once the daemon accepts connections. However many callers race, one daemon starts, and outlives them."""
    folder = _runtime_folder()
    if _listening(folder):
        return
    with _open(folder / "start.lock") as lock:
        if not _await(lambda: _try_lock(lock)):
            raise UnavailableError(f"another client is stuck starting the daemon; it holds {lock.name}")
        if _listening(folder):
            return
        program = program or shutil.which(_PROGRAM, path=Path(sys.executable).parent) or _PROGRAM
        give_up_at = time.monotonic() + _HAND_OVER_SECONDS
        while failure := _start(program, folder):
            if _IN_USE not in failure:
                raise UnavailableError(failure)
            if time.monotonic() > give_up_at:
                raise UnavailableError(f"{failure} (`forge-client daemon stop` stops a private daemon)")
            time.sleep(_HAND_OVER_PAUSE)


def _start(program: str | os.PathLike[str], folder: Path) -> str | None:
    """Returns what the daemon said, if it did not start."""
    log = folder / "forge.log"
    with _open(log) as output:
        offset = output.tell()
        daemon = _spawn(program, output)
    _await(lambda: daemon.poll() is not None or _listening(folder))
    threading.Thread(target=daemon.wait, name="forge-server reaper", daemon=True).start()
    if _listening(folder):
        return None
    last_line = log.read_bytes()[offset:].decode(errors="replace").rstrip().rpartition("\n")[2]
    return f"the daemon did not start; {log} ends with: {last_line}"


def _choose_runtime_folder() -> Path:
    base = Path(os.environ.get("XDG_RUNTIME_DIR", ""))
    if base.is_absolute():
        return base / "forge"
    # MCP hosts and cron drop the variable. The value that the daemon last had, or else the usual one, leads to it.
    bases = [Path(f"/run/user/{os.geteuid()}")]
    with suppress(KeyError, OSError):
        bases.insert(0, Path(os.environ["HOME"], _RUNTIME_LINK).readlink())
    for base in bases:
        with suppress(OSError):
            if base.is_dir() and base.stat().st_uid == os.geteuid():
                return base / "forge"
    return Path(f"/tmp/forge-{os.geteuid()}")


def _runtime_folder() -> Path:
    folder = _choose_runtime_folder()
    remedy = "set XDG_RUNTIME_DIR to a folder of your own"
    try:
        with suppress(FileExistsError):
            folder.mkdir(mode=0o700)
        info = folder.lstat()
    except OSError as error:
        raise UnavailableError(f"cannot create {folder} ({error.strerror}); {remedy}") from None
    if not stat.S_ISDIR(info.st_mode) or info.st_uid != os.geteuid() or info.st_mode & 0o077:
        raise AccessDeniedError(f"{folder} is not a private folder of yours (mode 0700); remove it, or {remedy}")
    return folder


def _listening(folder: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(folder / _SOCKET)) == 0


def _open(path: Path) -> IO[bytes]:
    try:
        return open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600))
    except OSError as error:
        raise UnavailableError(f"cannot open {path} ({error.strerror})") from None


def _try_lock(file: IO[bytes]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _await(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.005)
    return True


def _spawn(program: str | os.PathLike[str], output: IO[bytes]) -> subprocess.Popen[bytes]:
    """The daemon keeps nothing of ours: no terminal, no working folder, and no pipe whose end someone might await."""
    found = shutil.which(program)
    if found is None:
        raise UnavailableError(
            f"no daemon is running, and {program} was not found; put it on PATH, or give the address of a daemon"
        )
    try:
        return subprocess.Popen(
            [Path(found).absolute()],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd="/",
            start_new_session=True,
        )
    except OSError as error:
        raise UnavailableError(f"no daemon is running, and {program} cannot be started ({error.strerror})") from None
