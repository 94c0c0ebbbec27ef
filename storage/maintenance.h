#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

// Work on a data folder that no daemon has open. Each function locks the folder that it changes.
namespace forge::storage {

struct RepairReport {
  std::string damage;                // What was wrong. If empty, nothing was, and nothing has changed.
  std::vector<std::string> dropped;  // A phrase for each loss that could be identified.
  size_t sessions_kept = 0;
  size_t records_kept = 0;
  std::string damaged_copy;  // The folder in which the damaged database now lies, untouched.
};

// Rebuilds a damaged data folder. Each session keeps its records up to the first that is missing or
// unreadable, since the later ones were built on that.
absl::StatusOr<RepairReport> Repair(const std::string& directory);

// Checks a backup and copies it into `directory`, which must not hold a database yet.
absl::Status Restore(const std::string& backup, const std::string& directory);

}  // namespace forge::storage
