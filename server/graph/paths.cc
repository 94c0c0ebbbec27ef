// Lawler's method. The impact of the far end gives every belief's best way down, so a path is known by where it last
// turns off that way. Each path found offers the turns after its own, and the best offer is the next path.
#include "server/graph/paths.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

#include "server/graph/impact.h"

namespace forge::graph {
namespace {

// A path that shares the first `shared` beliefs of an earlier one, steps to `next`, and takes the best way from there.
struct Turn {
  double strength = 1;
  size_t hops = 0;
  size_t earlier = 0;
  size_t shared = 0;
  Node next = 0;

  bool operator<(const Turn& other) const {
    return std::tie(other.strength, hops, earlier, shared, next) <
           std::tie(strength, other.hops, other.earlier, other.shared, other.next);
  }
};

// Offers the turns off the newest path from its belief number `first` on, and keeps the best `keep` of all offers.
void OfferTurns(const Graph& graph, const Impact& impact, const std::vector<Path>& found, size_t first, size_t keep,
                std::set<Turn>& offers) {
  const Path& path = found.back();
  double so_far = 1;
  for (size_t i = 0; i + 1 < path.nodes.size(); ++i) {
    const Node node = path.nodes[i];
    for (const Edge& edge : i < first ? std::span<const Edge>() : graph.premises(node)) {
      const Affected* rest = impact.Find(edge.target);
      if (rest == nullptr || edge.target == path.nodes[i + 1]) continue;
      if (&edge != StrongestEdge(graph, node, edge.target)) continue;
      // Rounding must not let a path outrank the one that it turns off.
      const double strength = std::min(path.strength, so_far * edge.strength * rest->strength);
      const Turn turn{strength, i + 1 + rest->hops, found.size() - 1, i + 1, edge.target};
      if (offers.size() < keep || turn < *offers.rbegin()) offers.insert(turn);
      if (offers.size() > keep) offers.erase(std::prev(offers.end()));
    }
    so_far *= StrongestEdge(graph, node, path.nodes[i + 1])->strength;
  }
}

}  // namespace

std::optional<Paths> FindPaths(const Graph& graph, Node from, Node to, size_t limit, const Cancelled& cancelled) {
  Paths paths;
  if (graph.order().position(from) < graph.order().position(to)) return paths;
  const std::optional<Impact> impact = Impact::Of(graph, to, cancelled);
  if (!impact) return std::nullopt;
  const Affected* start = impact->Find(from);
  if (start == nullptr) return paths;

  std::vector<Path>& found = paths.strongest;
  std::set<Turn> offers = {{.strength = start->strength, .next = from}};
  while (!offers.empty() && found.size() < limit) {
    if (cancelled && cancelled()) return std::nullopt;
    const Turn turn = offers.extract(offers.begin()).value();
    std::vector<Node> nodes = impact->PathFrom(turn.next);
    if (turn.shared > 0) {
      const std::vector<Node>& earlier = found[turn.earlier].nodes;
      nodes.insert(nodes.begin(), earlier.begin(), earlier.begin() + turn.shared);
    }
    found.push_back({std::move(nodes), turn.strength});
    OfferTurns(graph, *impact, found, turn.shared, limit - found.size() + 1, offers);
  }
  paths.more = !offers.empty();
  return paths;
}

const Edge* StrongestEdge(const Graph& graph, Node from, Node to) {
  const Edge* strongest = nullptr;
  for (const Edge& edge : graph.premises(from)) {
    if (edge.target == to && (strongest == nullptr || edge.strength > strongest->strength)) strongest = &edge;
  }
  return strongest;
}

}  // namespace forge::graph
