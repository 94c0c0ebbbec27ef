"""What only the user's own folder can tell: its session, and whether its files have changed since a run.

forge-client is asked, so that every client gives the same answer.
"""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from forge_beliefs import v1
from forge_beliefs._errors import ForgeError, InvalidArgumentError, UnavailableError

_SESSION_FILE = ".forge-session"
_MOST_TREES = 4


def client_program() -> str:
    found = shutil.which("forge-client", path=Path(sys.executable).parent) or shutil.which("forge-client")
    if found is None:
        raise UnavailableError("this needs forge-client, which was not found beside Python or on PATH")
    return str(Path(found).absolute())


def session() -> str:
    """The session that the project's .forge-session names, or else "default"."""
    with suppress(OSError):
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / _SESSION_FILE).is_file():
                return str(_where(".")["session"])
            if (folder / ".git").is_dir():
                break
    return "default"


def turns_on_trees(request: Any, reply: Any) -> bool:
    """Whether `look` has anything to do."""
    if isinstance(reply, v1.GetSessionStatusResponse):
        return bool(reply.wanted_work_trees) and not request.work_trees
    return hasattr(reply, "outcome") and bool(reply.outcome.tree_checks)


def look(request: Any, reply: Any) -> v1.GetSessionStatusRequest | None:
    """Turns an outcome's checks into advice. For a status, returns the request with which to ask again, if any."""
    fingerprint = cache(_fingerprint)
    if isinstance(reply, v1.GetSessionStatusResponse):
        roots = filter(fingerprint, reply.wanted_work_trees[:_MOST_TREES])
        again = v1.GetSessionStatusRequest(
            work_trees=[v1.WorkTree(root=root, fingerprint=fingerprint(root)) for root in roots]
        )
        again.MergeFrom(request)
        return again if again.work_trees else None
    checks = reply.outcome.tree_checks
    visible = list(dict.fromkeys(check.root for check in checks))[:_MOST_TREES]
    for check in checks:
        now = fingerprint(check.root) if check.root in visible else ""
        if now not in check.fingerprints if now else check.change_recorded:
            reply.outcome.advice.append(check.warning)
    reply.outcome.ClearField("tree_checks")
    return None


def _fingerprint(root: str) -> str:
    """Empty if the tree cannot be seen from here."""
    try:
        return str(_where(root, "--fingerprint")["work_tree"]["fingerprint"])
    except (ForgeError, OSError, ValueError):
        return ""


def _where(folder: str, *flags: str) -> Any:
    command = [client_program(), "where", "--json", *flags]
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode != 0:
        raise InvalidArgumentError(json.loads(done.stderr)["error"])
    return json.loads(done.stdout)
