"""Asks a chat model behind an OpenAI-compatible endpoint."""

import json
import logging
import random
import time
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

import httpx

from forge_beliefs.judge.answer import SCHEMA
from forge_beliefs.judge.backend import LONGEST_REPLY, JudgeError, UnjudgedError, one_line

_ATTEMPTS = 3
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 60.0

_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_MISCONFIGURED = (HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED)
_FORMAT = {"type": "json_schema", "json_schema": {"name": "judgement", "strict": True, "schema": SCHEMA}}

_log = logging.getLogger(__name__)


class Endpoint:
    """Sends each prompt as one message, with a cap on the answer's length."""

    def __init__(
        self,
        url: str,
        model: str,
        *,
        api_key: str = "",
        timeout: float,
        max_output_tokens: int,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.name = model
        self._url = _completions_url(url)
        self._timeout = timeout
        self._sleep = sleep
        self._fields: dict[str, Any] = {"model": model, "max_tokens": max_output_tokens, "response_format": _FORMAT}
        if not (api_key.isascii() and api_key.isprintable()):
            raise JudgeError("the API key holds characters that a header cannot carry")
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {api_key}"} if api_key else {},
            timeout=timeout,
            # A proxy in the environment would take a local model's traffic off the machine.
            trust_env=self._url.host not in ("localhost", "127.0.0.1", "::1"),
        )

    def close(self) -> None:
        self._client.close()

    def complete(self, prompt: str) -> str:
        while True:
            response, body = self._send(self._fields | {"messages": [{"role": "user", "content": prompt}]})
            if response.is_success:
                return _content(body)
            refusal = f"the endpoint refused ({_describe(response, body)})"
            if response.status_code in _MISCONFIGURED or not response.is_client_error:
                raise JudgeError(f"{refusal}; check --endpoint, --model and FORGE_JUDGE_API_KEY")
            if not self._adapt(body):
                raise UnjudgedError(refusal)

    def _adapt(self, refusal: bytes) -> bool:
        """Changes a field that this endpoint names as one that it does not take."""
        if b"max_completion_tokens" in refusal and "max_tokens" in self._fields:
            self._fields["max_completion_tokens"] = self._fields.pop("max_tokens")
            return True
        named = b"response_format" in refusal or b"json_schema" in refusal
        return named and self._fields.pop("response_format", None) is not None

    def _send(self, request: dict[str, Any]) -> tuple[httpx.Response, bytes]:
        """Retries what may pass soon: lost connections, 408, 429 and 5xx."""
        for attempt in range(1, _ATTEMPTS + 1):
            pause = _FIRST_PAUSE * 2 ** (attempt - 1) * random.uniform(1, 1.5)
            try:
                response, body = self._post(request)
            except httpx.TimeoutException:
                raise UnjudgedError(f"the endpoint gave no answer within {self._timeout:g} s") from None
            except httpx.RequestError as error:
                trouble = one_line(str(error))
            else:
                if not (response.is_server_error or response.status_code in _PASSING):
                    return response, body
                trouble = _describe(response, body)
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    pause = max(pause, min(float(asked), _LONGEST_PAUSE))
            if attempt < _ATTEMPTS:
                _log.warning("the endpoint failed (%s); trying again in %.1f s", trouble, pause)
                self._sleep(pause)
        raise UnjudgedError(f"the endpoint failed {_ATTEMPTS} times ({trouble})")

    def _post(self, request: dict[str, Any]) -> tuple[httpx.Response, bytes]:
        # httpx times each read, so a reply that trickles needs a deadline of its own.
        deadline = time.monotonic() + self._timeout
        body = bytearray()
        with self._client.stream("POST", self._url, json=request) as response:
            for piece in response.iter_bytes():
                body += piece
                if len(body) > LONGEST_REPLY:
                    raise UnjudgedError("the endpoint's answer is longer than 1 MiB")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("past the deadline")
        return response, bytes(body)


def _completions_url(base: str) -> httpx.URL:
    advice = "--endpoint takes a URL such as http://localhost:8080/v1"
    try:
        url = httpx.URL(base)
    except httpx.InvalidURL:
        raise JudgeError(advice) from None
    if url.scheme not in ("http", "https") or not url.host:
        raise JudgeError(advice)
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    return url.copy_with(path=f"{path}/chat/completions")


def _content(body: bytes) -> str:
    try:
        reply = json.loads(body)
    except (ValueError, RecursionError):
        reply = None
    match reply:
        case {"choices": [{"finish_reason": "length"}, *_]}:
            raise UnjudgedError("the endpoint cut its answer short; raise --max-output-tokens")
        case {"choices": [{"message": {"content": str(content)}}, *_]}:
            return content
    raise UnjudgedError(f"the endpoint's reply holds no answer: {one_line(body.decode(errors='replace'))}")


def _describe(response: httpx.Response, body: bytes) -> str:
    return f"HTTP {response.status_code}: {one_line(body.decode(errors='replace'))}"
