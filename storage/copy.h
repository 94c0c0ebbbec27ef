#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"
#include "storage/log.h"

namespace forge::storage {

struct CopyReport {
  size_t sessions = 0;        // Of the source, all of which the target now has.
  uint64_t records = 0;       // That this run wrote.
  size_t only_in_target = 0;  // Sessions that were left as they are.
};

// Copies every session, with its uid and each record unchanged. One that the target has the beginning of is completed,
// so a copy can be run again. If the target has another history under any name, it copies nothing (ALREADY_EXISTS).
absl::StatusOr<CopyReport> CopySessions(const Log& source, Log& target);

}  // namespace forge::storage
