"""Runs every scenario against every client library."""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest
from harness import BIN, ROOT
from stage import UNSHARE, Stage

HERE = Path(__file__).parent
SCENARIOS = tomllib.loads((HERE / "scenarios.toml").read_text())
DRIVERS: dict[str, list[str | Path]] = {
    "c++": [BIN.parent / "tests/bin/scenario-driver"],
    "python": [sys.executable, "-u", HERE / "driver.py"],
    "typescript": ["node", ROOT / "build/typescript/tests/typescript/driver.mjs"],
}


@pytest.mark.parametrize("language", DRIVERS)
@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(name: str, language: str) -> None:
    scenario = SCENARIOS[name]
    if scenario.get("needs_root") and os.geteuid() != 0:
        pytest.skip("it needs root")
    if "mounts" in scenario and subprocess.run([*UNSHARE, "true"], capture_output=True).returncode != 0:
        pytest.skip("user namespaces are not allowed here")
    # Not under TMPDIR, which may be too long for the path of a socket.
    with (
        tempfile.TemporaryDirectory(prefix="forge-test.", dir="/tmp") as home,
        Stage(Path(home), DRIVERS[language], scenario) as stage,
    ):
        for step in scenario["steps"].splitlines():
            print(step)
            stage.perform(step)
