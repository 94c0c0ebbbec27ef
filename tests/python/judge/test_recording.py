"""The recorded answers behind the judge's accuracy figures, and the tools that record and replay them."""

import json
import subprocess
import sys

import pytest
from forge.judge import prompt
from harness import ROOT, run

TOOLS = ROOT / "tests/accuracy"
sys.path.append(str(TOOLS))
from judge_prompts import load, read_cases  # noqa: E402
from judge_replay import StaleRecordingError, replay  # noqa: E402

GUESS, SEEN = "Replays are harmless", "A replay billed the card"


@pytest.mark.parametrize("name", ["terse-b", "fresh-c"])
def test_the_recording_answers_the_prompts_of_today(daemon, client, name):
    cases = read_cases(ROOT / f"tests/corpus/{name}.jsonl")
    for case in cases:
        load(client, case)
    model = replay(name, daemon.address)
    reporters = {found.report.model for case in cases for found in client.session(case["case"]).contradictions()}
    assert f"{model} (replayed)" in reporters


def test_a_change_of_wording_makes_it_stale(daemon, client, monkeypatch):
    load(client, read_cases(ROOT / "tests/corpus/terse-b.jsonl")[0])
    monkeypatch.setattr(prompt, "_INSTRUCTIONS", f"Please. {prompt._INSTRUCTIONS}")
    with pytest.raises(StaleRecordingError, match="has no answer"):
        replay("terse-b", daemon.address)


@pytest.fixture
def play(daemon, scratch, monkeypatch):
    """Records the answers for one case, and gives the function that replays them."""
    beliefs = [
        {"id": "b1", "kind": "assumption", "statement": GUESS},
        {"id": "b2", "kind": "observation", "statement": SEEN},
    ]
    (scratch / "cases").write_text(json.dumps({"case": "billing", "beliefs": beliefs}))
    record = [sys.executable, TOOLS / "judge_record.py"]
    run(*record, "dump", scratch / "cases", scratch / "blind", "--batch", "1")
    for number, conflicts in ((1, []), (2, [{"ids": ["b1", "b2"], "reason": "twice"}])):
        (scratch / f"blind/answers/billing.0{number}.txt").write_text(json.dumps({"conflicts": conflicts}))
    run(*record, "keep", scratch / "blind", "sample", "--model", "Oracle", "--recorded", scratch)
    monkeypatch.setenv("FORGE_SERVER", daemon.address)
    command = [sys.executable, TOOLS / "judge_replay.py", "sample", "--recorded", scratch]
    return lambda: subprocess.run(command, capture_output=True, text=True)


def test_a_replay_says_what_it_is_and_reaches_the_daemon(session, play):
    session.assume(GUESS)
    session.observe(SEEN)
    assert "recorded answers of Oracle" in play().stdout
    assert session.contradiction("c1").report.model == "Oracle (replayed)"


@pytest.mark.parametrize(("seen", "complaint"), [([f"{SEEN} again"], "has no answer"), ([], "such as billing.02")])
def test_other_prompts_or_fewer_fail_loudly(session, play, seen, complaint):
    session.assume(GUESS)
    for statement in seen:
        session.observe(statement)
    done = play()
    assert (done.returncode, done.stderr.startswith("STALE RECORDING"), complaint in done.stderr) == (1, True, True)
