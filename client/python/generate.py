"""The build hook that compiles the repository's protos into forge_beliefs.v1."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# protoc names Python's modules after the protos' folder. The API's own names stay forge.v1.
_MODULE_NAME = re.compile(r"(?<=from )forge\.v1|forge\.v1(?=\.\w+_pb2)")


class GenerateStubs(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if os.environ.get("HATCH_BUILD_HOOKS_ENABLE"):  # The platform wheel is all that an assistant needs.
            build_data["dependencies"] += self.metadata.core.optional_dependencies["mcp"]
        if (root / "PKG-INFO").exists():
            return  # A source distribution has the stubs, and no protos.
        protos = root.parents[1] / "proto"
        package = root / "src/forge_beliefs/v1"
        for stale in package.glob("*_pb2*"):
            stale.unlink()
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"--proto_path={protos}"]
        with tempfile.TemporaryDirectory() as scratch:
            for outputs, files in [(["python", "mypy"], "*.proto"), (["grpc_python", "mypy_grpc"], "*_service.proto")]:
                flags = [f"--{output}_out={scratch}" for output in outputs]
                subprocess.run([*protoc, *flags, *sorted(protos.glob(f"forge/v1/{files}"))], check=True)
            for stub in Path(scratch).glob("forge/v1/*"):
                (package / stub.name).write_text(_MODULE_NAME.sub("forge_beliefs.v1", stub.read_text()))
