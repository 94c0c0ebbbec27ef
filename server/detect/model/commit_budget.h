#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "server/detect/model/budgets.h"

namespace forge::detect {

// What one commit may spend. It grows with each belief examined, by more than an ordinary one needs, so that a
// retraction among awkward beliefs costs little more than examining one of them.
struct Budget {
  static constexpr std::chrono::nanoseconds kMostSolverTime = std::chrono::milliseconds(100);

  // Enough for a commit that examines this many beliefs.
  static Budget For(size_t beliefs) { return {200 + 20 * beliefs}; }

  void AddBelief() {
    checks += For(1).checks - For(0).checks;
    time = std::min(time + std::chrono::milliseconds(2), kMostSolverTime);
    effort = std::min(effort + kMostEffort / 20, kMostEffort);
  }

  size_t checks = 0;  // Of the solver.
  // The processor's time for relations, below zero after an overrun. It alone depends on the machine, and is needed
  // because no count that Z3 keeps bounds its arithmetic on ever longer fractions.
  std::chrono::nanoseconds time = kMostSolverTime;
  size_t effort = kMostEffort;
};

}  // namespace forge::detect
