#include "server/graph/traversal.h"

namespace forge::graph {

Walk::Walk(const Graph& graph, Node start, Direction direction)
    : graph_(graph), direction_(direction), visits_{{.node = start}}, index_(graph.size()) {
  index_.Set(start, 1);
}

std::vector<Node> Walk::Nodes() const {
  std::vector<Node> nodes;
  nodes.reserve(visits_.size());
  for (const Visit& visit : visits_) nodes.push_back(visit.node);
  return nodes;
}

std::vector<Node> Walk::PathBack(Node node) const {
  std::vector<Node> path = {node};
  for (uint32_t at = index_.Get(node) - 1; at != 0;) {
    at = visits_[at].parent;
    path.push_back(visits_[at].node);
  }
  return path;
}

// Returns kNoNode on moving to the next belief in the queue.
Node Walk::NextNeighbour() {
  const Node node = visits_[expanding_].node;
  if (direction_ == Direction::kPremises) {
    if (next_edge_ < graph_.premises(node).size()) return graph_.premises(node)[next_edge_++].target;
  } else if (next_edge_ < graph_.dependents(node).size()) {
    return graph_.dependents(node)[next_edge_++];
  }
  ++expanding_;
  next_edge_ = 0;
  return kNoNode;
}

}  // namespace forge::graph
