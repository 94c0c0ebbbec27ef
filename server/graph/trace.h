// Looking down: what a belief rests on, and what everything rests on.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/graph/graph.h"
#include "server/graph/traversal.h"

namespace forge::graph {

struct Ancestor {
  uint32_t hops = 0;  // The length of the shortest path to it.
  Node node = 0;

  auto operator<=>(const Ancestor&) const = default;
};

// The belief and all that it depends on, each once: nearest first, then oldest. Returns nothing if cancelled.
std::optional<std::vector<Ancestor>> Trace(const Graph& graph, Node node, const Cancelled& cancelled = {});

// The foundations under a belief, oldest first; a foundation is its own. Returns nothing if cancelled.
std::optional<std::vector<Node>> FoundationsOf(const Graph& graph, Node node, const Cancelled& cancelled = {});

// Oldest first. Depth 0 holds the foundations of the whole graph.
std::span<const Node> AtDepth(const Graph& graph, uint32_t depth);

}  // namespace forge::graph
