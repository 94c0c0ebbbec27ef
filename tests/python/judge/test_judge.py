"""The forge-judge program on a real daemon. A scripted endpoint stands for the model, and shows what was asked."""

import pytest

import forge

PROMISE = "Replaying a charge is harmless"
BREACH = "Replaying a charge billed the card again"


@pytest.fixture
def judge(chat, start_judge):
    chat.conflicts.append({PROMISE, BREACH})
    return lambda *flags: start_judge("--endpoint", chat.url, "--model", "tiny", *flags)


@pytest.fixture
def once(judge):
    def run(*flags):
        process = judge("--all-sessions", "--once", *flags)
        printed, complaints = process.communicate()
        assert process.returncode == 0, complaints
        return printed

    return run


def disagree(session):
    session.assume(PROMISE)
    return session.observe(BREACH)


def test_a_finding_is_marked_and_reaches_the_agent_as_news(session, once):
    assert not disagree(session).contradictions
    assert once() == "test c1 high (b1, b2; score 0.900): they cannot both hold\n"
    (found,) = session.contradictions()
    assert (found.report.author, found.report.model, found.report.score) == ("forge-judge", "tiny", 0.9)
    reply = session.observe("The weather is fine")
    assert (reply.verdict, [event.contradiction_id for event in reply.news]) == ("warn", ["c1"])


def test_a_score_under_the_threshold_is_not_reported(session, once):
    disagree(session)
    assert once("--threshold", "0.95") == ""
    assert "c1" in once("--threshold", "0.9")


def test_it_resumes_where_it_stopped(session, chat, once):
    session.assume(PROMISE)
    session.observe("Replaying a charge needs a key")
    once()
    assert len(chat.pairs) == 1
    chat.requests.clear()
    session.observe(BREACH)
    assert "c1" in once()
    assert all(BREACH in pair for pair in chat.pairs)


def test_from_now_skips_old_pairs_but_compares_new_beliefs_with_old(session, once):
    disagree(session)
    assert once("--from-now") == once() == ""
    session.observe(BREACH, id="again")
    assert "(b1, again;" in once()


def test_killed_inside_a_large_commit_it_goes_on_from_that_belief(session, chat, judge, once):
    statements = [PROMISE, "Replaying a charge needs a key", BREACH]
    session.add_all(forge.belief("observation", statement) for statement in statements)
    chat.stall_on = BREACH
    process = judge("--session", "test")
    chat.stalled.wait()
    process.kill()
    assert session.observe("The weather is fine").verdict == "proceed"
    chat.stall_on = ""
    chat.requests.clear()
    assert "c1" in once()
    assert set(statements[:2]) not in chat.pairs


@pytest.mark.parametrize("close", [None, "ignore", "resolve"])
def test_no_pair_is_reported_twice(session, chat, once, close):
    disagree(session)
    once()
    if close:
        getattr(session, close)("c1", "not a fault")
    revision = session.status().revision
    assert once("--from-start") == ""
    assert (len(chat.pairs), session.status().revision) == (1, revision)


def test_from_start_or_a_bookmark_that_cannot_be_right_judges_again(session, chat, once, scratch):
    session.assume(PROMISE)
    session.observe("Replaying a charge needs a key")
    once()
    once("--from-start")
    (bookmark,) = (scratch / "state").iterdir()
    for content in (b"\0\xff", b"[99, 1]"):
        bookmark.write_bytes(content)
        once()
    assert len(chat.pairs) == 4


def test_the_model_never_sees_what_the_daemon_skips(client, chat, once):
    changed, doubted, apart, decided = (client.session(name) for name in ("changed", "doubted", "apart", "decided"))
    changed.observe(BREACH)
    changed.did("Rewrote the handler")
    changed.observe(PROMISE)
    doubted.assume(PROMISE, confidence=0.3)
    doubted.observe(BREACH)
    apart.observe("Layer 2 has RMS 1.0")
    apart.observe("Layer 3 has RMS 1.6")
    decided.observe("The header size is 24 bytes")
    decided.observe("The header size is 32 bytes")
    assert once() == ""
    assert chat.pairs == []


def test_a_belief_that_gains_confidence_is_judged_then(session, once):
    session.assume(PROMISE, confidence=0.3)
    session.observe(BREACH)
    assert once() == ""
    session.update("b1", confidence=0.9)
    assert "c1" in once()


def test_candidates_are_bounded(session, chat, once):
    for word in ("slow", "logged", "audited", "rare", "manual"):
        session.observe(f"Replaying a charge is {word}")
    session.observe(BREACH)
    once("--candidates", "2")
    assert sum(BREACH in pair for pair in chat.pairs) == 2


def test_a_pair_without_an_answer_holds_up_no_other(client, chat, judge):
    for name in ("one", "two"):
        disagree(client.session(name))
    chat.script += [lambda r: r.say('{"reason": "", "probability": 1}'), lambda r: r.reply(400, b"filtered")]
    printed, complaints = judge("--all-sessions", "--once").communicate()
    assert printed.startswith("two c1")
    assert "skipped b1 and b2 of one" in complaints
    assert complaints.endswith("beliefs: 4, pairs judged: 1, pairs skipped: 1, contradictions reported: 1\n")


def test_a_belief_retracted_while_the_model_thinks_is_let_go(session, chat, once):
    def retract_then_condemn(request):
        session.retract("b1", "withdrawn")
        request.say('{"reason": "", "probability": 1}')

    disagree(session)
    chat.script += [lambda r: r.say('{"reason": "", "probability": 1}'), retract_then_condemn]
    assert once() == ""
    assert not list(session.contradictions(include_closed=True))


def test_one_session_is_all_that_it_touches(client, session, judge):
    disagree(session)
    disagree(client.session("test-too"))
    printed, _ = judge("--session", "test", "--once").communicate()
    assert [line.split()[0] for line in printed.splitlines()] == ["test"]


def test_it_follows_new_sessions_across_a_restart_and_a_deletion(daemon, client, judge):
    disagree(client.session("before"))
    process = judge("--all-sessions")
    assert process.stdout.readline().startswith("before c1")
    daemon.restart()
    disagree(client.session("after"))
    assert process.stdout.readline().startswith("after c1")
    client.session("after").delete()
    disagree(client.session("after"))
    assert process.stdout.readline().startswith("after c1")
    process.terminate()
    assert process.wait() == 0


def test_an_endpoint_that_can_judge_nothing_fails_at_once_and_loses_no_belief(session, chat, judge, once):
    disagree(session)
    chat.script.append(lambda r: r.reply(400, b"response_format is not supported"))
    process = judge("--all-sessions", "--once")
    assert "response_format is not supported" in process.communicate()[1]
    assert process.returncode == 1
    assert "c1" in once()


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--session", "absent", "--once"], "absent"),
        (["--session", "a", "--all-sessions"], "not both"),
        (["--threshold", "nan"], "a number from 0 to 1"),
        (["--candidates", "0"], "a whole number from 1 to 100"),
        (["--endpoint", "localhost/v1"], "takes a URL"),
        (["--model", ""], "--endpoint needs --model"),
    ],
)
def test_a_mistake_gets_a_clear_last_line(judge, flags, complaint):
    process = judge(*flags)
    complaints = process.communicate()[1]
    assert complaint in complaints.splitlines()[-1]
    assert "Traceback" not in complaints
    assert process.returncode != 0
