// Adding beliefs. A plan settles ids, repeats and references, and finds every error, before anything changes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/graph/cycles.h"
#include "server/write/draft.h"
#include "server/write/evidence.h"
#include "server/write/review.h"

namespace forge::session {

// What is to become of one draft.
struct Placement {
  enum class Fate : uint8_t {
    kNew,
    kKnown,   // Its id is taken by the same content.
    kRepeat,  // It has no id, and says again what a belief says.
  };

  Fate fate = Fate::kNew;
  Node node = 0;  // The number that it has, or will get.
  std::string id;
  std::vector<Bearing> bearings;  // What it refutes and confirms.
};

struct Plan {
  std::vector<Placement> placements;  // One for each draft.
  std::vector<graph::Arc> arcs;       // The edges of the new beliefs, in the order in which they are given.
  std::vector<graph::Arc> supports;   // Those of them that carry support.
};

struct PlanOptions {
  bool number_errors = false;  // Say which item is at fault.
  bool merge_repeats = true;
};

absl::StatusOr<Plan> MakePlan(const State& state, const Limits& limits, std::span<const Draft> drafts,
                              PlanOptions options);

// Carries out a plan, and uses up the drafts. `analysis` says where an item's analysis should go, or gives null.
// It gives up when the call does.
absl::Status CarryOut(Commit& commit, const Plan& plan, std::span<Draft> drafts,
                      absl::FunctionRef<v1::Analysis*(size_t item)> analysis);

// The change that adds a draft under this id. It uses up the draft.
log::Change AdditionOf(const Commit& commit, Draft& draft, const std::string& id);

// Says that a draft was not new, and what the session makes of the belief that it repeats.
void AnalyseRepeat(const State& state, const Placement& placement, v1::Analysis* analysis);

// FAILED_PRECONDITION, spelling out a loop from cycles.h.
absl::Status CycleError(std::span<const Node> loop, IdOfNode id);

}  // namespace forge::session
