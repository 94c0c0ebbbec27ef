"""Finds a model's files, in a folder or on Hugging Face."""

import hashlib
import json
import logging
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
import platformdirs
from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

from forge_beliefs.judge import deberta
from forge_beliefs.judge.backend import JudgeError

_GRAPHS = ("model.onnx", "onnx/model.onnx")
_WEIGHTS = "model.safetensors"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelFiles:
    contradiction_label: int
    tokenizer: Path
    graph: Path


def locate(model: str) -> ModelFiles:
    """The files of a folder, or of a name on Hugging Face, which are downloaded once.

    DeBERTa-v3 weights are converted, also once. Any other model must come with an ONNX graph.
    """
    config = json.loads(_require(model, "config.json").read_text(encoding="utf-8-sig"))
    label = _contradiction_label(model, config)
    tokenizer = _require(model, "tokenizer.json")
    if deberta.is_deberta_v3(config) and (weights := _find(model, _WEIGHTS)):
        return ModelFiles(label, tokenizer, _converted(config, weights))
    for name in _GRAPHS:
        if graph := _find(model, name):
            return ModelFiles(label, tokenizer, graph)
    raise JudgeError(
        f"{model} has neither model.onnx nor the {_WEIGHTS} of a DeBERTa-v3 model; "
        "export it with `optimum-cli export onnx`, and pass that folder"
    )


def display_name(model: str) -> str:
    """A folder goes by its last part: everybody who reads the session sees the name."""
    return Path(model).resolve().name if Path(model).is_dir() else model


def _contradiction_label(model: str, config: dict[str, Any]) -> int:
    for number, label in config.get("id2label", {}).items():
        if label.lower().startswith("contradict"):
            return int(number)
    raise JudgeError(f'{model} is not an NLI model: id2label in its config.json has no "contradiction"')


def _require(model: str, name: str) -> Path:
    if file := _find(model, name):
        return file
    raise JudgeError(f"{model} has no {name}")


def _find(model: str, name: str) -> Path | None:
    if Path(model).is_dir():
        file = Path(model, name)
        return file if file.is_file() else None
    try:
        # Asking the cache first keeps every start but the first off the network.
        cached = huggingface_hub.try_to_load_from_cache(model, name)
        if cached is not None:
            return Path(cached) if isinstance(cached, str) else None
        return Path(huggingface_hub.hf_hub_download(model, name))
    except (OSError, ValueError, EntryNotFoundError) as error:
        if isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError):
            return None  # The hub was reached, and has no such file.
        cause = str(error).strip().partition("\n")[0]
        raise JudgeError(f"{model} is no folder, and its {name} cannot be had from Hugging Face: {cause}") from None


def _converted(config: dict[str, Any], weights: Path) -> Path:
    status = weights.stat()
    identity = (deberta.GRAPH_VERSION, weights.resolve(), status.st_size, status.st_mtime_ns, config)
    folder = platformdirs.user_cache_path("forge") / "models"
    graph = folder / f"{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}.onnx"
    if not graph.exists():
        _log.info("converting the model to 8 bits, once, as %s", graph)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            unfinished = Path(scratch, graph.name)
            deberta.convert(config, weights, unfinished)
            unfinished.replace(graph)
    return graph
