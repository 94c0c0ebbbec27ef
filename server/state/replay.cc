#include "server/state/replay.h"

#include "server/api/errors.h"
#include "server/state/state.h"

namespace forge::session {

Replay::Replay(State& state) : state_(state) { state_.mutable_graph().BeginLoad(); }

absl::Status Replay::Apply(const log::Record& record, const Call& call) {
  if (record.changes().empty()) return Error(v1::ERROR_REASON_DAMAGED_DATA, "it holds no change");
  for (const log::Change& change : record.changes()) {
    FORGE_RETURN_IF_ERROR(state_.Apply(record, change));
    call.GiveWay();
  }
  state_.Seal(record);
  return absl::OkStatus();
}

absl::Status Replay::Finish() {
  if (state_.mutable_graph().FinishLoad()) return absl::OkStatus();
  return Error(v1::ERROR_REASON_DAMAGED_DATA, "its beliefs depend on one another, or settle one another, in a cycle");
}

}  // namespace forge::session
