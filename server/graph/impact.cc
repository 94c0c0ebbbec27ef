#include "server/graph/impact.h"

#include <algorithm>

#include "server/graph/justification.h"

namespace forge::graph {
namespace {

// Once one belief in this many is affected, trying all the rest in order is cheaper than following dependents.
constexpr size_t kDenseShare = 16;
// Premises lie anywhere in memory, so a scan asks for them this many positions early.
constexpr uint32_t kLookAhead = 8;

}  // namespace

std::optional<Impact> Impact::Of(const Graph& graph, Node origin, const Cancelled& cancelled) {
  Impact impact(graph.size());
  impact.entries_.reserve(graph.size());  // Pages that stay untouched cost nothing.
  impact.Record({.node = origin, .would_collapse = true});
  Frontier frontier;
  frontier.Reserve(graph.order().end());
  QueueDependents(graph, origin, frontier);
  Watchdog watchdog(cancelled);
  while (!frontier.empty() && !watchdog.Expired()) {
    const uint32_t position = frontier.Pop();
    if (impact.entries_.size() > graph.size() / kDenseShare) {
      impact.ScanFrom(graph, position, watchdog);
      break;
    }
    const Node node = graph.order().at(position);
    impact.Record(impact.Reach(graph, node));
    QueueDependents(graph, node, frontier);
  }
  if (watchdog.Expired()) return std::nullopt;
  return impact;
}

void Impact::ScanFrom(const Graph& graph, uint32_t first, Watchdog& watchdog) {
  const Order& order = graph.order();
  const auto premises_at = [&](uint32_t position) {
    const Node node = position < order.end() ? order.at(position) : kNoNode;
    return node == kNoNode ? std::span<const Edge>() : graph.premises(node);
  };
  for (uint32_t position = first; position < order.end() && !watchdog.Expired(); ++position) {
    for (const Edge& edge : premises_at(position + 2 * kLookAhead)) index_.Prefetch(edge.target);
    for (const Edge& edge : premises_at(position + kLookAhead)) __builtin_prefetch(Find(edge.target));
    if (order.at(position) == kNoNode) continue;
    if (const Affected reached = Reach(graph, order.at(position)); reached.via != kNoNode) Record(reached);
  }
}

std::vector<Affected> Impact::Strongest(size_t limit, const std::optional<Affected>& after) const {
  std::vector<Affected> best;  // A heap, with the weakest on top.
  if (limit == 0) return best;
  for (const Affected& entry : affected()) {
    if (after && !RanksBefore(*after, entry)) continue;
    if (best.size() == limit) {
      if (!RanksBefore(entry, best.front())) continue;
      std::pop_heap(best.begin(), best.end(), RanksBefore);
      best.pop_back();
    }
    best.push_back(entry);
    std::push_heap(best.begin(), best.end(), RanksBefore);
  }
  std::sort_heap(best.begin(), best.end(), RanksBefore);
  return best;
}

std::vector<Node> Impact::PathFrom(Node node, size_t limit) const {
  std::vector<Node> path;
  for (; node != kNoNode && path.size() < limit; node = Find(node)->via) path.push_back(node);
  return path;
}

void Impact::Record(const Affected& entry) {
  entries_.push_back(entry);
  index_.Set(entry.node, static_cast<uint32_t>(entries_.size()));
  max_distance_ = std::max(max_distance_, entry.distance);
}

// Extends the paths of the belief's affected premises, which are all recorded by now. With none, it has no `via`.
Affected Impact::Reach(const Graph& graph, Node node) const {
  Affected reached{.strength = -1, .node = node, .distance = UINT32_MAX};
  bool loses_a_premise = false;
  for (const Edge& edge : graph.premises(node)) {
    const Affected* premise = Find(edge.target);
    if (premise == nullptr) continue;
    const double strength = edge.strength * premise->strength;
    if (strength > reached.strength || (strength == reached.strength && premise->hops + 1 < reached.hops)) {
      reached.strength = strength;
      reached.via = edge.target;
      reached.hops = premise->hops + 1;
    }
    reached.distance = std::min(reached.distance, premise->distance + 1);
    loses_a_premise = loses_a_premise || premise->would_collapse;
  }
  reached.would_collapse = loses_a_premise && !graph.retracted(node) && graph.standing(node) != Standing::kRefuted &&
                           WouldCollapse(graph, node);
  return reached;
}

bool Impact::WouldCollapse(const Graph& graph, Node node) const {
  const auto falls_with_origin = [this](Node premise) {
    const Affected* entry = Find(premise);
    return entry != nullptr && entry->would_collapse;
  };
  bool felled = false;
  bool upheld = graph.standing(node) == Standing::kConfirmed &&
                std::ranges::any_of(graph.evidence(node), [&](const Evidence& evidence) {
                  return graph.stands(evidence.belief) && !falls_with_origin(evidence.belief);
                });
  ForEachJustification(graph, node, [&](std::span<const Edge> edges) {
    if (FindPremise(graph, node, edges, falls_with_origin) != nullptr) {
      felled = true;
    } else if (FindPremise(graph, node, edges, [&](Node premise) { return !graph.stands(premise); }) == nullptr) {
      upheld = true;
    }
  });
  return felled && !upheld;
}

}  // namespace forge::graph
