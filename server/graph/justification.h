// The edges of one belief that share a label, and what they are worth together.
#pragma once

#include <cstddef>
#include <span>

#include "server/graph/graph.h"

namespace forge::graph {

// Calls `visit` with the edges of each justification of `node`, by ascending label. One in which no edge carries
// support is skipped; the others may still hold such edges.
template <typename Visit>
void ForEachJustification(const Graph& graph, Node node, Visit visit) {
  const Kind kind = graph.kind(node);
  const std::span<const Edge> edges = graph.premises(node);
  for (size_t begin = 0, end = 0; begin < edges.size(); begin = end) {
    bool counts = false;
    for (; end < edges.size() && edges[end].label == edges[begin].label; ++end) {
      counts = counts || CarriesSupport(kind, edges[end].type);
    }
    if (counts) visit(edges.subspan(begin, end - begin));
  }
}

// The first edge of a justification of `node` that carries support from a belief that satisfies `test`, or null.
template <typename Test>
const Edge* FindPremise(const Graph& graph, Node node, std::span<const Edge> justification, Test test) {
  for (const Edge& edge : justification) {
    if (CarriesSupport(graph.kind(node), edge.type) && test(edge.target)) return &edge;
  }
  return nullptr;
}

// The geometric mean of the premises' confidences, weighted by edge strength.
double Support(const Graph& graph, Node node, std::span<const Edge> justification);

}  // namespace forge::graph
