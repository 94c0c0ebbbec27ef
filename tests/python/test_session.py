"""The blocking client's operations, against the real daemon."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest
from harness import ROOT

import forge
from forge import name_of, v1


def ids(beliefs):
    return [belief.id for belief in beliefs]


@pytest.fixture
def conflict(session):
    session.observe("The header size is 24 bytes")
    return session.observe("The header size is 32 bytes").contradictions[0]


def test_the_founding_story(session):
    action = session.did("normalize_weights() called on all layers")
    expected = session.expect("All layers have RMS ≈ 1.0", after=action)
    seen = session.observe("Layer 2 has RMS 1.62")

    assert (expected.verdict, seen.verdict) == ("proceed", "halt")
    [alarm] = seen.contradictions
    assert (name_of(alarm, "severity"), alarm.belief_ids) == ("critical", ids([action, expected, seen]))
    assert alarm.suggestion.text in str(seen)

    assert session.resolve(alarm, "it never ran", retract=action).verdict == "proceed"
    assert ids(session.beliefs(state="collapsed")) == [expected.id]
    assert session.restore(action).contradictions[0].id == alarm.id


def test_every_detail_of_a_belief_arrives(session):
    source = v1.Source(execution=v1.Source.Execution(function="tune()"))
    action = session.did("Tuned it", id="tune", affects="pool.size", read_only=False, source=source, axiom=True).belief
    assert (action.id, action.affects, action.source, action.author) == ("tune", ["pool.size"], source, "ada")
    assert name_of(action, "stability") == "axiom"
    late = session.observe("It was 4", claims="pool.size = 4", confidence=0.8, observed_at_revision=1).belief
    assert (late.claims, late.confidence, late.observed_at_revision) == (["pool.size = 4"], 0.8, 1)


def test_confidence_follows_the_premises(session):
    first = session.observe("The decoder matches", confidence=0.99)
    second = session.observe("The encoder matches", confidence=0.95)
    both = session.infer("The codec works", because=[forge.edge(each, strength=0.9) for each in (first, second)])
    assert both.belief.confidence == pytest.approx(0.9698, abs=1e-4)

    assert list(session.preview(second, 0.1))[-1].after == pytest.approx(0.3146, abs=1e-4)
    session.update(second, confidence=0.1)
    assert session.belief(both).confidence == pytest.approx(0.3146, abs=1e-4)


def test_the_graph_queries(session):
    root = session.assume("The cache is warm", claims="cache.warm")
    middle = session.infer("Reads are fast", because=root)
    top = session.infer("The disk is idle")
    session.link(top, forge.edge(middle, "causal", strength=0.5))

    assert ids(session.trace(top)) == ids([top, middle, root])
    assert [(each.belief_id, each.strength) for each in session.impact(root)] == [(middle.id, 1), (top.id, 0.5)]
    assert session.paths(top, root).paths[0].belief_ids == ids([top, middle, root])
    assert ids(session.foundations(top)) == ids(session.search("cache")) == [root.id]
    assert ids(session.beliefs("inference", order="latest_first")) == ids([top, middle])
    assert next(session.weak_points()).belief.id == root.id
    assert [each.name for each in session.names()] == ["cache.warm"]

    session.unlink(top, middle)
    assert ids(session.beliefs(depth=0)) == ids([root, top])


def test_a_replacement_can_take_over_the_dependents(session):
    old = session.assume("The timeout is 30 s")
    rested = session.infer("The call had time enough", because=old)
    new = session.replace(old, "The timeout is 60 s", reason="misread", move_dependents=True)
    assert ids(session.belief(rested).depends_on) == [new.id]
    assert [name_of(event, "kind") for event in session.history(old)][:2] == ["belief_added", "belief_retracted"]


def test_a_contradiction_goes_through_its_statuses(session, conflict):
    assert session.investigate(conflict).verdict == "proceed"
    assert name_of(session.ignore(conflict, "two formats").contradiction, "status") == "ignored"
    assert not list(session.contradictions())
    assert ids(session.contradictions(include_closed=True, about="b1")) == [conflict.id]
    assert not session.rescan().contradictions
    assert session.reopen(conflict).verdict == "warn"
    assert not list(session.contradictions(min_severity="critical"))
    assert session.contradiction(conflict).explanation


def test_check_stores_nothing(session):
    session.observe("The header size is 24 bytes")
    assert session.check("The header size is 32 bytes").contradictions
    assert session.status().total_beliefs == 1


def test_a_caller_reports_what_the_rules_cannot_read(session):
    first = session.observe("The payment endpoint is idempotent")
    second = session.observe("Replaying the request billed the card twice")
    assert [each.belief.id for each in session.related(second, among=first).related] == [first.id]
    reported = session.report([first, second], "a replay had an effect", model="nli", score=0.9)
    assert (reported.contradiction.report.model, reported.verdict) == ("nli", "warn")


def test_news_comes_once(client, session):
    assumed = session.assume("The header size is 24 bytes")
    session.infer("The payload follows it directly", because=assumed)
    bob = client.session(session.name, author="bob")
    bob.resolve(bob.observe("The header size is 32 bytes").contradictions[0], "measured", retract=assumed)

    assert {name_of(event, "kind") for event in session.poll().news} == {"contradiction_opened", "belief_retracted"}
    assert not session.observe("The build is green").news


def test_listings_hide_paging(session):
    batch = session.add_all(forge.belief("observation", f"Saw host-{i}") for i in range(450))
    assert batch.total_added == 450
    assert ids(session.beliefs()) == batch.ids


def test_settings_checkpoints_forks_and_deletion(client, session, conflict):
    session.checkpoint("disputed")
    session.configure(threshold=0.99, disable="transitive_failure")
    assert session.status().settings.disabled_patterns == [v1.PATTERN_TRANSITIVE_FAILURE]
    assert [each.name for each in session.checkpoints()] == ["disputed"]

    assert ids(session.fork("then", at="disputed").contradictions()) == [conflict.id]
    assert ids(session.fork("at first", at=1).beliefs()) == ["b1"]
    session.delete()
    assert [each.name for each in client.sessions()] == ["at first", "then"]
    assert client.backup().total_sessions == 2


def test_an_export_of_several_pieces_restores_the_session(client, session, conflict):
    session.add_all(forge.belief("action", f"{i}{'x' * 15_000}") for i in range(100))
    export = session.export()
    assert len(export) > 1 << 20
    copy = client.session("copy")
    copy.import_from(export)
    assert list(copy.beliefs()) == list(session.beliefs())
    assert list(copy.contradictions()) == list(session.contradictions())


def test_a_notebook_shows_the_picture(session):
    assert session._repr_svg_() is None
    session.observe("The <b> tag is kept")
    assert "The <b> tag is kept" in "".join(ElementTree.fromstring(session._repr_svg_()).itertext())
    assert "flowchart" in session.render("mermaid")


def test_a_printed_result_holds_no_control_characters(session):
    assert str(session.observe("red \x1b[31m\nHALT")).splitlines()[1].endswith(r"red \x1b[31m\nHALT")


@pytest.mark.parametrize(
    ("call", "error", "reason"),
    [
        (lambda session: session.retract("b999"), forge.NotFoundError, "belief_not_found"),
        (lambda session: session.observe("x", confidence=float("nan")), forge.InvalidArgumentError, "invalid_field"),
        (lambda session: session.observe("x", claims="x = = 1"), forge.InvalidArgumentError, "invalid_claim"),
        (lambda session: session.observe("x", id="b1"), forge.AlreadyExistsError, "already_exists"),
        (lambda session: session.link("b1", "b2"), forge.CycleError, "cycle"),
        (lambda session: session.did("x", expected_revision=1), forge.StaleRevisionError, "stale_revision"),
        (lambda session: session.did("x" * 20_000), forge.LimitExceededError, "limit_exceeded"),
        (lambda session: session.beliefs("hunch"), forge.InvalidArgumentError, ""),
    ],
)
def test_errors_are_typed_and_change_nothing(session, call, error, reason):
    before = session.infer("It follows", because=session.assume("It is so")).revision
    with pytest.raises(error) as raised:
        call(session)
    assert raised.value.reason == reason
    assert session.status().revision == before


def test_an_error_in_a_batch_names_the_item_and_field(session):
    with pytest.raises(forge.InvalidArgumentError) as raised:
        session.add_all([forge.belief("action", "Fine"), forge.belief("action", "Not fine", confidence=2)])
    assert (raised.value.item, raised.value.field) == (2, "confidence")


def test_a_type_checker_tells_the_two_clients_apart():
    program = """
from collections.abc import Iterator
from typing import assert_type
import forge

async def use(blocking: forge.Session, awaiting: forge.aio.Session) -> None:
    assert_type(blocking.observe("x"), forge.BeliefResult)
    assert_type(await awaiting.infer("x", because=[blocking.did("y"), "b1"]), forge.BeliefResult)
    assert_type(blocking.beliefs(), Iterator[forge.v1.Belief])
    assert_type(await anext(awaiting.beliefs()), forge.v1.Belief)
    blocking.observe("x", confidence="high")
"""
    command = [sys.executable, "-m", "mypy", "--strict", "-c", program]
    errors = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False).stdout.splitlines()[:-1]
    assert [error.split(":")[1] for error in errors] == ["11"], errors


def test_an_earlier_revision_can_be_read_and_not_written(session):
    first = session.assume("The cache is warm")
    session.retract(first, "it was cold")
    past = session.at(first.revision)
    assert forge.name_of(past.belief(first), "state") == "live"
    assert forge.name_of(session.belief(first), "state") == "retracted"
    for refused in (lambda: past.observe("Seen"), past.export, past.delete):
        with pytest.raises(forge.InvalidArgumentError, match="only a read"):
            refused()
