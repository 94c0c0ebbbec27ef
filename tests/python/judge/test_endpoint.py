"""The endpoint back end, against a server that misbehaves on cue."""

import socket
from contextlib import closing

import pytest
from forge.judge.backend import JudgeError, UnjudgedError
from forge.judge.endpoint import Endpoint

NOTHING = '{"conflicts": [], "met": []}'


@pytest.fixture
def pauses():
    return []


def connect(url, pauses, timeout=30, **options):
    return closing(Endpoint(url, "tiny", max_output_tokens=99, timeout=timeout, sleep=pauses.append, **options))


@pytest.fixture
def endpoint(chat, pauses):
    with connect(chat.url, pauses, api_key="sesame") as connected:
        yield connected


def test_a_request_has_the_prompt_a_schema_and_a_cap(chat, endpoint):
    assert endpoint.complete("ünïcode") == NOTHING
    (request,) = chat.requests
    assert request["messages"] == [{"role": "user", "content": "ünïcode"}]
    assert request["response_format"]["json_schema"]["strict"]
    assert (request["model"], request["key"], request["max_tokens"]) == ("tiny", "Bearer sesame", 99)


def test_fields_that_an_endpoint_refuses_by_name_are_changed_for_good(chat, endpoint):
    refusals = [b"Use 'max_completion_tokens' instead", b"response_format is not supported"]
    chat.script += [lambda r, body=body: r.reply(400, body) for body in refusals]
    assert endpoint.complete("a") == endpoint.complete("b") == NOTHING
    assert len(chat.requests) == 4
    assert chat.requests[-1]["max_completion_tokens"] == 99
    assert not chat.requests[-1].keys() & {"max_tokens", "response_format"}


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_the_url_may_end_in_any_usual_way(chat, pauses, ending):
    with connect(chat.url + ending, pauses) as endpoint:
        endpoint.complete("a")
    assert [(request["path"], request["key"]) for request in chat.requests] == [("/v1/chat/completions", None)]


def test_a_proxy_is_not_used_for_this_machine(chat, pauses, monkeypatch):
    monkeypatch.setenv("http_proxy", chat.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    with connect(chat.url, pauses) as endpoint:
        endpoint.complete("a")
    assert chat.requests[0]["path"] == "/v1/chat/completions"  # A proxy is sent the whole URL.


def test_a_rate_limit_is_waited_out_as_asked_but_not_for_ever(chat, endpoint, pauses):
    chat.script += [lambda r, wait=wait: r.reply(429, headers={"Retry-After": wait}) for wait in ("7", "86400")]
    assert endpoint.complete("a") == NOTHING
    assert pauses == [7, 60]


def test_failures_back_off_and_then_give_up(chat, endpoint, pauses):
    chat.script += [lambda r: r.reply(503, b"loading", {"Retry-After": "soon"})] * 3
    with pytest.raises(UnjudgedError, match=r"failed 3 times \(HTTP 503: loading\)"):
        endpoint.complete("a")
    assert len(pauses) == 2
    assert pauses == sorted(set(pauses))


@pytest.mark.parametrize("fault", ["stall", "trickle"])
def test_a_slow_answer_times_out(chat, pauses, fault):
    chat.script.append(lambda r: getattr(r, fault)())
    with connect(chat.url, pauses, timeout=0.1) as endpoint, pytest.raises(UnjudgedError, match=r"within 0\.1 s"):
        endpoint.complete("a")


def test_a_dropped_connection_is_retried(chat, endpoint, pauses):
    chat.script.append(lambda r: None)
    assert endpoint.complete("a") == NOTHING
    assert len(pauses) == 1


def test_nothing_listening_is_no_answer(pauses):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with connect(f"http://127.0.0.1:{silent.getsockname()[1]}", pauses) as endpoint, pytest.raises(UnjudgedError):
            endpoint.complete("a")


UNUSABLE = {
    "not JSON": (200, b"<html>\xff", "holds no answer"),
    "no choices": (200, b'{"choices": []}', "holds no answer"),
    "nested deeply": (200, b"[" * 100_000, "holds no answer"),
    "refusal": (200, b'{"choices": [{"message": {"content": null}}]}', "holds no answer"),
    "cut short": (200, b'{"choices": [{"finish_reason": "length"}]}', "raise --max-output-tokens"),
    "endless": (200, b" " * 2_000_000, "longer than 1 MiB"),
    "refused": (400, b"too long", "HTTP 400: too long"),
    "moderated": (403, b"flagged", "HTTP 403: flagged"),
}


@pytest.mark.parametrize(("status", "body", "complaint"), UNUSABLE.values(), ids=UNUSABLE)
def test_an_unusable_reply_is_explained(chat, endpoint, status, body, complaint):
    chat.script.append(lambda r: r.reply(status, body))
    with pytest.raises(UnjudgedError, match=complaint):
        endpoint.complete("a")


@pytest.mark.parametrize("status", [307, 401, 404])
def test_a_wrong_key_or_place_stops_the_judge_and_no_redirect_is_followed(chat, endpoint, status):
    chat.script.append(lambda r: r.reply(status, headers={"Location": chat.url}))
    with pytest.raises(JudgeError, match=f"HTTP {status}.*check --endpoint") as failure:
        endpoint.complete("a")
    assert type(failure.value) is JudgeError
