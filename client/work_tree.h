// Telling whether the files of a git work tree have changed. Internal to the library and forge-client.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/process.h"

namespace forge::client {

inline constexpr std::chrono::seconds kLongestLook{5};

// What git prints in `folder`, without the last line break. Nothing outside git, or on any other failure.
std::optional<std::string> Git(const std::filesystem::path& folder, std::vector<std::string> arguments);

// The top of the work tree that holds the folder.
std::optional<std::string> WorkTreeRoot(const std::filesystem::path& folder);

struct Fingerprints {
  std::string all;      // Of every file that git does not ignore, but for the litter of common tools.
  std::string tracked;  // Without those that were never added.
};

// They follow the files' contents, so staging and committing change nothing in `all`. Nothing is written to the
// repository. It gives up after kLongestLook.
absl::StatusOr<Fingerprints> Fingerprint(const std::filesystem::path& root);

}  // namespace forge::client
