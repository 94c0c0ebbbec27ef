"""The loop from a goal to a conclusion through the forge-mcp program, and the ways in which memory tools fail."""

import json
import re

import pytest
from mcp_harness import Agent, over_stdio

import forge

pytestmark = pytest.mark.anyio


@pytest.fixture
async def agent(daemon):
    async with over_stdio(daemon) as client:
        yield Agent(client)


def belief(kind, statement, **fields):
    return {"kind": kind, "statement": statement, **fields}


def states(session):
    return {each.id: forge.name_of(each, "state") for each in session.beliefs()}


def assert_the_question_is_short(reply):
    """Under 150 tokens, taking each word, each number and each pair of marks for one."""
    structured = json.dumps(
        {key: reply[key] for key in ("question", "related")}, ensure_ascii=False, separators=(",", ":")
    )
    for shown in (structured, reply["text"][reply["text"].index(reply["question"]) :]):
        assert len(re.findall(r"[A-Za-z]+|\d+|\n|[^A-Za-z\d\s]{1,2}", shown)) <= 150


async def fail_a_fix(agent):
    attempt = [
        belief("action", "Set the pool size to 50", id="pool"),
        belief("expectation", "The errors stop", id="hope"),
    ]
    await agent.call("record", beliefs=attempt)
    return await agent.record("observation", "Still 40 errors a minute", id="still", refutes="hope")


async def test_an_investigation_goes_from_a_goal_to_a_conclusion(agent, client):
    await agent.call("goal", text="Uploads time out behind the proxy")
    guesses = {
        "dns": "DNS is slow",
        "tls": "The handshake hangs",
        "mtu": "Large packets drop",
        "buffer": "The proxy buffers",
    }
    await agent.call("record", beliefs=[belief("hypothesis", text, id=id) for id, text in guesses.items()])
    await agent.record("observation", "curl connects in 9 ms", id="curl")
    settled = await agent.call("settle", ids=["dns", "tls"], refuted_by="curl")
    assert [line.split()[0] for line in settled["settled"]] == ["dns", "tls"]
    assert "notes" not in settled

    test = [
        belief("action", "Turned buffering off", id="fix", depends_on="buffer"),
        belief("expectation", "It finishes", id="hope"),
    ]
    await agent.call("record", beliefs=test)
    await agent.record("observation", "The upload took 4 s", depends_on="fix", confirms=["hope", "buffer"])
    concluded = await agent.call("goal", cause="buffer", fix="fix", remaining="Staging too")
    assert [each["id"] for each in concluded["beliefs"]] == ["mtu"]
    assert "Settle any that you disproved" in concluded["text"]

    listed = {each["id"]: each for each in (await agent.call("recall"))["beliefs"]}
    assert (listed["dns"]["standing"], listed["dns"]["role"]) == ("refuted", "dead end")
    assert (listed["buffer"]["role"], listed["fix"]["role"], listed["fix"]["outcome"]) == ("cause", "fix", "worked")
    session = client.session("test", author="model")
    assert session.status().briefing.strip() in (await agent.call("status"))["text"]
    assert (await agent.call("status", max_tokens=100))["briefing"] == session.status(max_tokens=100).briefing
    assert (await agent.call("status", report=True))["briefing"] == session.postmortem()


async def test_past_investigations_are_at_hand(agent, client):
    past = client.session("past")
    past.set_goal("Uploads time out behind the proxy")
    past.conclude(past.hypothesize("The proxy buffers the whole upload"))

    assert "Solved before in past" in (await agent.call("goal", text="An upload times out behind a proxy"))["text"]
    found = await agent.call("recall", words="what buffers?", all_sessions=True)
    assert "b1 (hypothesis, in session past, cause): The proxy buffers" in found["text"]
    assert "confidence" not in found["beliefs"][0]
    assert "past (solved, 1 belief, by ada" in (await agent.call("recall", all_sessions=True))["text"]


async def test_the_other_fields_arrive(agent, session):
    await agent.call("goal", noise=0.25)
    failed = await fail_a_fix(agent)
    assert set(failed["settled"]) | set(failed["notes"]) <= set(failed["text"].splitlines())
    assert any(note.startswith("pool failed.") for note in failed["notes"])
    await agent.record("action", "Put the pool size back", reverts="pool")
    await agent.record("observation", "The run took 31 ms", id="run", sample=True, author="ci")

    assert forge.name_of(session.belief("pool"), "outcome") == "reverted"
    assert (session.belief("run").sample, session.belief("run").author) == (True, "ci")
    assert session.status().settings.noise == 0.25


async def test_settle_says_how_far_it_came(agent, session):
    session.add_all(forge.belief("hypothesis", f"The {id} stalls", id=id) for id in ("disk", "cache"))
    before = session.infer("Reads pile up", id="pile", because="cache").revision
    assert "b999" in await agent.refusal("settle", ids=["disk", "b999"], refuted_by="pile")
    assert session.status().revision == before
    assert "Settled disk, and stopped at cache" in await agent.refusal(
        "settle", ids=["disk", "cache"], refuted_by="pile"
    )
    assert (await agent.call("settle", id="disk", reopen=True))["summary"] == "disk is open."


