// From what a caller said to what the log keeps: checking, tidying and reading. None of it needs the session's lock.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/api/limits.h"
#include "server/state/record.pb.h"
#include "server/state/state.h"

namespace forge::session {

// A valid belief that has been read, and has yet to meet a session.
struct Draft {
  log::BeliefAdded addition;
  bool changes_state = false;  // It is an action, and not a read-only one.

  const v1::NewBelief& belief() const { return addition.belief(); }
};

absl::StatusOr<Draft> MakeDraft(const v1::NewBelief& belief, const Limits& limits,
                                const claims::Vocabulary& vocabulary);

// How a stored belief reads today, with these written claims.
absl::StatusOr<claims::Reading> ReadAgain(const State& state, Node belief, std::vector<std::string> written_claims);

// Gives an edge its default type, and drops a strength of 1, so that equal edges look alike.
void Normalize(v1::Dependency& edge);

}  // namespace forge::session
