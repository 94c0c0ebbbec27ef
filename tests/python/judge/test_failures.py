"""A model that fails loses no belief's turn, holds up no other belief, and is explained."""

import pytest

import forge

POISON = "The dump holds a word that the filter hates"


def failing(judge):
    process = judge("--all-sessions", "--once")
    printed, complaints = process.communicate()
    assert process.returncode == 1, complaints
    assert "Traceback" not in complaints
    return printed, complaints


@pytest.mark.parametrize(
    ("status", "body"), [(400, "credit balance is too low"), (400, "API key expired"), (402, "pay"), (401, "bad key")]
)
def test_trouble_with_the_account_fails_the_run_and_skips_nothing(session, chat, disagree, judge, once, status, body):
    disagree(session)
    chat.fails_on, chat.failure = lambda _: True, lambda request: request.reply(status, body.encode())
    assert body in failing(judge)[1].splitlines()[-1]
    assert len(chat.requests) <= 2
    chat.fails_on = lambda _: False
    assert "c1" in once()


def test_one_bad_answer_is_asked_again(session, chat, disagree, once):
    disagree(session)
    chat.script.append(lambda request: request.say("Certainly!"))
    assert "c1" in once()
    assert chat.prompts[0] == chat.prompts[-1]


def test_a_request_that_always_gets_a_500_holds_up_no_later_one(client, session, chat, disagree, judge):
    session.observe(POISON)
    disagree(session)
    disagree(client.session("test-too"))
    chat.fails_on, chat.failure = lambda prompt: POISON in prompt, lambda request: request.reply(500, b"oops")
    printed, complaints = failing(judge)
    assert [line.split()[0] for line in printed.splitlines()] == ["test", "test-too"]
    assert "b1 of test waits for another try: the endpoint failed 3 times (HTTP 500: oops)" in complaints


@pytest.mark.parametrize("kind", ["assumption", "action"])
@pytest.mark.parametrize("judged_before", [False, True])
def test_a_belief_that_sinks_requests_is_hidden_and_keeps_its_turn(
    session, chat, disagree, judge, once, kind, judged_before
):
    session.add_all([forge.belief("observation", "The weather is fine"), forge.belief(kind, POISON)])
    if judged_before:
        once()
    disagree(session)
    session.observe("The dump is empty")
    chat.conflicts.append((POISON, "The dump is empty"))
    chat.fails_on = lambda prompt: POISON in prompt
    assert "(b3, b4;" in failing(judge)[0]
    assert f"b2 {kind} (hidden)" in chat.logs[-1]

    chat.requests.clear()
    assert "failed on 1 belief" in failing(judge)[1]
    assert len(chat.requests) == 1
    chat.fails_on = lambda _: False
    assert "(b2, b5;" in once()


def test_retracting_such_a_belief_ends_the_matter(session, chat, disagree, judge, once):
    session.observe(POISON)
    chat.fails_on = lambda prompt: POISON in prompt
    failing(judge)
    session.retract("b1")
    disagree(session)
    assert "c1" in once()


def test_a_model_with_a_small_context_is_asked_in_smaller_parts(session, chat, disagree, once):
    session.add_all(forge.belief("observation", f"Worker w{number} has finished its batch") for number in range(38))
    disagree(session)
    chat.fails_on = lambda prompt: prompt.count(" observation ") > 30
    assert "(b39, b40;" in once()


def test_a_model_that_fails_on_everything_real_is_not_asked_without_end(session, chat, judge, once):
    session.add_all(forge.belief("observation", f"Worker w{number} is idle") for number in range(200))
    chat.fails_on = lambda prompt: "Worker" in prompt
    failing(judge)
    assert len(chat.requests) < 150
    chat.fails_on = lambda _: False
    chat.requests.clear()
    once()
    assert len({line.split()[1] for log in chat.logs for line in log if line.startswith("NEW ")}) == 200


def test_while_following_it_outlasts_an_outage(session, chat, disagree, judge):
    disagree(session)
    chat.script += [lambda request: request.reply(400, b"no credit")] * 2
    process = judge("--session", "test")
    assert "no credit); trying again" in process.stderr.readline()
    assert "c1" in process.stdout.readline()
