#include "server/render/selection.h"

#include <algorithm>
#include <set>

namespace forge::render {
namespace {

using graph::Node;

// Collects distinct beliefs, first come first served.
class Collector {
 public:
  Collector(const graph::Graph& graph, std::span<const Node> seeds, size_t limit) : graph_(graph), limit_(limit) {
    for (const Node node : seeds) Take(node);
  }

  bool overflowed() const { return overflowed_; }

  void Take(Node node) {
    if (taken_.contains(node)) return;
    overflowed_ = taken_.size() == limit_;
    if (overflowed_) return;
    taken_.insert(node);
    queue_.push_back(node);
  }

  // Spreads breadth first, through at most `fan` premises and as many of the latest dependents of each belief.
  void Spread(uint32_t radius, size_t fan) {
    size_t next = 0;
    for (uint32_t hop = 0; hop < radius && next < queue_.size(); ++hop) {
      for (const size_t end = queue_.size(); next < end && !overflowed_; ++next) {
        const auto premises = graph_.premises(queue_[next]);
        const auto dependents = graph_.dependents(queue_[next]);
        for (const graph::Edge& edge : premises.first(std::min(fan, premises.size()))) Take(edge.target);
        for (const Node dependent : dependents.last(std::min(fan, dependents.size()))) Take(dependent);
      }
      if (overflowed_) return;
    }
  }

  Selection Finish() const { return {{taken_.begin(), taken_.end()}, overflowed_}; }

 private:
  const graph::Graph& graph_;
  size_t limit_;
  std::set<Node> taken_;
  std::vector<Node> queue_;
  bool overflowed_ = false;
};

}  // namespace

Selection Neighbourhood(const graph::Graph& graph, std::span<const Node> centre, uint32_t radius, size_t limit) {
  Collector collector(graph, centre, limit);
  collector.Spread(radius, limit + 1);
  return collector.Finish();
}

Selection Overview(const graph::Graph& graph, std::span<const Node> important, size_t limit) {
  Collector collector(graph, important, limit);
  collector.Spread(/*radius=*/1, /*fan=*/4);
  for (auto end = static_cast<Node>(graph.size()); end > 0 && !collector.overflowed(); --end) collector.Take(end - 1);
  return collector.Finish();
}

}  // namespace forge::render
