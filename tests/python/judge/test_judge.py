"""How forge-judge goes through sessions. A scripted endpoint stands for the model, and shows what was asked."""

import pytest

import forge


def new_in(log):
    return [line.split()[1] for line in log if line.startswith("NEW ")]


def test_a_finding_is_marked_and_reaches_the_agent_as_news(session, disagree, once):
    disagree(session)
    assert once() == "test c1 high (b1, b2; score 0.900): they cannot both hold\n"
    (found,) = session.contradictions()
    assert (found.report.author, found.report.model, found.report.score) == ("forge-judge", "tiny", 0.9)
    reply = session.observe("The weather is fine")
    assert (reply.verdict, [event.contradiction_id for event in reply.news]) == ("warn", ["c1"])


def test_it_resumes_where_it_stopped(session, chat, disagree, once):
    disagree(session)
    once()
    once()
    session.observe("The weather is fine")
    once()
    assert list(map(new_in, chat.logs)) == [["b1", "b2"], ["b3"]]


def test_from_now_skips_old_conflicts_but_compares_new_beliefs_with_old(session, chat, disagree, once):
    disagree(session)
    assert once("--from-now") == once() == ""
    session.observe("The card was billed twice", id="again")
    chat.conflicts.append((session.belief("b1").statement, "The card was billed twice"))
    assert once() == "test c1 high (b1, again; score 0.900): they cannot both hold\n"


def test_killed_inside_a_large_commit_it_goes_on_from_that_request(session, chat, judge, once):
    session.add_all(forge.belief("observation", f"Worker {name} is idle") for name in "ABCD")
    chat.script += [lambda r: r.answer(), lambda r: r.stall()]
    process = judge("--session", "test", "--batch", "2")
    chat.stalled.wait()
    process.kill()
    once()
    assert list(map(new_in, chat.logs)) == [["b1", "b2"], ["b3", "b4"], ["b3", "b4"]]


def test_from_start_or_a_bookmark_that_cannot_be_right_judges_again(session, chat, once, scratch):
    session.observe("The weather is fine")
    once()
    once("--from-start")
    (bookmark,) = (file for file in (scratch / "state").iterdir() if not file.suffix)
    for content in (b"\0\xff", b"[99, 1]", b'[0, 0, "b7"]'):
        bookmark.write_bytes(content)
        once()
    assert len(chat.requests) == 5


@pytest.mark.parametrize("flags", [[], ["--from-now"]])
def test_revisions_that_are_written_anew_after_a_restore_are_judged(daemon, client, session, disagree, once, flags):
    session.observe("The weather is fine")
    client.backup("early")
    session.observe("The queue is empty")
    session.observe("The disk is full")
    once(*flags)
    daemon.restore("early")
    disagree(session)
    session.observe("The lights are on")
    assert "c1" in once()


def test_it_goes_on_following_after_a_restore(daemon, client, session, disagree, judge):
    session.observe("The weather is fine")
    client.backup("early")
    disagree(session)
    process = judge("--session", "test")
    assert process.stdout.readline().startswith("test c1")
    next(line for line in process.stderr if "watching" in line)
    daemon.restore("early")
    disagree(session)
    assert process.stdout.readline().startswith("test c1")


def test_a_belief_that_gains_confidence_is_judged_then(session, chat, once):
    chat.conflicts.append(("Replays are harmless", "A replay billed the card"))
    session.assume("Replays are harmless", confidence=0.3)
    session.observe("A replay billed the card")
    assert once() == ""
    session.update("b1", confidence=0.9)
    assert "c1" in once()


def test_beliefs_that_come_while_the_model_thinks_share_a_request(session, chat, disagree, judge):
    def write_meanwhile(request):
        session.observe("The queue is empty")
        disagree(session)
        request.answer()

    chat.script.append(write_meanwhile)
    session.observe("The weather is fine")
    assert "c1" in judge("--session", "test").stdout.readline()
    assert list(map(new_in, chat.logs)) == [["b1"], ["b2", "b3", "b4"]]


def test_an_action_and_its_expectation_cost_no_request(session, chat, once):
    session.expect("The build passes", after=session.did("Pinned the compiler"))
    once()
    assert chat.requests == []


def test_one_session_is_all_that_it_touches(client, session, disagree, judge):
    disagree(session)
    disagree(client.session("test-too"))
    printed, _ = judge("--session", "test", "--once").communicate()
    assert [line.split()[0] for line in printed.splitlines()] == ["test"]


def test_it_follows_new_sessions_across_a_restart_and_a_deletion(daemon, client, disagree, judge):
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


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--session", "absent", "--once"], "absent"),
        (["--session", "a", "--all-sessions"], "not both"),
        (["--threshold", "nan"], "a number from 0 to 1"),
        (["--candidates", "0"], "a whole number from 1 to 100"),
        (["--budget", "5"], "a whole number from 200"),
        (["--endpoint", "localhost/v1"], "takes a URL"),
        (["--model", ""], "--endpoint needs --model"),
        (["--command", "cat"], "not allowed with"),
    ],
)
def test_a_mistake_gets_a_clear_last_line(judge, flags, complaint):
    process = judge(*flags)
    complaints = process.communicate()[1]
    assert complaint in complaints.splitlines()[-1]
    assert "Traceback" not in complaints
    assert process.returncode != 0
