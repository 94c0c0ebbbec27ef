#include "server/graph/impact.h"

#include <algorithm>

#include "server/graph/justification.h"

namespace forge::graph {

std::optional<Impact> Impact::Of(const Graph& graph, Node origin, const Cancelled& cancelled) {
  Impact impact(graph.size());
  impact.entries_.reserve(graph.size());  // Pages that stay untouched cost nothing.
  impact.Record({.node = origin, .would_collapse = true});
  Frontier frontier;
  frontier.Reserve(graph.order().end());
  QueueDependents(graph, origin, frontier);
  Watchdog watchdog(cancelled);
  Sweep(graph, frontier, [&](Node node) {
    if (watchdog.Expired()) return false;
    impact.Record(impact.Reach(graph, node));
    return true;
  });
  if (watchdog.Expired()) return std::nullopt;
  return impact;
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

// Extends the paths of the belief's affected premises, which the sweep has all recorded by now.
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
  reached.would_collapse = loses_a_premise && !graph.retracted(node) && WouldCollapse(graph, node);
  return reached;
}

bool Impact::WouldCollapse(const Graph& graph, Node node) const {
  const auto falls_with_origin = [this](Node premise) {
    const Affected* entry = Find(premise);
    return entry != nullptr && entry->would_collapse;
  };
  bool felled = false;
  bool upheld = false;
  ForEachJustification(graph, node, [&](std::span<const Edge> edges) {
    if (FindPremise(graph, node, edges, falls_with_origin) != nullptr) {
      felled = true;
    } else if (FindPremise(graph, node, edges, [&](Node premise) { return !graph.standing(premise); }) == nullptr) {
      upheld = true;
    }
  });
  return felled && !upheld;
}

}  // namespace forge::graph
