// Lets an option that repeats take several values at once, as in `--depends-on b1 b2`.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command.h"

namespace forge::cli {

// Gives each further value an option of its own: `--depends-on b1 --depends-on b2`. The command's arguments come
// first, so any that it still lacks are taken from the end of a list; if several lists could supply them, it fails.
// `words` are the whole command line but the program's name.
absl::StatusOr<std::vector<std::string>> SpreadValueLists(const std::vector<std::string>& words, const Command& command,
                                                          const std::vector<Parameter>& globals);

}  // namespace forge::cli
