// What has to change in a project for an assistant to use Forge, or to cease to. Nothing here writes a file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/assistant/hosts.h"

namespace forge::assistant {

// An empty text stands for no file.
struct Edit {
  std::string path;  // In the project.
  std::string before;
  std::string after;
};

struct Setup {
  std::vector<Edit> edits;
  bool judge = false;
  std::string server;  // The command that starts forge-mcp.
};

// The top of the work tree; outside git, the folder that has been set up, or else the current one.
std::filesystem::path ProjectRoot();

// These fail if any file cannot be understood. An empty `judge` leaves that as it is.
absl::StatusOr<Setup> PlanSetup(const Host& host, const std::filesystem::path& root, std::optional<bool> judge);
absl::StatusOr<Setup> PlanRemoval(const Host& host, const std::filesystem::path& root);

// Whether any of the host's settings name one of Forge's programs, even if they do not parse.
bool IsSetUp(const Host& host, const std::filesystem::path& root);

// What would keep the host from using entries that are right in themselves, a sentence each.
std::vector<std::string> Obstacles(const Host& host, const std::filesystem::path& root);

}  // namespace forge::assistant
