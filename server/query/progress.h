// Where an investigation has got to: its beliefs, sorted under the headings that the briefing and the report share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/api/call.h"
#include "server/state/state.h"
#include "server/view/sentences.h"

namespace forge::session {

// Each list is oldest first. The cause and the fix of a solved session are in none of them.
struct Progress {
  using WorkTrees = google::protobuf::RepeatedPtrField<v1::WorkTree>;
  static absl::StatusOr<Progress> Of(const State& state, const WorkTrees& trees, const Call& call);

  std::optional<Node> cause;  // While the session is solved.
  std::optional<Node> fix;

  std::vector<Node> ruled_out;  // Dead ends that are not attempts.
  std::vector<Node> fallen;     // Hypotheses and conclusions that collapsed with a premise.
  std::vector<Node> attempts;
  std::vector<Node> other_changes;  // Those of which nothing was expected, and that undid nothing.
  std::vector<Node> confirmed;
  std::vector<Node> hypotheses;    // From here on, the open ones.
  std::vector<Node> expectations;  // Pending.
  std::vector<Node> guesses;       // Assumptions and inferences.
  std::vector<Node> observations;  // Those that are not outdated, and are evidence for nothing.

  std::vector<std::string> stale;  // A warning for each stale run on which a belief rests.
  std::string conclusion_doubt;    // The same for the conclusion.
  std::vector<std::string> roots;  // Of the work trees on which those two turn.
};

// One sentence or two on what to do now.
std::string NextStep(const State& state, const Progress& progress, const Narrator& narrator);

// "solved", "not solved yet", ...
std::string_view StateName(v1::SessionState state);

}  // namespace forge::session