async def test_one_call_asks_one_short_question(agent):
    parts = ("resolver", "cache", "disk", "proxy", "queue", "kernel")
    tail = "stalls whenever more than a handful of large uploads arrive at the same moment " * 5
    await agent.call("record", beliefs=[belief("hypothesis", f"The {part} {tail}", id=part) for part in parts])
    seen = [
        belief("observation", "The resolver, the cache and the disk look idle"),
        belief("observation", "The proxy, the kernel and the resolver log nothing", refutes="resolver"),
        belief("observation", "The queue is empty"),
    ]
    reply = await agent.call("record", beliefs=seen)

    asked = [each["id"] for each in reply["related"]]
    assert asked[0] == "queue"
    assert len(asked) == len(set(asked)) == 4
    assert "resolver" not in asked
    assert reply["text"].count(reply["question"]) == 1
    assert_the_question_is_short(reply)


async def test_long_ids_and_escapes_count_against_the_question(agent):
    statement = "The queue stalls at " + 'a["b"]\\c ' * 20
    guesses = [belief("hypothesis", f"{statement}{i}", id=f"queue-stall-on-host-17-{i}") for i in range(4)]
    await agent.call("record", beliefs=guesses)
    assert_the_question_is_short(await agent.record("observation", "The queue is empty"))


async def test_a_hint_is_shown_wherever_its_belief_stands_in_a_call(agent):
    await agent.record("observation", "It is 50", claims="pool.size = 50")
    filler = [belief("observation", f"Saw host-{i}") for i in range(20)]
    reply = await agent.call("record", beliefs=[*filler, belief("observation", "It is 10", claims="pool.sise = 10")])
    assert "pool.size" in reply["text"]


async def test_a_ruled_out_cause_that_returns_is_named(agent, session):
    guess = session.assume("DNS causes the timeout")
    session.retract(guess, "dig answers in 2 ms")
    reply = await agent.record("assumption", "DNS causes the timeout")
    [again] = reply["beliefs"]
    assert again["id"] != guess.id
    assert any(guess.id in note and "dig answers in 2 ms" in note for note in again["notes"])
    assert "dig answers in 2 ms" in reply["text"]


async def test_a_failed_fix_that_is_retried_is_named(agent):
    await fail_a_fix(agent)
    await agent.record("action", "Set the pool size to 10")
    [again] = (await agent.record("action", "Set the pool size to 50"))["beliefs"]
    assert any("pool" in note and "Still 40 errors a minute" in note for note in again["notes"])


async def test_attempts_outlast_the_context(agent, daemon):
    await fail_a_fix(agent)
    await agent.record("hypothesis", "DNS causes the timeout", id="dns")
    await agent.record("observation", "dig answers in 2 ms", refutes="dns")
    await agent.call("record", beliefs=[belief("observation", f"Saw host-{i}") for i in range(30)])
    async with over_stdio(daemon, "newcomer") as client:
        status = await Agent(client).call("status")
    for text in (status["text"], status["briefing"]):
        assert "Set the pool size to 50" in text
        assert "DNS causes the timeout" in text


async def test_success_claimed_against_output_is_challenged(agent):
    await agent.record("observation", "3 tests failed", id="run")
    reply = await agent.record("inference", "All tests pass", depends_on="run")
    disputed = [each for alarm in reply.get("contradictions", []) for each in alarm["beliefs"]]
    assert "run" in [each["id"] for each in disputed + reply.get("related", [])]


async def test_a_superseded_fact_comes_second_and_is_marked(agent):
    story = [
        belief("observation", "The broker is RabbitMQ", id="old"),
        belief("action", "Replaced RabbitMQ with Kafka", id="swap"),
        belief("observation", "The broker is Kafka", id="new"),
    ]
    await agent.call("record", beliefs=story)
    reply = await agent.call("recall", words="broker")
    assert [(each["id"], each.get("outdated_by")) for each in reply["beliefs"]] == [("new", None), ("old", "swap")]
    assert "outdated by swap" in reply["text"]


async def test_a_question_finds_its_answer(agent):
    await agent.record("observation", "The upload times out after 30 s behind the proxy", id="seen")
    await agent.record("observation", "The disk is local")
    assert (await agent.call("recall", words="what do we know about the upload timeout"))["beliefs"][0]["id"] == "seen"


@pytest.mark.parametrize("meanwhile", ["nothing", "retract the successor", "revise again"])
async def test_restore_undoes_a_revision_and_its_dependents_recover(agent, session, meanwhile):
    premise = session.assume("The timeout is 30 s", id="old")
    edge = forge.edge(premise, "evidential", strength=0.8, label="config")
    before = session.infer("The call had time enough", id="rested", because=edge).belief
    await agent.call("revise", id="old", statement="The timeout is 60 s", reason="misread")
    session.infer("A minute is plenty", id="later", because="b1")
    if meanwhile == "retract the successor":
        await agent.call("retract", id="b1", reason="it was right before")
    elif meanwhile == "revise again":
        await agent.call("revise", id="b1", statement="The timeout is 90 s", reason="misread again")

    reply = await agent.call("restore", id="old", reason="it was right")
    assert reply["verdict"] == "proceed"
    assert session.belief("rested") == before
    assert [id for id, state in states(session).items() if state == "live"] == ["old", "rested"]


async def test_reworded_evidence_still_counts(agent, session):
    guess = session.hypothesize("DNS causes the timeout")
    seen = session.observe("dig is quick", refutes=guess)
    await agent.call("revise", id=seen.id, statement="dig answers in 2 ms", reason="vague")
    assert session.belief(guess).evidence_against == ["b3"]
    await agent.call("restore", id=seen.id, reason="it was another host")
    assert session.belief(guess).evidence_against == [seen.id]
