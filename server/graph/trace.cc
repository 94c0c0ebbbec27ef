#include "server/graph/trace.h"

#include <algorithm>

namespace forge::graph {

std::optional<std::vector<Ancestor>> Trace(const Graph& graph, Node node, const Cancelled& cancelled) {
  Watchdog watchdog(cancelled);
  Walk walk(graph, node, Direction::kPremises);
  while (!walk.done()) {
    if (watchdog.Expired()) return std::nullopt;
    walk.Step();
  }
  std::vector<Ancestor> ancestors;
  ancestors.reserve(walk.visits().size());
  for (const Walk::Visit& visit : walk.visits()) ancestors.push_back({visit.hops, visit.node});
  std::sort(ancestors.begin(), ancestors.end());
  return ancestors;
}

std::optional<std::vector<Node>> FoundationsOf(const Graph& graph, Node node, const Cancelled& cancelled) {
  const std::optional<std::vector<Ancestor>> ancestors = Trace(graph, node, cancelled);
  if (!ancestors) return std::nullopt;
  std::vector<Node> foundations;
  for (const Ancestor& ancestor : *ancestors) {
    if (graph.premises(ancestor.node).empty()) foundations.push_back(ancestor.node);
  }
  std::sort(foundations.begin(), foundations.end());
  return foundations;
}

std::span<const Node> AtDepth(const Graph& graph, uint32_t depth) {
  const std::span<const Node> all = graph.ByDepth();
  const auto begin = std::partition_point(all.begin(), all.end(), [&](Node node) { return graph.depth(node) < depth; });
  const auto end = std::partition_point(begin, all.end(), [&](Node node) { return graph.depth(node) == depth; });
  return {begin, end};
}

}  // namespace forge::graph
