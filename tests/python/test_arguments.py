"""What the Python clients make of the values that they are given."""

import inspect
import os
import pwd

import pytest

import forge
from forge import v1


def test_a_plain_source_is_a_citation(session):
    assert session.assume("It is thread-safe", source="pool.py").belief.source.documentation.citation == "pool.py"


def test_a_lone_value_an_iterator_or_none_will_do(session):
    first = session.add_all(forge.belief("observation", "The disk is local")).ids[0]
    second = session.infer("Reads are fast", because=iter([first]), claims=None, id=None).belief
    assert [edge.id for edge in second.depends_on] == [first]
    assert next(session.watch(from_revision=1, kinds="belief_added")).belief_ids == [first]
    assert session.retract(second, None).belief.retraction.reason == ""
    assert (
        session.did("Tuned it", source={"execution": {"function": "tune"}}).belief.source.execution.function == "tune"
    )


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        (lambda session: session.observe(42), "statement"),
        (lambda session: session.observe(None), "statement"),
        (lambda session: session.observe("x", confidence="high"), "confidence"),
        (lambda session: session.observe("x", source=42), "source"),
        (lambda session: session.observe("x", source={"file": "a.py"}), "source"),
        (lambda session: session.observe("x", refutes=["b1", 2]), "refutes"),
        (lambda session: session.observe("x", claims={"size": 4}), "claims"),
        (lambda session: session.observe("x", sample="yes"), "sample"),
        (lambda session: session.infer("x", becuase="b1"), "becuase"),
        (lambda session: session.add_all(["x"]), "beliefs"),
        (lambda session: session.beliefs(depth=-1), "depth"),
        (lambda session: session.status(max_tokens="many"), "max_tokens"),
        (lambda session: session.watch(after=["x"]), "after"),
        (lambda session: session.client.call("GetBelief", v1.GetBeliefResponse), "request"),
        (lambda session: forge.edge("b1", strength="firm"), "strength"),
        (lambda session: forge.connect(server=session.name, timeout="1s"), "timeout"),
    ],
)
def test_a_wrong_argument_is_named(session, call, argument):
    with pytest.raises(forge.InvalidArgumentError, match=argument) as raised:
        call(session)
    assert raised.value.field == argument
    assert isinstance(raised.value, TypeError)


@pytest.mark.parametrize("module", [forge, forge.aio])
def test_every_argument_of_every_method_is_checked(daemon, module):
    session = module.connect(server=daemon.address)
    tried = 0
    for owner in (session, session.client):
        for name, method in inspect.getmembers(type(owner), inspect.isfunction):
            if name.startswith("_"):
                continue
            _, *parameters = inspect.signature(method).parameters.values()
            named = [each for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
            valid = {"request": v1.GetBeliefRequest(), "response": v1.GetBeliefResponse, "export": b""}
            valid |= {"beliefs": []}
            required = {each.name: valid.get(each.name, "b1") for each in named if each.default is each.empty}
            for wrong in named:
                with pytest.raises(forge.ArgumentTypeError, match=f"^{wrong.name} must be"):
                    method(owner, **required | {wrong.name: object()})
                tried += 1
    assert tried > 80


@pytest.mark.parametrize(
    "call", [lambda session: session.did("\ud800"), lambda session: session.related("b1", limit=2**40)]
)
def test_what_protobuf_cannot_hold_is_an_error_of_the_sdk(session, call):
    with pytest.raises(forge.InvalidArgumentError, match="cannot send"):
        call(session)


def test_the_author_is_the_account_when_no_variable_names_it(daemon, monkeypatch):
    for variable in ("USER", "LOGNAME", "LNAME", "USERNAME"):
        monkeypatch.delenv(variable, raising=False)
    with forge.connect(server=daemon.address) as session:
        assert session.did("Began").belief.author == pwd.getpwuid(os.getuid()).pw_name
