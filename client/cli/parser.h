#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command.h"

namespace forge::cli {

struct Invocation {
  // Null when the command line asks only for `text`: help, or the version.
  const Command* command = nullptr;
  Arguments arguments;
  std::string text;
};

// The result points into `commands`.
absl::StatusOr<Invocation> ParseCommandLine(const std::vector<Command>& commands, int argc, const char* const* argv);

}  // namespace forge::cli
