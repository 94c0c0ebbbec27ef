// What differs between the coding assistants.
#pragma once

#include <array>
#include <string_view>

#include "absl/status/statusor.h"

namespace forge::assistant {

// The files go by their paths in a project.
struct Host {
  std::string_view name;  // Also that of the judge's preset.
  std::string_view servers_file;
  std::string_view hooks_file;
  std::string_view instructions_file;
  std::array<std::string_view, 3> events;  // The last may be empty.
  std::string_view refusal;                // The decision that keeps the agent working.
  int hook_timeout = 0;                    // In the host's own unit.
  std::string_view approvals_key;          // Of the list, in `hooks_file`, of the servers that may start.
  bool takes_byte_order_mark = false;
  bool takes_comments = false;
  std::string_view next_steps;  // What only the user can do.
};

inline constexpr std::string_view kStartEvent = "SessionStart";
// Gemini CLI has no event after it compresses, so it is briefed at each prompt.
inline constexpr std::string_view kPromptEvent = "BeforeAgent";

inline constexpr auto kHosts = std::to_array<Host>({
    {.name = "claude-code",
     .servers_file = ".mcp.json",
     .hooks_file = ".claude/settings.json",
     // A new CLAUDE.md would hide the project's AGENTS.md.
     .instructions_file = ".claude/rules/forge.md",
     .events = {kStartEvent, "Stop"},
     .refusal = "block",
     .hook_timeout = 10,
     .approvals_key = "enabledMcpjsonServers",
     .takes_byte_order_mark = true,
     .next_steps = "Start Claude Code in the project's top folder, and trust that folder."},
    {.name = "codex",
     .servers_file = ".codex/config.toml",
     .hooks_file = ".codex/hooks.json",
     .instructions_file = "AGENTS.md",
     .events = {kStartEvent, "Stop"},
     .refusal = "block",
     .hook_timeout = 10,
     .next_steps =
         "Start Codex, trust the project, and then trust both hooks in /hooks. Its sandbox keeps `run` from "
         "reaching the daemon, unless you approve the command or set sandbox_workspace_write.network_access."},
    {.name = "gemini",
     .servers_file = ".gemini/settings.json",
     .hooks_file = ".gemini/settings.json",
     .instructions_file = "GEMINI.md",
     .events = {kStartEvent, "AfterAgent", kPromptEvent},
     .refusal = "deny",
     .hook_timeout = 10'000,
     .takes_comments = true,
     .next_steps = "Start Gemini CLI in the project's top folder, and trust that folder."},
});

// In any letter case.
absl::StatusOr<const Host*> FindHost(std::string_view name);

}  // namespace forge::assistant
