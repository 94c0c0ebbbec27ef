// From stored records back to a session.
#pragma once

#include "absl/status/status.h"
#include "server/api/call.h"
#include "server/state/record.pb.h"

namespace forge::session {

class State;

// Builds a new state from its records, with one pass over the graph at the end. After a failure, discard the state.
class Replay {
 public:
  explicit Replay(State& state);

  absl::Status Apply(const log::Record& record, const Call& call);
  absl::Status Finish();

 private:
  State& state_;
};

}  // namespace forge::session
