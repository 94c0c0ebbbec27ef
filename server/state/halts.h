// Who must halt: the authors whom an active Critical contradiction touches, directly or through their premises.
//
// Every write asks, so the answer is kept up to date as the session grows. Only when something is taken away is it
// worked out again, and then only once an author asks who has no such contradiction of their own.
#pragma once

#include <optional>
#include <string_view>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "server/graph/graph.h"
#include "server/state/belief_table.h"
#include "server/state/contradiction_table.h"

namespace forge::session {

class Halts {
 public:
  Halts(const graph::Graph& graph, const BeliefTable& beliefs, const ContradictionTable& contradictions)
      : graph_(graph), beliefs_(beliefs), contradictions_(contradictions) {}

  // An active Critical contradiction that touches the author, if there is one.
  std::optional<ContradictionNumber> HaltedBy(std::string_view author);

  // Call these after the change that they name.
  void StatusChanged(ContradictionNumber number);
  void MayRestOnMore(Node belief);  // It was added, restored or given an edge.
  void MayRestOnLess(Node belief);  // It was retracted or lost an edge.

 private:
  void Spread(Node from, ContradictionNumber number);

  const graph::Graph& graph_;
  const BeliefTable& beliefs_;
  const ContradictionTable& contradictions_;

  // By the authors of their members. Always current.
  absl::flat_hash_map<std::string_view, absl::btree_set<ContradictionNumber>> own_;

  // Their members and all that rests on those, and the authors of these. Meaningless unless `traced_`.
  bool traced_ = false;
  absl::flat_hash_map<Node, ContradictionNumber> reached_;
  absl::flat_hash_map<std::string_view, ContradictionNumber> reached_authors_;
};

}  // namespace forge::session
