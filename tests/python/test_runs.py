"""Runs, a project's session and the set-up, from Python and through the real forge-mcp."""

import json
import subprocess
import sys

import pytest
from harness import SCRIPTS, run
from mcp import Client, StdioServerParameters
from mcp_harness import Agent

import forge

CHECK = ["sh", "-c", "grep -q good code && echo 3 passed in 0.01s"]


@pytest.fixture(autouse=True)
def project(scratch, monkeypatch):
    folder = scratch / "app"
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    (folder / "code").write_text("bad")
    monkeypatch.chdir(folder)
    return folder


def test_a_run_settles_an_expectation_and_goes_stale(session, project, capfd):
    assert session.run(CHECK).exit_status == 1
    fix = session.did("Mended the code")
    hope = session.expect("The check is green", after=fix)
    (project / "code").write_text("good")
    proof = session.run(CHECK, tests=hope, id="proof")
    assert capfd.readouterr() == ("3 passed in 0.01s\n", "")
    assert (proof.id, proof.run.tests.passed, proof.error) == ("proof", 3, None)
    assert "worked" in repr(proof)
    assert not session.infer("It is fixed", because=proof).outcome.advice

    (project / "code").write_text("good, and more")
    ready = session.infer("Ready to commit", because=proof)
    assert "which is stale" in repr(ready)
    assert not ready.outcome.tree_checks
    assert "Stale evidence" in session.status().briefing


@pytest.mark.anyio
async def test_asyncio_runs_too(daemon, project):
    async with forge.aio.connect("test", server=daemon.address) as session:
        ran = await session.run(["sh", "-c", "echo $WORD"], env={"WORD": "secret"}, keep_output=False, cwd=project)
        assert (ran.run.output, ran.run.output_bytes) == ("", len("secret\n"))


def test_the_result_comes_back_whatever_becomes_of_its_record(session):
    mistyped = session.run(["true"], tests="typo")
    assert mistyped.id == "b1"
    assert isinstance(mistyped.error, forge.NotFoundError)

    lost = forge.connect(server="unix:/absent").run(["sh", "-c", "exit 4"])
    assert (lost.exit_status, lost.recorded) == (4, None)
    assert isinstance(lost.error, forge.UnavailableError)
    with pytest.raises(forge.ArgumentTypeError):
        session.run("pytest -q")


@pytest.mark.anyio
async def test_the_server_that_setup_names_follows_the_branch(daemon, project, monkeypatch):
    monkeypatch.setenv("FORGE_SERVER", daemon.address)
    run("forge-client", "setup", "claude-code")
    run("forge-client", "doctor")
    assert forge.connect().name.endswith("/main")
    entry = json.loads((project / ".mcp.json").read_text())["mcpServers"]["forge"]
    environment = {"PATH": f"{SCRIPTS}:/usr/bin:/bin", "FORGE_SERVER": daemon.address}
    async with Client(StdioServerParameters(**entry, env=environment, cwd=project)) as client:
        agent = Agent(client)
        run("forge-client", "run", "--id=proof", "--", "true")
        assert f"ran in {project}: true" in (await agent.call("explain", id="proof"))["text"]
        (project / "code").write_text("edited")
        assert "which is stale" in (await agent.record("inference", "Ready", depends_on=["proof"]))["text"]
        assert "Stale evidence" in (await agent.call("status"))["text"]
        subprocess.run(["git", "switch", "--quiet", "--create", "topic"], check=True)  # noqa: ASYNC221
        assert '/topic" is empty' in (await agent.call("status"))["text"]


def test_both_import_names_lead_to_one_package():
    script = """
import forge.v1.belief_pb2, forge_beliefs.v1.belief_pb2
from forge.mcp.main import main
assert forge is forge_beliefs and main.__module__ == "forge_beliefs.mcp.main"
assert forge.v1.belief_pb2.Belief.DESCRIPTOR.full_name == "forge.v1.Belief"
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert b"forge-judge" in subprocess.check_output([sys.executable, "-m", "forge.judge", "--help"])
