// Whether new edges would close a cycle, asked before anything changes.
//
// A loop is returned as the beliefs along it, each depending on the next, with the first repeated at the end:
// {a, b, c, a}. It is empty when there is none.
#pragma once

#include <span>
#include <vector>

#include "server/graph/graph.h"

namespace forge::graph {

// "`from` is to depend on `to`".
struct Arc {
  Node from = 0;
  Node to = 0;
};

// For one edge between beliefs that exist. The loop starts {from, to, ...}.
std::vector<Node> FindCycle(const Graph& graph, Node from, Node to);

// For a batch. Beliefs not yet added go by the numbers they will get, from graph.size() on, and arcs may point
// forward. When every arc leaves a new belief, the time depends on the batch alone.
std::vector<Node> FindCycle(const Graph& graph, std::span<const Arc> arcs);

}  // namespace forge::graph
