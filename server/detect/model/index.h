// Finds the few earlier beliefs that a belief might be about, in a time that does not grow with the session.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "server/base/memory.h"
#include "server/claims/model/reading.h"
#include "server/graph/belief.h"

namespace forge::detect {

using graph::Node;

struct Neighbour {
  Node belief = 0;
  float closeness = 0;  // Rare words and whole topics count for most.
};

// A belief is listed under each of its words and topics. A lookup takes the latest few of each list, so a common word
// costs no more than a rare one, and an old belief is still found by its rare words or by its topic.
class Index {
 public:
  // A `general` belief is no observation. Those have lists of their own too, so that observations never bury them.
  void Add(Node belief, const claims::Reading& reading, bool general);
  void Remove(Node belief, const claims::Reading& reading, bool general);

  // The few beliefs before `end` that share most with the reading, closest first and then latest.
  std::vector<Neighbour> Before(Node end, const claims::Reading& reading) const;
  // The later beliefs whose lookups can find this one, in no order and with repeats.
  void AppendFollowers(Node belief, const claims::Reading& reading, bool general, std::vector<Node>& followers) const;

  // Whether a belief before `end` has a written claim on this name.
  bool KnowsName(const claims::Topic& topic, Node end) const;

  size_t estimated_bytes() const { return TableBytes(lists_) + listings_ * sizeof(Node); }

 private:
  using List = absl::InlinedVector<Node, 4>;

  std::span<const Node> Find(uint64_t key) const;

  absl::flat_hash_map<uint64_t, List> lists_;
  size_t listings_ = 0;
};

}  // namespace forge::detect
