// A project's own session. `forge-client setup` writes the file that names it, and every client reads it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace forge::client {

// Its first line that is no comment names the session. There "{branch}" stands for the git branch.
inline constexpr char kSessionFile[] = ".forge-session";

// In the folder or above it, as far as the top of its repository.
std::optional<std::filesystem::path> FindSessionFile(const std::filesystem::path& folder);

// The session that such a file names, or else "default".
absl::StatusOr<std::string> ProjectSession(const std::filesystem::path& folder);

}  // namespace forge::client
