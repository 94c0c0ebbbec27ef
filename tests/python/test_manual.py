"""Types the manual's worked examples into a shell, and compares what they print with what the pages show.

A worked example is an `sh` block with a `text` block straight after it. Other `sh` blocks are not run here. In the
`text` block, a line of `...` stands for any number of lines, and `…` for any part of one line.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BIN, ROOT

BLOCK = r"((?:(?!```).*\n)*)```\n"
EXAMPLE = re.compile(rf"^```sh\n{BLOCK}\n```text\n{BLOCK}", re.MULTILINE)
END_OF_EXAMPLE = "\x1e"
TUTORIAL = ROOT / "docs/tutorial.md"
PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if EXAMPLE.search(page.read_text())]


def matches(shown: str, printed: str) -> bool:
    lines = (
        r"(?:.*\n)*?" if line.strip() == "..." else ".*".join(map(re.escape, line.split("…"))) + "\n"
        for line in shown.splitlines()
    )
    return re.fullmatch("".join(lines), printed) is not None


def type_in(commands: list[str], home: Path) -> list[str]:
    """Runs them in one shell, which stops at the first failure, and returns what each printed."""
    script = "".join(f"{command}printf '{END_OF_EXAMPLE}'\n" for command in commands)
    folders = {"HOME": str(home), "XDG_DATA_HOME": str(home / "data"), "XDG_STATE_HOME": str(home / "state")}
    done = subprocess.run(
        ["bash", "-e", "-c", script],
        cwd=home,
        env=os.environ | folders,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    *outputs, rest = done.stdout.split(END_OF_EXAMPLE)
    assert done.returncode == 0, f"{commands[len(outputs)]}exited with {done.returncode}:\n{rest}"
    return outputs


def check(page: Path, home: Path) -> None:
    examples = EXAMPLE.findall(page.read_text())
    outputs = type_in([command for command, _ in examples], home)
    for (command, shown), printed in zip(examples, outputs, strict=True):
        assert matches(shown, printed), f"{command}\nprinted:\n{printed}\nbut {page.name} shows:\n{shown}"


@pytest.mark.usefixtures("private_daemon")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_shows_what_its_examples_print(page, scratch):
    check(page, scratch)


def test_every_block_of_the_tutorial_is_checked():
    text = TUTORIAL.read_text()
    assert TUTORIAL in PAGES
    assert "```" not in EXAMPLE.sub("", text)


@pytest.mark.usefixtures("private_daemon")
def test_the_tutorial_needs_only_python_and_forge_and_can_be_repeated(scratch, monkeypatch):
    programs = scratch / "bin"
    programs.mkdir()
    (programs / "python3").symlink_to(Path(sys.executable).resolve())
    for name in ("bash", "cat", "mkdir", "tail"):
        (programs / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{BIN}")
    for _ in range(2):
        check(TUTORIAL, scratch)


@pytest.mark.parametrize(
    ("shown", "printed", "expected"),
    [
        ("a\n...\nd\n", "a\nb\nc\nd\n", True),
        ("at … UTC\n", "at 10:42 UTC\n", True),
        ("a\n", "a\nb\n", False),
        ("...\nb\n", "ab\n", False),
        ("a…c\n", "a\nc\n", False),
        ("0.95\n", "0,95\n", False),
    ],
)
def test_output_may_differ_only_where_a_page_leaves_it_out(shown, printed, expected):
    assert matches(shown, printed) == expected
