"""Asks a local cross-encoder that was trained on natural language inference."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from forge_beliefs.judge import model_files
from forge_beliefs.judge.backend import JudgeError, UnjudgedError
from forge_beliefs.judge.deberta import MAX_TOKENS

_MOST_THREADS = 4


class CrossEncoder:
    """Reads each statement as the premise of the other, and gives the lower probability of contradiction.

    A contradiction holds both ways round. The model's mistakes often hold only one way, as when a statement is
    found to contradict anything at all because it has a "never" in it.
    """

    def __init__(self, model: str, *, threshold: float, threads: int | None = None) -> None:
        """`model` is a folder, or a name on Hugging Face."""
        self.name = model_files.display_name(model)
        self.threshold = threshold
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or min(os.cpu_count() or 1, _MOST_THREADS)
        # Threads that spin between steps would take the processor from the daemon.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            files = model_files.locate(model)
            self._label = files.contradiction_label
            self._encode = _encoder(files.tokenizer)
            self._session = onnxruntime.InferenceSession(files.graph, options, ["CPUExecutionProvider"])
        except JudgeError:
            raise
        except Exception as error:  # The libraries' errors for a damaged file have no narrower base.
            raise JudgeError(f"cannot load the model {model}: {error}") from error

    def compare(self, first: str, second: str) -> float:
        score = self.contradiction(first, second)
        if score >= self.threshold:
            score = min(score, self.contradiction(second, first))
        return score

    def contradiction(self, premise: str, hypothesis: str) -> float:
        """The model's probability that the premise contradicts the hypothesis."""
        pair = self._encode(premise, hypothesis)
        if len(pair) > MAX_TOKENS:
            # Cutting them short could drop the very words that reconcile them.
            raise UnjudgedError(f"together they are longer than {MAX_TOKENS} tokens")
        columns = {"input_ids": pair.ids, "attention_mask": pair.attention_mask, "token_type_ids": pair.type_ids}
        inputs = {wanted.name: np.array([columns[wanted.name]], np.int64) for wanted in self._session.get_inputs()}
        logits = self._session.run(None, inputs)[0][0]
        odds = np.exp(logits - logits.max())
        return float(odds[self._label] / odds.sum())


def _encoder(file: Path) -> Callable[[str, str], Any]:
    """Encodes a pair whole and unpadded. With `encode_special_tokens`, a "[SEP]" in a statement stays text."""
    tokenizer: Any = Tokenizer.from_file(str(file))
    if hasattr(tokenizer, "compile"):
        compiled = tokenizer.compile()
        return lambda *pair: compiled.encode(pair, encode_special_tokens=True, padding=None, truncation=None)
    # The API from before tokenizers 1.0, to which transformers is pinned.
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return lambda *pair: tokenizer.encode(*pair)
