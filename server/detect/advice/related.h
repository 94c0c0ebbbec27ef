// Which beliefs bear on one another. This is what a reply asks about, and it decides nothing.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "server/detect/model/session_view.h"
#include "server/detect/model/weights.h"

namespace forge::detect {

// A belief that may bear on the one in question, with its value for each row of kRelatedWeights.
struct Candidate {
  Node belief = 0;
  std::array<float, kRelatedWeights.size()> features{};
  double likelihood = 0;  // From 0 to 1.
  bool pending = false;   // It is the latest expectation that has yet to be tested.
};

// The recent beliefs, the latest guesses and expectations, and the best of `neighbours`, which the index gave.
std::vector<Node> GatherCandidates(const SessionView& session, Node belief, std::span<const Node> neighbours,
                                   RelatedOptions options);

// Likeliest first, but for the latest pending expectation before the belief, which leads.
std::vector<Candidate> RankCandidates(const SessionView& session, Node belief, std::span<const Node> candidates,
                                      double least_likelihood = 0);

// The few earlier beliefs that an observation or an inference may settle. The first two of the `suspected`, in which
// the rules saw a conflict too doubtful for an alarm, are among them whatever the belief's kind.
std::vector<Node> Questions(const SessionView& session, Node belief, std::span<const Node> neighbours,
                            std::span<const Node> suspected);

}  // namespace forge::detect
