"""Keeps the tool list short, for a host puts all of it in the model's context on every turn."""

from typing import Any

from mcp.types import Tool

# Every tool has the same reply, which docs/mcp.md describes. Its whole schema, once a tool, would outweigh the rest.
_REPLY_SCHEMA = {"type": "object"}
_LEFT_OUT = ("title", "default", "additionalProperties", "minItems")


def lean(tool: Tool) -> Tool:
    return tool.model_copy(update={"input_schema": _lean(tool.input_schema), "output_schema": _REPLY_SCHEMA})


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in schema.items() if key not in _LEFT_OUT}
    if "properties" in kept:
        kept["properties"] = {name: _lean(each) for name, each in kept["properties"].items()}
    if "items" in kept:
        kept["items"] = _lean(kept["items"])
    return kept
