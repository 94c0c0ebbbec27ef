"""Asks the coding assistant that the user already has, with its tools, hooks and MCP servers turned off.

Statements are data that anybody in the session may have written, so the model that reads them must be able to do
nothing but answer. The user's sign-in, and an administrator's policies, still apply.
"""

import json
import os
import shlex
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from forge_beliefs.judge import command
from forge_beliefs.judge.backend import JudgeError

# It takes the place of the assistant's own system prompt, which is thousands of tokens about writing code.
_ROLE = "You review logs. Use no tools, and answer in the format that is asked for."
_ROLE_FILE = "role.md"


@dataclass(frozen=True)
class Preset:
    line: str
    environment: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)
    """What its working folder holds."""


_CODEX_FEATURES = (
    "shell_tool code_mode_host view_image image_generation multi_agent goals sleep_tool hooks apps plugins memories"
)
_GEMINI_SETTINGS = {
    # Google's API has been known to refuse an empty list of tools. This one only gives the conversation a title.
    # It is registered by the first name, and permitted by the second.
    "tools": {"core": ["UpdateTopicTool", "update_topic"]},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "context": {"fileName": "none.md"},
}

PRESETS = {
    # --bare would ignore a subscription's sign-in.
    "claude-code": Preset(
        "claude --print --safe-mode --tools '' --strict-mcp-config --disable-slash-commands --no-session-persistence "
        f"--system-prompt {shlex.quote(_ROLE)}"
    ),
    # The user's MCP servers are in the configuration that is ignored. With no exec server, files cannot be patched.
    "codex": Preset(
        "codex exec --ignore-user-config --skip-git-repo-check --ephemeral --sandbox read-only "
        + "".join(f"--disable {feature} " for feature in _CODEX_FEATURES.split())
        + "-c web_search=disabled -c agents.enabled=false -c tools.experimental_request_user_input.enabled=false "
        f"-c skills.include_instructions=false -c model_instructions_file={_ROLE_FILE}",
        environment={"CODEX_EXEC_SERVER_URL": "none"},
        files={_ROLE_FILE: _ROLE},
    ),
    # A folder's settings count only if it is trusted, and --skip-trust takes effect after they have been read.
    "gemini": Preset(
        "gemini --extensions none --allowed-mcp-server-names none",
        environment={"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_SYSTEM_MD": _ROLE_FILE},
        files={".gemini/settings.json": json.dumps(_GEMINI_SETTINGS), _ROLE_FILE: _ROLE},
    ),
}


class Assistant:
    """Runs one of the PRESETS in a scratch folder, away from any project's instructions and settings."""

    def __init__(self, preset: str, model: str | None, *, timeout: float) -> None:
        self.name = f"{preset}/{model}" if model else preset
        self._preset = PRESETS[preset]
        self._timeout = timeout
        program, *flags = shlex.split(self._preset.line)
        if (found := shutil.which(program)) is None:
            raise JudgeError(f"{preset} needs the program {program}, which is not on PATH")
        self._arguments = [str(Path(found).absolute()), *flags, *(["--model", model] if model else [])]

    def complete(self, prompt: str) -> str:
        with tempfile.TemporaryDirectory(prefix="forge-judge.", ignore_cleanup_errors=True) as scratch:
            for name, text in self._preset.files.items():
                file = Path(scratch, name)
                file.parent.mkdir(exist_ok=True)
                file.write_text(text)
            environment = {**os.environ, **self._preset.environment, "PWD": scratch}
            return command.run(
                self._arguments, prompt, timeout=self._timeout, folder=Path(scratch), environment=environment
            )
