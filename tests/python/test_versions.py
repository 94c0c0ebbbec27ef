"""The version is written in three build files, which must agree."""

import json
import re

import pytest
from harness import ROOT, run

VERSION = re.search(r"project\(forge VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]


@pytest.mark.parametrize("program", ["forge-server", "forge-client", "forge-story", "forge-mcp", "forge-judge"])
def test_a_program_prints_the_version(program):
    assert run(program, "--version") == f"{program} {VERSION}\n"


def test_the_npm_package_has_the_version():
    assert json.loads((ROOT / "client/typescript/package.json").read_text())["version"] == VERSION
