// Naming one belief as evidence for or against another: the checks that come before anything changes.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/api/limits.h"
#include "server/graph/cycles.h"
#include "server/state/state.h"

namespace forge::session {

// `evidence` is to refute or confirm `target`. Beliefs not yet added go by the numbers they will get.
struct Bearing {
  Node target = 0;
  graph::Evidence evidence;
};

using IdOfNode = absl::FunctionRef<std::string_view(Node)>;

// Refuses a belief as evidence of itself, evidence on both sides at once, and more of it than the limit allows.
absl::Status CheckBearings(const State& state, const Limits& limits, std::span<const Bearing> bearings, IdOfNode id);

// Refuses evidence whose own confidence turns on its target, once these `bearings` and these further `supports`, which
// are edges that carry support, have been added.
absl::Status RefuseCircularEvidence(const State& state, std::span<const Bearing> bearings,
                                    std::vector<graph::Arc> supports, IdOfNode id);

// "a -> b -> a", cut short if it is long.
std::string SpellLoop(std::span<const Node> loop, IdOfNode id);

}  // namespace forge::session
