"""What the judge needs from a model, and how a model fails."""

from typing import Protocol

LONGEST_REPLY = 1 << 20
"""In bytes."""

_LONGEST_QUOTE = 200


class JudgeError(Exception):
    """The judge cannot go on. The text is one line that says what to do."""


class OutageError(JudgeError):
    """The model answers nothing now, and may later."""


class UnjudgedError(JudgeError):
    """The model has no usable answer to this request. Others may fare better."""


class ChatModel(Protocol):
    """A model that answers a prompt."""

    name: str

    def complete(self, prompt: str) -> str:
        """Raises UnjudgedError when there is no reply, and JudgeError when the user must change something."""


class PairModel(Protocol):
    """A model that compares two statements."""

    name: str
    threshold: float
    """The lowest score that counts as a contradiction."""

    def compare(self, first: str, second: str) -> float:
        """How likely it is that they cannot both hold. Raises UnjudgedError for a pair that it cannot read."""


def one_line(text: str) -> str:
    """The start of another party's text, made safe to print and to store."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text.strip()[:_LONGEST_QUOTE])
    return " ".join(printable.split())
