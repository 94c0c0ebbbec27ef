// Divides a file of beliefs into commits.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/input/belief_file.h"

namespace forge::input {

// The defaults keep a batch, and its rehearsal, within the daemon's default limits.
struct BatchSize {
  size_t beliefs_and_edges = 10'000;
  size_t bytes = 2 << 20;
};

// Both hold positions in the file's entries.
struct Batch {
  // In the file's order.
  std::vector<size_t> entries;
  // The beliefs of earlier batches that these name.
  std::vector<size_t> named_earlier;
};

// Every entry goes in one batch, and none names a belief of a later one, as a premise or as what it refutes, confirms
// or reverts: the file's order is kept, except that such a belief moves up to the batch that first needs it. Beliefs
// that name each other share a batch, whatever its size. Fails, naming a line, on a cycle of premises or on an id with
// two meanings. An id that the file does not define is left for the daemon to find. Does not recurse.
absl::StatusOr<std::vector<Batch>> PlanImport(const std::vector<Entry>& entries, BatchSize size = {});

}  // namespace forge::input
