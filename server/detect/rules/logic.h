// Sums, orderings and implications that cannot all hold.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "server/detect/model/commit_budget.h"
#include "server/detect/rules/conflict.h"

namespace forge::detect {

struct Deduction {
  std::optional<Conflict> conflict;
  bool undecided = false;  // The group was cut short, or the budget ran out.
};

// Puts to the solver the earlier beliefs that a chain of equations and implications joins to this one, among those
// that are `eligible`. With `widen`, it looks beyond `neighbours`, to theirs.
Deduction Deduce(const SessionView& session, Node belief, std::span<const Node> neighbours, bool widen,
                 const std::function<bool(Node)>& eligible, Budget& budget);

}  // namespace forge::detect
