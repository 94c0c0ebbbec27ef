"""The loop from a goal to a conclusion in Python, and how its results print."""

import pickle

import pytest
from google.protobuf import json_format

import forge
from forge import name_of, v1

GOAL = "Uploads time out behind the proxy"


def solve(session):
    session.set_goal(GOAL)
    dns = session.hypothesize("DNS causes the timeout")
    buffering = session.hypothesize("The proxy buffers the whole upload")
    session.observe("dig answers in 2 ms", refutes=dns)
    fix = session.did("Turned proxy_request_buffering off", because=buffering)
    expected = session.expect("The upload finishes", after=fix)
    session.observe("The upload finished in 4 s", confirms=[expected, buffering])
    return session.conclude(buffering, fix=fix, remaining="Staging has the same setting")


def test_an_investigation_goes_from_a_goal_to_a_conclusion(client, session):
    concluded = solve(session)
    assert name_of(concluded.session, "state") == "solved"
    assert 'cause: "The proxy buffers the whole upload"' in str(concluded)

    lines = str(list(session.beliefs()))
    assert "b1 (hypothesis, 0.00, refuted, dead end)" in lines
    assert "confirmed, cause): The proxy buffers" in lines
    assert "worked, fix): Turned" in lines
    assert session.postmortem().startswith("#")
    assert "The upload finished in 4 s" in session.postmortem()

    [overview] = client.sessions()
    for part in ("test (solved, 6 beliefs, by ada, last active 20", GOAL, "Staging has the same setting"):
        assert part in str(overview)


def test_a_later_investigation_finds_the_solved_one(client, session):
    solve(session)
    later = client.session("later")
    begun = later.set_goal("An upload times out behind our proxy")
    assert [each.name for each in begun.similar] == ["test"]
    assert "Solved before in test:" in str(begun)
    assert "The proxy buffers the whole upload" in str(begun)

    assert not list(later.search("is it DNS?"))
    found = next(later.search("is it DNS?", all_sessions=True))
    assert str(found) == "b1 (hypothesis, in session test, refuted, dead end): DNS causes the timeout"


def test_a_refutation_is_printed_once_with_what_collapsed(session):
    guess = session.assume("The pool is exhausted")
    session.infer("More connections will help", because=guess)
    seen = session.observe("Only 2 of 50 connections are busy", refutes=guess)

    [refutation] = seen.settled
    assert [each.refuted_id for each in seen.outcome.closed] == [guess.id]
    assert str(seen).splitlines()[2:4] == [refutation.text, "b2 collapsed: More connections will help"]
    assert "c1" not in str(seen)


def test_a_question_is_printed_and_settle_answers_it(session):
    guess = session.hypothesize("The resolver is slow")
    seen = session.observe("The resolver answered at once")
    assert str(seen).splitlines()[-2:] == [seen.analysis.question, "  b1: The resolver is slow"]

    for evidence, standing in [
        ({"refuted_by": seen}, "refuted"),
        ({"reopen": True}, "open"),
        ({"confirmed_by": [seen.id]}, "confirmed"),
    ]:
        assert name_of(session.settle(guess, **evidence).belief, "standing") == standing
    with pytest.raises(forge.InvalidArgumentError, match="refuted_by"):
        session.settle(guess)


def test_a_batch_asks_once_about_what_it_left_unsettled(session):
    for part in ("resolver", "cache", "disk", "proxy", "queue", "kernel"):
        session.hypothesize(f"The {part} stalls", id=part)
    batch = session.add_all(
        [
            forge.belief("observation", "The resolver, the cache and the disk look idle"),
            forge.belief("observation", "The proxy and the resolver log nothing", refutes="resolver"),
            forge.belief("observation", "The queue is empty"),
            forge.belief("inference", "The kernel is not involved"),
        ]
    )
    asked = [each.id for each in batch.related]
    assert asked[0] == "queue"
    assert len(asked) == len(set(asked)) == 4
    assert "resolver" not in asked
    assert str(batch).count(batch.question) == 1


def test_hints_and_advice_are_printed(session):
    change = session.did("Set the pool size to 50", claims="pool.size = 50")
    expected = session.expect("The errors stop", after=change)
    failed = session.observe("The errors go on", refutes=expected)
    assert failed.outcome.advice[0] in str(failed)

    undone = session.did("Put the pool size back", reverts=change)
    assert (undone.belief.reverts, name_of(session.belief(change), "outcome")) == ([change.id], "reverted")
    misspelt = session.observe("It is 10", claims="pool.sise = 10")
    assert "pool.size" in misspelt.analysis.hints[0]
    assert misspelt.analysis.hints[0] in str(misspelt)


def test_a_status_prints_its_briefing_and_is_still_the_message(session):
    solve(session)
    status = session.status()
    assert str(status) == repr(status) == status.briefing.rstrip()
    assert type(status) is v1.GetSessionStatusResponse
    assert json_format.MessageToDict(status)["totalBeliefs"] == 6
    assert pickle.loads(pickle.dumps(status)) == status
    assert len(str(session.status(max_tokens=100))) < len(str(status))


def test_other_results_print_as_text(session):
    size = session.assume("The header size is 24 bytes")
    offset = session.infer("The payload follows it", because=size)
    assert str(session.paths(offset, size)) == "b2 -> b1 (strength 1.00)"
    assert str(session.check("The header size is 32 bytes")).startswith("It would open 1 contradiction.")
    seen = session.observe("The header size is 32 bytes")
    assert str(session.contradiction("c1")).startswith("c1 (")
    assert f"may bear on {seen.id}" in str(session.related(seen))
    assert str(next(session.history())).startswith("revision 1: ada ")


def test_a_sample_its_author_and_the_noise_arrive(session):
    seen = session.observe("The run took 31 ms", sample=True, author="ci").belief
    assert (seen.sample, seen.author) == (True, "ci")
    session.configure(noise=0.25)
    assert session.status().settings.noise == 0.25


@pytest.mark.anyio
async def test_the_loop_in_asyncio(daemon):
    async with forge.aio.connect("test", server=daemon.address) as session:
        await session.set_goal(GOAL)
        cause = await session.hypothesize("The proxy buffers the whole upload")
        await session.settle(cause, confirmed_by=await session.observe("The temp file grows to the upload's size"))
        await session.conclude(cause)
        assert GOAL in str(await session.status())
        assert "temp file" in await session.postmortem()
        assert [name_of(each, "role") async for each in session.search("buffers", all_sessions=True)] == ["cause"]
