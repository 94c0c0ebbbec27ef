"""What both agents work on: a task, its two tools, and the moves of a scripted model that needs no key."""

import math
import os

TASK = "The model's output is garbled. Normalise its weights and check the result. Keep your beliefs in Forge."

# Hosts give an MCP server few variables, so the FORGE_* ones are handed on.
FORGE_MCP = {"command": "forge-mcp", "args": ["--author", "agent"], "env": dict(os.environ)}

_LAYERS = [[0.5, -0.5], [2.0, -2.0], [1.62, -1.62]]


def normalize_weights() -> str:
    """Scales every layer to an RMS of 1."""
    for layer in range(len(_LAYERS) - 1):  # The bug: the last layer is left out.
        rms = measure_rms(layer)
        _LAYERS[layer] = [weight / rms for weight in _LAYERS[layer]]
    return "done"


def measure_rms(layer: int) -> float:
    """Returns the RMS of one layer's weights."""
    return math.sqrt(sum(weight**2 for weight in _LAYERS[layer]) / len(_LAYERS[layer]))


_ACTION = {"id": "normalize", "kind": "action", "statement": "Called normalize_weights() on all layers"}
_EXPECTATION = {
    "kind": "expectation",
    "statement": "Every layer has RMS ≈ 1.0",
    "claims": ["rms[layer=*] ~= 1.0"],
    "depends_on": ["normalize"],
}
_OBSERVATION = {"kind": "observation", "statement": "Layer 2 has RMS 1.62", "claims": ["rms[layer=2] = 1.62"]}

SCRIPTED_CALLS = [
    ("record", {"beliefs": [_ACTION, _EXPECTATION]}),
    ("normalize_weights", {}),
    ("measure_rms", {"layer": 2}),
    ("record", {"beliefs": [_OBSERVATION]}),
    ("resolve", {"id": "c1", "reason": "normalize_weights() skips the last layer", "retract": "normalize"}),
]
SCRIPTED_ANSWER = "normalize_weights() never reaches the last layer."
