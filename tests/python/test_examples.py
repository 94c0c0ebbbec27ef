"""Runs the code in the docs, and the packages as a user would install them."""

import json
import re
import sys

import pytest
from forge.mcp.server import Server
from harness import EXAMPLES, ROOT, run
from mcp import Client

from forge import aio, name_of

TYPESCRIPT = ROOT / "build/typescript"


@pytest.fixture(autouse=True)
def _use_the_test_daemon(daemon, monkeypatch):
    monkeypatch.setenv("FORGE_SERVER", daemon.address)
    monkeypatch.setenv("FORGE_SESSION", "weights")


def assert_the_story_was_told(client):
    [alarm] = client.session("weights").contradictions(include_closed=True)
    assert (name_of(alarm, "severity"), name_of(alarm, "status")) == ("critical", "resolved")
    assert [name_of(each, "state") for each in alarm.beliefs] == ["retracted", "collapsed", "live"]


def code_blocks(page, language):
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)
    return [code for tag, code in blocks if tag == language]


def test_the_python_page_runs_as_one_program_and_again():
    for _ in range(2):
        output = run(sys.executable, "-c", "\n".join(code_blocks("python.md", "python")))
        for expected in (*code_blocks("python.md", ""), "critical", "retracted b7", "dead end"):
            assert expected in output
    assert "Solved before in uploads-" in output


def test_the_typescript_page_runs_and_again():
    [code], [ending] = code_blocks("typescript.md", "ts"), code_blocks("typescript.md", "")
    for _ in range(2):
        output = run("node", "--input-type=module", "--eval", code, cwd=TYPESCRIPT)
        assert output.rstrip().endswith(ending.rstrip())


@pytest.mark.anyio
async def test_the_mcp_page_shows_real_replies():
    question, briefing, alarm = (block.rstrip() for block in code_blocks("mcp.md", ""))
    [calls] = code_blocks("mcp.md", "jsonl")
    async with aio.connect("uploads") as session, Client(Server(session)) as mcp:
        replies = [(await mcp.call_tool(*json.loads(call))).content[0].text for call in calls.splitlines()]
    assert replies[4].endswith(question)
    assert replies[-1].endswith(briefing)

    async with aio.connect() as session, Client(Server(session)) as mcp:
        reply = await mcp.call_tool("record", json.loads(code_blocks("mcp.md", "json")[-1]))
    assert reply.content[0].text.startswith(alarm)


@pytest.mark.parametrize("framework", ["langgraph", "openai_agents"])
def test_an_agent_is_told_to_halt(client, framework):
    output = run(sys.executable, EXAMPLES / f"agents/with_{framework}.py")
    assert "HALT" in output
    assert "Check that normalize really ran" in output
    assert_the_story_was_told(client)


def test_one_process_overturns_anothers_assumption_and_that_one_hears(client):
    output = run(EXAMPLES / "three-agents/run.sh")
    assert "measurer opens c1" in output
    assert "theorist hears: measurer opened c1" in output
    assert "theorist hears: reviewer retracted shape" in output
    assert "theorist's theory is collapsed" in output
    assert "total.py ends with: 46" in output
    assert not list(client.session("weights").contradictions())


def test_the_npm_tarball_tells_the_story(client, scratch):
    run("npm", "install", "--prefer-offline", "--prefix", scratch, *TYPESCRIPT.glob("*.tgz"))
    (scratch / "story.mjs").write_bytes((TYPESCRIPT / "docs/examples/story.mjs").read_bytes())
    assert "SEVERITY_CRITICAL c1" in run("node", "story.mjs", cwd=scratch)
    assert_the_story_was_told(client)


def built_wheel(scratch):
    """By way of a source distribution, from a copy, since a build rewrites the stubs that these tests are using."""
    run(sys.executable, "-m", "build", "--outdir", scratch, repository_copy(scratch) / "client/python")
    return next(scratch.glob("*.whl"))


def git_url(scratch):
    copy = repository_copy(scratch)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for step in ("init", "add .", "commit -m test"):
        run(*git, *step.split())
    assert "_pb2" not in run(*git, "ls-files")
    return f"git+file://{copy}#subdirectory=client/python"


def repository_copy(scratch):
    (scratch / "copy").mkdir()
    run("cp", "-r", "--parents", "proto", "client/python", scratch / "copy", cwd=ROOT)
    return scratch / "copy"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_a_clean_environment_installs_the_package_and_tells_the_story(client, scratch, source):
    python = scratch / "venv/bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", scratch / "venv")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", source(scratch))
    output = run(python, "-I", EXAMPLES / "story.py", cwd=scratch)
    assert output.startswith("HALT")
    assert "Collapsed: b2 b3" in output
    assert_the_story_was_told(client)
