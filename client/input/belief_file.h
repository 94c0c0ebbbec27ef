// The file that `forge-client import` reads: JSON Lines, or a JSON array, of NewBelief.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "forge/v1/belief.pb.h"

namespace forge::input {

struct Entry {
  v1::NewBelief belief;
  size_t line = 0;  // Where it begins, counted from 1.
};

// Takes UTF-8, or any Unicode with a byte-order mark; any line ending and layout; comments and Markdown fences between
// beliefs; keys, kinds and types in any letter case; numbers in quotation marks; null for an absent field; one value
// for a list of one; an id for a dependency. Unknown and repeated keys are errors, lest a typing mistake lose data.
// Takes linear time.
absl::StatusOr<std::vector<Entry>> ParseBeliefFile(std::string_view bytes);

// INVALID_ARGUMENT, as "line 3: `problem`".
absl::Status ErrorAtLine(size_t line, const std::string& problem);

}  // namespace forge::input
