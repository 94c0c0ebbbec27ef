// The ways in which one belief depends on another.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "server/graph/graph.h"
#include "server/graph/traversal.h"

namespace forge::graph {

struct Path {
  std::vector<Node> nodes;  // Each depends on the next.
  double strength = 1;      // The product of the edges' strengths.
};

struct Paths {
  std::vector<Path> strongest;  // Strongest first.
  bool more = false;            // Whether the limit left some out.
};

// Up to `limit` paths from `from` down to `to`. Edges between one pair under several labels count as one, the
// strongest. The time is that of one impact sweep plus the paths returned, however many paths there are. Returns
// nothing if cancelled.
std::optional<Paths> FindPaths(const Graph& graph, Node from, Node to, size_t limit, const Cancelled& cancelled = {});

// The strongest edge between two beliefs under any label, or null.
const Edge* StrongestEdge(const Graph& graph, Node from, Node to);

}  // namespace forge::graph
