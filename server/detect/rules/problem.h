// Turns the claims of a group of beliefs into premises for the solver.
#pragma once

#include <span>
#include <vector>

#include "server/detect/model/session_view.h"
#include "server/detect/rules/solver.h"

namespace forge::detect {

struct Problem {
  // For each belief of the group, in its order: what it asserts, and the claims that this came from.
  std::vector<Premise> premises;
  std::vector<std::vector<const claims::Claim*>> claims;
  Premise laws;
};

// Only equations and implications bring variables. A single value takes part when it is the value of one of them.
Problem Formulate(const SessionView& session, std::span<const Node> group);

// Whether two topics may be one variable, in some scope.
bool MayShareVariable(const claims::Topic& one, const claims::Topic& other);

}  // namespace forge::detect
