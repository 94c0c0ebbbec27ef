"""Statements and claims that are within the limits, and as costly as they can be made. Each call gives another."""

import random
from collections.abc import Callable

STATEMENT_BYTES = 16 << 10
CLAIMS_PER_BELIEF = 64

_rng = random.Random(1)
_PARTS = ["order", "cart", "payment", "retry", "cache", "session", "token", "route", "filter", "pool", "batch", "queue"]


def _name() -> str:
    return "".join(part.title() for part in _rng.sample(_PARTS, 2))


def _filled(piece: Callable[[], str], separator: str) -> str:
    pieces: list[str] = []
    room = STATEMENT_BYTES
    while (room := room - len(((text := piece()) + separator).encode())) >= 0:
        pieces.append(text)
    return separator.join(pieces)


def _frame() -> str:
    owner = _name()
    return f"\tat com.shop.{_rng.choice(_PARTS)}.{owner}.on{_name()}({owner}.java:{_rng.randrange(900)})"


def trace() -> str:
    return "\n".join([f"java.lang.IllegalStateException: {_name()} is closed", *(_frame() for _ in range(29))])


def _log_line() -> str:
    time = f"2026-03-01T10:{_rng.randrange(60):02}:{_rng.randrange(60):02}.{_rng.randrange(1000):03}Z"
    return f"{time} WARN {_name()} request={_rng.getrandbits(64):x} took {_rng.randrange(900)} ms, retrying"


def log() -> str:
    return _filled(_log_line, "\n")


def numbers() -> str:
    return _filled(lambda: str(_rng.randrange(10**6)), ", ")


def _sentence() -> str:
    return f"The {_rng.choice(_PARTS)} {_rng.choice(_PARTS)} size is {_rng.randrange(900)} bytes"


STATEMENTS: dict[str, Callable[[], str]] = {
    "a 30-line Java trace": trace,
    "16 KiB of stack frames": lambda: _filled(_frame, "\n"),
    "16 KiB of log": log,
    "16 KiB of numbers": numbers,
    "16 KiB of measurements in prose": lambda: _filled(_sentence, ". "),
    "16 KiB of comparisons in prose": lambda: _filled(lambda: f"{_name()} is faster than {_name()}", ". "),
    "16 KiB of rules in prose": lambda: _filled(lambda: f"If {_name()} is enabled, {_name()} fails", ". "),
    "one sentence of 16 KiB": lambda: _filled(_sentence, " and "),
    "16 KiB of brackets and quotes": lambda: _filled(lambda: _rng.choice("([{'\"`1,"), ""),
    "16 KiB of Chinese": lambda: _filled(lambda: chr(_rng.randrange(0x4E00, 0x9000)), ""),
    "one word of 16 KiB": lambda: _filled(lambda: _rng.choice(["12:", "3-", "4."]), ""),
}


def _inequality(terms: int, names: int) -> str:
    addends = (f"{_rng.uniform(1, 97):.3f} * v{name}" for name in _rng.sample(range(names), terms))
    return "".join(f" {_rng.choice('+-')} {addend}" for addend in addends)[3:] + f" > {_rng.randrange(1000)}"


def inequalities() -> list[str]:
    return [_inequality(8, 60) for _ in range(6)]


def _many(claim: Callable[[], str]) -> Callable[[], list[str]]:
    return lambda: [claim() for _ in range(CLAIMS_PER_BELIEF)]


def _flag() -> str:
    return f"{_rng.choice(['', 'not '])}f{_rng.randrange(90)}"


def _options() -> str:
    return ", ".join(f"o{number}" for number in _rng.sample(range(1500), 1000))


CLAIMS: dict[str, Callable[[], list[str]]] = {
    "6 inequalities of 8 terms": inequalities,
    "64 inequalities of 15 terms": _many(lambda: _inequality(15, 60)),
    "64 inequalities of 31 terms": _many(lambda: _inequality(31, 400)),
    "64 rules": _many(lambda: f"{_flag()} and {_flag()} -> {_flag()}"),
    "64 bounds on one name": _many(lambda: f"load[node=*, run={_rng.randrange(4)}] < {_rng.randrange(900)}"),
    "64 choices of 1,000 words": _many(lambda: f"codec in {{{_options()}}}"),
}
