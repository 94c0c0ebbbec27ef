#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace forge {

// Reads a file that a person saved, or a pipe, as UTF-8 with no byte-order mark and with line feeds alone. UTF-16 is
// known by its mark. An error calls the file `what`.
absl::StatusOr<std::string> ReadTextFile(const std::string& path, std::string_view what);

}  // namespace forge
