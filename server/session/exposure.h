// Which authors an active Critical contradiction touches: directly, or through what their beliefs rest on.
//
// Every write asks, so the answer is kept up to date as the session grows. Only when something is taken away is it
// worked out again, and then only once an author asks who has no such contradiction of their own.
#pragma once

#include <optional>
#include <string_view>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "server/graph/graph.h"
#include "server/session/belief_table.h"
#include "server/session/ledger.h"

namespace forge::session {

class Exposure {
 public:
  Exposure(const graph::Graph& graph, const BeliefTable& beliefs, const Ledger& ledger)
      : graph_(graph), beliefs_(beliefs), ledger_(ledger) {}

  // An active Critical contradiction that touches the author, if there is one.
  std::optional<Case> Threat(std::string_view author);

  // Call these after the change that they name.
  void StatusChanged(Case number);
  void MayRestOnMore(Node belief);  // It was added, restored or given an edge.
  void MayRestOnLess(Node belief);  // It was retracted or lost an edge.

 private:
  void Spread(Node from, Case number);

  const graph::Graph& graph_;
  const BeliefTable& beliefs_;
  const Ledger& ledger_;

  // By the authors of their members. Always current.
  absl::flat_hash_map<std::string_view, absl::btree_set<Case>> own_;

  // Their members and all that rests on those, and the authors of these. Meaningless unless `traced_`.
  bool traced_ = false;
  absl::flat_hash_map<Node, Case> reached_;
  absl::flat_hash_map<std::string_view, Case> reached_authors_;
};

}  // namespace forge::session
