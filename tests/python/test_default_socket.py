"""Every client finds the same private daemon, whatever its environment lacks.

The clients run in namespaces, as a user who does not exist and with a /run of their own.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, run

USER = 2_000_000_000 + os.getpid()
FALLBACK = Path(f"/tmp/forge-{USER}")
# Whatever is started in there ends with the command.
ISOLATED = ["unshare", "--map-root-user", "--mount", "--pid", "--fork", "--kill-child"]
CLIENTS = {
    "cli": "forge-client belief add cli --kind action",
    "python": """python -c 'import forge; forge.connect().did("python")'""",
    "node": """node --input-type=module -e 'import { connect } from "forge-beliefs"
               const session = connect(); await session.did("node"); session.close()'""",
}


@pytest.fixture(autouse=True)
def _namespaces(scratch, monkeypatch):
    monkeypatch.setenv("HOME", str(scratch))
    if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode != 0:
        pytest.skip("user namespaces are not allowed here")
    yield
    shutil.rmtree(FALLBACK, ignore_errors=True)


def type_as_the_user(scratch, script):
    (scratch / "run").mkdir(exist_ok=True)
    enter = f'mount --bind "$0" /run && exec unshare --map-user={USER} sh -ec "$1"'
    return run(*ISOLATED, "sh", "-c", enter, scratch / "run", script, cwd=ROOT / "build/typescript")


@pytest.mark.parametrize(
    ("variable", "logged_in", "folder"),
    [
        ("export XDG_RUNTIME_DIR=/run", True, "/run/forge"),
        ("unset XDG_RUNTIME_DIR", True, f"/run/user/{USER}/forge"),
        ("export XDG_RUNTIME_DIR=", True, f"/run/user/{USER}/forge"),
        ("export XDG_RUNTIME_DIR=relative", True, f"/run/user/{USER}/forge"),
        ("unset XDG_RUNTIME_DIR", False, FALLBACK),
    ],
    ids=["set", "dropped", "empty", "relative", "no login"],
)
def test_all_clients_write_to_one_daemon(scratch, variable, logged_in, folder):
    if logged_in:
        (scratch / f"run/user/{USER}").mkdir(parents=True)
    steps = [variable, *(f"{command} >/dev/null" for command in CLIENTS.values())]
    listing = type_as_the_user(
        scratch, "\n".join([*steps, f"forge-client --server unix:{folder}/forge.sock belief list"])
    )
    assert [name for name in CLIENTS if name in listing] == list(CLIENTS)


@pytest.mark.parametrize("name", CLIENTS)
def test_no_client_makes_up_a_runtime_folder(scratch, name):
    said = type_as_the_user(scratch, f"! XDG_RUNTIME_DIR=/run/missing {CLIENTS[name]} 2>&1")
    assert "cannot create /run/missing/forge" in said
