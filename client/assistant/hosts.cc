#include "client/assistant/hosts.h"

#include "absl/strings/ascii.h"

namespace forge::assistant {

absl::StatusOr<const Host*> FindHost(std::string_view name) {
  for (const Host& host : kHosts) {
    if (host.name == absl::AsciiStrToLower(std::string(name))) return &host;
  }
  return absl::InvalidArgumentError("the assistant must be claude-code, codex or gemini");
}

}  // namespace forge::assistant
