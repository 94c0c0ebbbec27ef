#include "server/graph/weak_points.h"

#include <algorithm>
#include <span>

#include "server/graph/impact.h"

namespace forge::graph {
namespace {

constexpr size_t kExactBeliefs = 1000;
constexpr size_t kExactVisits = kExactBeliefs * kExactBeliefs / 2;

void Rank(std::span<WeakPoint> points) {
  std::sort(points.begin(), points.end(), [](const WeakPoint& a, const WeakPoint& b) {
    return a.score != b.score ? a.score > b.score : a.node < b.node;
  });
}

// Rounded, so that equal weights tie in whatever order they were summed.
WeakPoint Weigh(const Graph& graph, Node node, double weight) {
  return {node, Rounded(weight), Rounded((1 - graph.confidence(node)) * Rounded(weight))};
}

// Two bounds hold however paths rejoin, and the greater is taken. A belief bears at least what one dependent bears.
// And it bears at least what flows down to it when each belief splits its load evenly among its premises.
std::vector<double> LowerBounds(const Graph& graph, Watchdog& watchdog) {
  std::vector<double> flow(graph.size());
  std::vector<double> bounds(graph.size());
  const std::span<const Node> order = graph.ByDepth();
  for (auto node = order.rbegin(); node != order.rend() && !watchdog.Expired(); ++node) {
    const double own = graph.stands(*node) ? 1 : 0;
    bounds[*node] = std::max(bounds[*node], flow[*node]);
    const std::span<const Edge> edges = graph.premises(*node);
    for (const Edge& edge : edges) {
      flow[edge.target] += edge.strength * (own + flow[*node]) / edges.size();
      bounds[edge.target] = std::max(bounds[edge.target], edge.strength * (own + bounds[*node]));
    }
  }
  return bounds;
}

}  // namespace

std::optional<std::vector<WeakPoint>> RankWeakPoints(const Graph& graph, const Cancelled& cancelled) {
  Watchdog watchdog(cancelled);
  const std::vector<double> bounds = LowerBounds(graph, watchdog);
  if (watchdog.Expired()) return std::nullopt;
  std::vector<WeakPoint> points;
  for (Node node = 0; node < graph.size(); ++node) {
    if (!graph.stands(node) || graph.axiom(node) || graph.standing(node) != Standing::kOpen) continue;
    if (const WeakPoint point = Weigh(graph, node, bounds[node]); point.score > 0) points.push_back(point);
  }
  Rank(points);

  size_t visits = 0;
  size_t exact = 0;
  for (; exact < std::min(points.size(), kExactBeliefs) && visits < kExactVisits; ++exact) {
    const std::optional<Impact> impact = Impact::Of(graph, points[exact].node, cancelled);
    if (!impact) return std::nullopt;
    double weight = 0;
    for (const Affected& entry : impact->affected()) weight += graph.stands(entry.node) ? entry.strength : 0;
    points[exact] = Weigh(graph, points[exact].node, weight);
    visits += impact->affected().size();
  }
  // Exact scores are no lower than their bounds, so they stay ahead of the rest.
  Rank(std::span(points).first(exact));
  return points;
}

std::vector<Resting> RestingOn(const Graph& graph, const std::vector<Node>& sources) {
  NodeTable source_of(graph.size());  // One more than the source.
  Frontier frontier;
  frontier.Reserve(graph.order().end());
  for (const Node source : sources) {
    source_of.Set(source, source + 1);
    QueueDependents(graph, source, frontier);
  }
  std::vector<Resting> resting;
  Sweep(graph, frontier, [&](Node node) {
    if (!graph.stands(node) || source_of.Get(node) != 0) return false;
    for (const Edge& edge : graph.premises(node)) {
      const uint32_t source = source_of.Get(edge.target);
      if (source == 0 || !CarriesSupport(graph.kind(node), edge.type)) continue;
      source_of.Set(node, source);
      resting.push_back({node, source - 1});
      return true;
    }
    return false;
  });
  std::sort(resting.begin(), resting.end(), [](const Resting& a, const Resting& b) { return a.node < b.node; });
  return resting;
}

}  // namespace forge::graph
