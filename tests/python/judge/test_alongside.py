"""forge-mcp --judge."""

import subprocess

import pytest
from harness import SCRIPTS


@pytest.fixture
def agent(daemon, chat, scratch, monkeypatch):
    """Starts forge-mcp with a judge, whose model has the given name."""
    monkeypatch.setenv("XDG_STATE_HOME", str(scratch))
    started = []

    def start(model, judge=None):
        judge = judge or f"--endpoint {chat.url} --model {model} --gather 0"
        command = [SCRIPTS / "forge-mcp", "--server", daemon.address, "--session", "test", "--author", model]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(subprocess.Popen([*command, "--judge", judge], text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def watching(process):
    assert "watching test" in process.stderr.readline()
    return process


def next_finding(events):
    return next(event for event in events if event.contradiction_id)


def test_it_judges_in_its_own_name_and_leaves_the_protocol_s_stream_alone(session, disagree, agent):
    process = watching(agent("ada", """echo '{"conflicts": [{"ids": ["b1", "b2"], "reason": "twice"}]}'"""))
    disagree(session)
    assert "test c1" in process.stderr.readline()
    assert session.contradiction("c1").report.author == "forge-judge"
    assert (process.communicate(), process.returncode) == (("", ""), 0)


def test_two_agents_judge_each_belief_once_and_either_takes_over(session, chat, disagree, agent):
    agents = {model: watching(agent(model)) for model in ("one", "two")}
    events = session.watch()
    chat.conflicts += [(f"Queue q{number} is drained", f"Jobs wait in q{number}") for number in range(5)]
    for guess, seen in chat.conflicts[1:]:
        session.assume(guess)
        session.observe(seen)
        next_finding(events)

    chat.script.append(lambda request: request.stall())
    disagree(session)
    chat.stalled.wait()
    busy = agents.pop(chat.requests[-1]["model"])
    busy.kill()
    busy.stderr.read()  # It ends when the judge has gone too.
    assert session.contradiction(next_finding(events).contradiction_id).report.model in agents
    new = [line.split()[1] for log in chat.logs for line in log if line.startswith("NEW ")]
    assert new == [f"b{number}" for number in (*range(1, 13), 11, 12)]


@pytest.mark.parametrize(("judge", "complaint"), [("--batch 0", "--batch"), ("--model 'x", "closing quotation")])
def test_wrong_flags_stop_it_at_the_start(agent, judge, complaint):
    process = agent("ada", judge)
    assert complaint in process.communicate()[1].splitlines()[-1]
    assert process.returncode == 2
