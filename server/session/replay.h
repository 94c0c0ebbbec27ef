// From stored records back to a session.
#pragma once

#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/session/record.pb.h"
#include "storage/log.h"

namespace forge::session {

class State;

// Parses the durable records from `first` to `last` for `visit`, which may change them but not keep them. Its first
// error ends the read and is returned. With a `mention`, records that do not hold those bytes are passed over.
absl::Status ReadRecords(const storage::Log& log, std::string_view uid, uint64_t first, uint64_t last,
                         absl::FunctionRef<absl::Status(uint64_t revision, log::Record& record)> visit,
                         std::string_view mention = {});

// Builds a new state from its records, with one pass over the graph at the end. After a failure, discard the state.
class Replay {
 public:
  explicit Replay(State& state);

  absl::Status Apply(const log::Record& record);
  absl::Status Finish();

 private:
  State& state_;
};

}  // namespace forge::session
