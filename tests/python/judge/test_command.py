"""--command, with lines of shell and with stand-ins for the assistants' programs."""

import json
import os
import subprocess
import sys

import pytest

ANSWER = """echo '{"conflicts": [{"ids": ["b1", "b2"], "reason": "billed twice"}]}'"""


@pytest.fixture
def ask(session, disagree, start_judge):
    disagree(session)

    def once(command, *flags):
        process = start_judge("--all-sessions", "--once", "--command", command, *flags)
        return (*process.communicate(), process.returncode)

    return once


@pytest.fixture
def fifo(scratch):
    """Reading it ends when every process that has opened it to write is gone."""
    os.mkfifo(scratch / "fifo")
    return scratch / "fifo"


def test_a_command_gets_the_prompt_that_an_endpoint_gets(session, chat, ask, once, scratch):
    printed, _, status = ask(f"/bin/cat >{scratch}/prompt; KEY=secret {ANSWER}")
    assert (printed, status) == ("test c1 high (b1, b2): billed twice\n", 0)
    assert session.contradiction("c1").report.model == "cat"
    once()
    assert chat.prompts == [(scratch / "prompt").read_text()]


FAULTS = {
    "hangs": ("sleep 1000", "no answer within 1 s"),
    "fails": ("echo 'Please log in' >&2; exit 3", "exited with 3: Please log in"),
    "fails after answering": (f"{ANSWER}; exit 1", "exited with 1"),
    "dies": ("kill -9 $$", "died of signal 9"),
    "is missing": ("no-such-program", "not found"),
    "is silent": ("true", "it is empty"),
    "prints rubbish": (r"printf 'Hm\033[2J\377'", "not the JSON that was asked for: Hm [2J"),
    "echoes": ("cat", "not the JSON"),
    "floods": ("yes", "more than 1 MiB"),
}


@pytest.mark.parametrize(("script", "complaint"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_command_is_explained_and_loses_no_turn(ask, scratch, script, complaint):
    (scratch / "model").write_text(script)
    _, complaints, status = ask(f". {scratch}/model", "--command-timeout", "1" if "sleep" in script else "60")
    assert (status, complaint in complaints.splitlines()[-1]) == (1, True), complaints
    (scratch / "model").write_text(ANSWER)
    assert "c1" in ask(f". {scratch}/model")[0]


def test_a_child_that_a_command_leaves_behind_is_not_waited_for(ask):
    assert "c1" in ask(f"sleep 1000 & {ANSWER}")[0]


def test_a_command_and_its_children_end_with_the_judge(session, disagree, start_judge, fifo):
    disagree(session)
    process = start_judge("--session", "test", "--command", f"sleep 1000 >{fifo} & wait")
    with fifo.open() as held:
        process.terminate()
        assert held.read() == ""


STAND_IN = """#!{python}
import json, os, pathlib, subprocess, sys
files = {{str(file): file.read_text() for file in pathlib.Path().rglob("*") if file.is_file()}}
seen = dict(line=" ".join(each or "''" for each in sys.argv), folder=os.getcwd(), files=files, prompt=sys.stdin.read())
pathlib.Path(__file__ + ".json").write_text(json.dumps(seen | dict(trust=os.getenv("GEMINI_CLI_TRUST_WORKSPACE"))))
subprocess.run({answer!r}, shell=True)
"""


@pytest.mark.parametrize(
    ("preset", "program", "locks"),
    [
        ("claude-code", "claude", ["--tools ''", "--safe-mode", "--strict-mcp-config"]),
        ("codex", "codex", ["--disable shell_tool", "--disable hooks", "--ignore-user-config", "--sandbox read-only"]),
        ("gemini", "gemini", ["--extensions none", "--allowed-mcp-server-names none"]),
    ],
)
def test_a_preset_runs_its_assistant_locked_down(session, ask, scratch, monkeypatch, preset, program, locks):
    monkeypatch.setenv("PATH", str(scratch))
    assert f"needs the program {program}" in ask(preset)[1]
    (scratch / program).write_text(STAND_IN.format(python=sys.executable, answer=ANSWER))
    (scratch / program).chmod(0o755)
    assert "c1" in ask(preset, "--model", "big")[0]
    assert session.contradiction("c1").report.model == f"{preset}/big"
    seen = json.loads((scratch / f"{program}.json").read_text())
    assert all(flag in seen["line"] for flag in [*locks, "--model big"])
    assert "billed the card" in seen["prompt"]
    assert "forge-judge." in seen["folder"]
    if preset == "gemini":
        assert (json.loads(seen["files"][".gemini/settings.json"])["hooksConfig"], seen["trust"]) == (
            {"enabled": False},
            "true",
        )


def test_a_command_needs_none_of_the_extra(daemon, session, disagree, scratch):
    disagree(session)
    absent = dict.fromkeys(["httpx", "huggingface_hub", "numpy", "onnxruntime", "platformdirs", "tokenizers"])
    code = f"import sys; sys.modules.update({absent}); import forge.judge.__main__"
    flags = ["--server", daemon.address, "--state-dir", scratch, "--all-sessions", "--once", "--command", ANSWER]
    assert "c1" in subprocess.check_output([sys.executable, "-c", code, *flags], text=True)
