#include "server/graph/order.h"

#include <algorithm>
#include <utility>

namespace forge::graph {

void Order::Assign(std::vector<Node> sequence) {
  slots_ = std::move(sequence);
  positions_.resize(slots_.size());
  front_ = 0;
  Renumber();
}

void Order::AppendNext() {
  positions_.push_back(end());
  slots_.push_back(static_cast<Node>(positions_.size() - 1));
}

void Order::RemoveLast() {
  slots_[positions_.back()] = kNoNode;
  positions_.pop_back();
  while (slots_.size() > front_ && slots_.back() == kNoNode) slots_.pop_back();
}

void Order::MoveToFront(std::vector<Node> nodes) {
  if (front_ < nodes.size()) Repack(nodes.size() + positions_.size() / 2);
  Sort(nodes);
  front_ -= nodes.size();
  uint32_t next = front_;
  for (const Node node : nodes) {
    slots_[positions_[node]] = kNoNode;
    positions_[node] = next;
    slots_[next++] = node;
  }
}

void Order::MoveToBack(std::vector<Node> nodes) {
  if (slots_.size() - front_ > 2 * positions_.size()) Repack(front_);
  Sort(nodes);
  for (const Node node : nodes) {
    slots_[positions_[node]] = kNoNode;
    positions_[node] = end();
    slots_.push_back(node);
  }
}

void Order::Sort(std::vector<Node>& nodes) const {
  std::sort(nodes.begin(), nodes.end(), [this](Node a, Node b) { return positions_[a] < positions_[b]; });
}

// Closes the gaps, and leaves `headroom` free slots at the front.
void Order::Repack(size_t headroom) {
  std::erase(slots_, kNoNode);
  slots_.insert(slots_.begin(), headroom, kNoNode);
  front_ = static_cast<uint32_t>(headroom);
  Renumber();
}

void Order::Renumber() {
  for (uint32_t slot = front_; slot < end(); ++slot) positions_[slots_[slot]] = slot;
}

}  // namespace forge::graph
