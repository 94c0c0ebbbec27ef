// Linear arithmetic over the reals, with Z3 behind it. It knows nothing of beliefs.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace forge::detect {

// A weighted sum of variables lies in an interval or, when `outside`, does not.
struct Inequality {
  std::vector<std::pair<size_t, double>> sum;  // Variables with their factors.
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool low_open = false;
  bool high_open = false;
  bool outside = false;
};

using Disjunction = std::vector<Inequality>;
// All that one belief asserts.
using Premise = std::vector<Disjunction>;

struct Verdict {
  std::vector<size_t> core;  // Ascending. Empty when the premises can all hold, or when it is unknown.
  bool unknown = false;
};

// Makes a solver for FindCore() if none is idle. On a slow machine that alone can take a whole budget.
void PrepareSolver();

// Looks for a set of premises that includes the first, that cannot hold under the laws, and that could without any one
// of its members. When the others contradict each other, the earlier in the list are preferred. Each call to the
// solver uses up one of `checks`. One that takes too long ends the search, as `out_of_time` does. Safe on any thread.
Verdict FindCore(
    std::span<const Premise> premises, const Premise& laws, size_t& checks,
    const std::function<bool()>& out_of_time = [] { return false; });

}  // namespace forge::detect
