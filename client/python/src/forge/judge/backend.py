"""What the judge needs from a model."""

from dataclasses import dataclass
from typing import Protocol


class JudgeError(Exception):
    """The judge cannot go on. The text is one line that says what to do."""


class OutageError(JudgeError):
    """The model cannot be reached now, and may be later."""


class UnjudgedError(JudgeError):
    """The model has no usable answer for this pair. Other pairs may fare better."""


@dataclass(frozen=True)
class Opinion:
    """How likely it is, from 0 to 1, that two statements cannot both hold."""

    score: float
    reason: str = ""


class Backend(Protocol):
    """A model that compares statements."""

    name: str
    threshold: float
    """The lowest score that counts as a contradiction."""

    def compare(self, first: str, second: str) -> Opinion:
        """Raises one of the errors above when it has no opinion."""
