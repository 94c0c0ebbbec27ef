#pragma once

#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/state/record.pb.h"
#include "storage/log.h"

namespace forge::session {

// Parses the durable records from `first` to `last` for `visit`, which may change them but not keep them. Its first
// error ends the read and is returned. With a `mention`, records that do not hold those bytes are passed over.
absl::Status ReadRecords(const storage::Log& log, std::string_view uid, uint64_t first, uint64_t last,
                         absl::FunctionRef<absl::Status(uint64_t revision, log::Record& record)> visit,
                         std::string_view mention = {});

}  // namespace forge::session
