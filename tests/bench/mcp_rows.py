"""forge-mcp beside the reference MCP memory server. One bare client speaks to both over standard input and output."""

import itertools
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import workload
from rig import SESSION, BenchError, Rig, require, run
from table import Line
from workload import Belief, Json

MEMORY_SERVER = "@modelcontextprotocol/server-memory@2026.8.31"
VENV = Path(sys.prefix)


class McpClient:
    def __init__(self, rig: Rig, command: list[str | Path], environment: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        server = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True, env=os.environ | environment
        )
        self._server = rig.cleanup.enter_context(server)
        self._ids = itertools.count(1)
        client = {"name": "forge-bench", "version": "1"}
        self._request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})

    def seconds_to_call(self, tool: Json) -> float:
        start = time.monotonic()
        result = self._request("tools/call", tool)
        seconds = time.monotonic() - start
        require(not result.get("isError"), f"{tool['name']} failed: {result}")
        return seconds

    def _send(self, message: Json) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._server.stdin, flush=True)

    def _request(self, method: str, params: Json) -> Json:
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params})
        for reply in map(json.loads, self._server.stdout or []):
            if reply.get("id") == number:
                require("result" in reply, f"{method} failed: {reply}")
                return dict(reply["result"])
        raise BenchError(f"{self._server.args!r} ended early")


def forge_add(belief: Belief) -> Json:
    item = {"id": belief.id, "kind": belief.kind, "statement": belief.statement, "depends_on": list(belief.premises)}
    return {"name": "record", "arguments": {"beliefs": [item]}}


def memory_add(*beliefs: Belief) -> Json:
    """It is given no edges, which would cost it a second call."""
    entities = [
        {"name": belief.id, "entityType": belief.kind, "observations": [belief.statement]} for belief in beliefs
    ]
    return {"name": "create_entities", "arguments": {"entities": entities}}


def mcp(rig: Rig) -> Iterator[Line]:
    """An add through forge-mcp, against one through the MCP memory server."""
    size = rig.size(10_000)
    run("npm", "install", "--prefix", VENV.parent, "--no-audit", "--no-fund", MEMORY_SERVER)
    store = {"MEMORY_FILE_PATH": str(rig.folder() / "memory.jsonl")}
    memory = McpClient(rig, [VENV.parent / "node_modules/.bin/mcp-server-memory"], store)
    memory.seconds_to_call(memory_add(*workload.session(0, size)))

    run(VENV / "bin/pip", "install", "./client/python[mcp]")
    address = rig.forge_holding(size).address
    forge = McpClient(rig, [VENV / "bin/forge-mcp", "--server", address, "--session", SESSION], {})

    beliefs = workload.session(size, size + rig.size(200, 20))
    pairs = [(forge.seconds_to_call(forge_add(b)), memory.seconds_to_call(memory_add(b))) for b in beliefs]
    ours, theirs = map(median, zip(*pairs, strict=True))
    yield Line(f"add through MCP at {size:,}", ours, "MCP memory server", theirs, at_least=5, speedup=True)
