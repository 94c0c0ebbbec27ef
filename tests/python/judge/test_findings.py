"""What an answer does to the session: one fault, one alarm."""

import json

import pytest

from forge import v1

GUESS, SEEN, SEEN_AGAIN = "Replays are harmless", "A replay billed the card", "Support refunded a double charge"


def members(session):
    return sorted(list(found.belief_ids) for found in session.contradictions(include_closed=True))


def says(chat, *conflicts):
    answer = {"conflicts": [{"ids": ids, "reason": "why"} for ids in conflicts]}
    chat.script.append(lambda request: request.say(f"```json\n{json.dumps(answer)}\n```"))


def test_a_score_under_the_threshold_is_not_reported(session, disagree, once):
    disagree(session)
    assert once("--threshold", "0.95") == ""
    assert "c1" in once("--threshold", "0.9")


def test_a_conflict_may_have_any_size_and_ids_that_were_not_shown_are_dropped(session, chat, once):
    for statement in ("Ann or Bob holds the lock", "Ann went home", "Bob was never let in", "It is late"):
        session.observe(statement)
    says(chat, ["b1", "b4"], ["b1", "b1"], [], ["b3", "b1", "b2", "b4", "b99"])
    assert once("--batch", "3") == "test c1 medium (b1, b2, b3): why\n"


def test_against_a_hypothesis_it_is_a_refutation_that_reopening_undoes_for_good(session, chat, once):
    session.hypothesize(GUESS)
    session.observe(SEEN)
    session.observe(SEEN_AGAIN)
    chat.conflicts += [(GUESS, SEEN), (GUESS, SEEN_AGAIN)]
    assert once().startswith("test c1 refutes b1 (b1, b2;")
    assert (session.belief("b1").evidence_against, session.contradiction("c1").report.model) == (["b2"], "tiny")
    session.settle("b1", reopen=True)
    assert once() == once("--from-start") == ""
    assert session.belief("b1").standing == v1.STANDING_OPEN


def test_rival_hypotheses_do_not_conflict(session, chat, once):
    session.hypothesize("DNS is the cause")
    session.hypothesize("The pool is the cause")
    says(chat, ["b1", "b2"])
    assert once() == ""


@pytest.mark.parametrize("batch", ["1", "64"])
@pytest.mark.parametrize("kind", ["assume", "observe"])
def test_more_evidence_against_a_disputed_belief_is_no_second_alarm(session, chat, once, kind, batch):
    getattr(session, kind)(GUESS)
    session.observe(SEEN)
    session.observe(SEEN_AGAIN)
    chat.conflicts += [(GUESS, SEEN_AGAIN), (GUESS, SEEN)]
    once("--batch", batch)
    assert members(session) == [["b1", "b2"]]


@pytest.mark.parametrize("kind", ["assume", "observe"])
def test_one_observation_can_show_two_faults(session, chat, once, kind):
    getattr(session, kind)(GUESS)
    getattr(session, kind)("Payments are switched off here")
    session.observe(SEEN)
    says(chat, ["b1", "b3"], ["b2", "b3"])
    once()
    assert members(session) == [["b1", "b3"], ["b2", "b3"]]


@pytest.mark.parametrize("by", ["rules", "agent"])
def test_what_is_already_known_is_not_raised_again(session, chat, once, by):
    session.assume(GUESS, claims="charges = 1")
    session.observe(SEEN, **({"claims": "charges = 2"} if by == "rules" else {"refutes": "b1"}))
    session.observe(SEEN_AGAIN)
    says(chat, ["b1", "b3"], ["b1", "b2", "b3"])
    assert (once(), members(session)) == ("", [["b1", "b2"]])


@pytest.mark.parametrize("close", ["ignore", "resolve"])
def test_a_closed_matter_is_raised_again_by_new_evidence_alone(session, chat, once, close):
    session.assume(GUESS)
    session.observe(SEEN)
    chat.conflicts += [(GUESS, SEEN), (GUESS, SEEN_AGAIN)]
    once()
    getattr(session, close)("c1", "that was a test card")
    assert once("--from-start") == ""
    session.observe(SEEN_AGAIN)
    assert "(b1, b3;" in once()


def test_a_failed_fix_is_one_alarm_and_stays_failed(session, chat, once):
    action = session.did("Added an idempotency key")
    session.expect(GUESS, after=action)
    session.expect("No complaints", after=action)
    session.observe(SEEN)
    chat.conflicts += [(GUESS, SEEN), ("No complaints", SEEN)]
    once()
    session.observe("The second call is a no-op")
    chat.met.append((GUESS, "The second call is a no-op"))
    once()
    assert members(session) == [["b1", "b2", "b4"]]
    assert session.belief("b2").outcome == v1.ATTEMPT_OUTCOME_FAILED


def test_an_expectation_that_was_met_is_confirmed_once(session, chat, once):
    session.observe("Staging shrugged it off")
    session.expect(GUESS, after=session.did("Added an idempotency key"))
    session.observe("The second call is a no-op")
    chat.met += [(GUESS, "Staging shrugged it off"), (GUESS, "The second call is a no-op")]
    once()
    once()
    assert (session.belief("b3").evidence_for, session.belief("b2").outcome) == (["b4"], v1.ATTEMPT_OUTCOME_WORKED)
    assert len(chat.requests) == 1


def test_a_belief_retracted_while_the_model_thinks_is_let_go(session, chat, disagree, once):
    def retract_then_answer(request):
        session.retract("b1", "withdrawn")
        request.answer()

    disagree(session)
    chat.script.append(retract_then_answer)
    assert (once(), members(session)) == ("", [])
