"""The build hook that compiles the repository's protos into forge.v1."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GenerateStubs(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if (root / "PKG-INFO").exists():
            return  # A source distribution has the stubs, and no protos.
        protos, source = root.parents[1] / "proto", root / "src"
        for stale in source.glob("forge/v1/*_pb2*"):
            stale.unlink()
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"--proto_path={protos}"]
        for outputs, files in [(["python", "mypy"], "*.proto"), (["grpc_python", "mypy_grpc"], "*_service.proto")]:
            flags = [f"--{output}_out={source}" for output in outputs]
            subprocess.run([*protoc, *flags, *sorted(protos.glob(f"forge/v1/{files}"))], check=True)
