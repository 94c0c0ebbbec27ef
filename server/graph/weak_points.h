// The beliefs most worth checking: doubtful ones that much rests on.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "server/graph/graph.h"
#include "server/graph/traversal.h"

namespace forge::graph {

struct WeakPoint {
  Node node = 0;
  double weight = 0;  // The sum of the impact strengths of the standing beliefs that rest on it.
  double score = 0;   // Its doubt, 1 - confidence, times that weight.
};

// Every standing belief with a score above 0, but for axioms and the confirmed: highest first, then oldest. Returns
// nothing if cancelled.
//
// Exact weights for all would take quadratic time. So one pass finds a lower bound for each, and a fixed amount of
// work then makes them exact, from the highest score down. That covers all of a session of up to 1,000 beliefs; in a
// larger one, the weights far down the list may be understated.
std::optional<std::vector<WeakPoint>> RankWeakPoints(const Graph& graph, const Cancelled& cancelled = {});

// A belief whose confidence rests on a source, directly or through other standing beliefs.
struct Resting {
  Node node = 0;
  Node source = 0;
};

// Every standing belief that rests on one of the `sources`, oldest first.
std::vector<Resting> RestingOn(const Graph& graph, const std::vector<Node>& sources);

}  // namespace forge::graph
