// The solver's verdicts against brute force. Constraints between differences of three variables with whole constants
// of at most 1 hold for some reals only if they hold on a small grid of quarters, which can be searched in full.
#include "server/detect/rules/solver.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

namespace forge::detect {
namespace {

using Point = std::array<double, 3>;

bool Holds(const Inequality& inequality, const Point& point) {
  double sum = 0;
  for (const auto& [variable, factor] : inequality.sum) sum += factor * point.at(variable);
  const bool inside = (inequality.low_open ? sum > inequality.low : sum >= inequality.low) &&
                      (inequality.high_open ? sum < inequality.high : sum <= inequality.high);
  return inside != inequality.outside;
}

bool Possible(const std::vector<Premise>& premises, const std::vector<size_t>& chosen) {
  for (int y = -12; y <= 12; ++y) {
    for (int z = -12; z <= 12; ++z) {
      const auto met = [&](const Disjunction& any) {
        return std::ranges::any_of(any, [&](const Inequality& one) { return Holds(one, {0, y / 4.0, z / 4.0}); });
      };
      if (std::ranges::all_of(chosen, [&](size_t premise) { return std::ranges::all_of(premises[premise], met); }))
        return true;
    }
  }
  return false;
}

Inequality RandomDifference(std::mt19937& random) {
  const size_t first = random() % 3;
  Inequality difference{.sum = {{first, 1}, {(first + 1 + random() % 2) % 3, -1}}, .outside = random() % 3 == 0};
  difference.high = static_cast<double>(random() % 3) - 1;
  if (random() % 3 == 0) {
    difference.low = difference.high;
  } else {
    difference.high_open = random() % 2 == 0;
  }
  return difference;
}

TEST(Solver, AgreesWithBruteForceAndItsCoresAreMinimal) {
  std::mt19937 random(1);
  int cores = 0;
  for (int round = 0; round < 200; ++round) {
    std::vector<Premise> premises(2 + random() % 4);
    std::vector<size_t> others;
    for (Premise& premise : premises) {
      premise = {{RandomDifference(random)}};
      if (random() % 4 == 0) premise[0].push_back(RandomDifference(random));
    }
    // The others that can hold together, preferring the earlier.
    for (size_t premise = 1; premise < premises.size(); ++premise) {
      others.push_back(premise);
      if (!Possible(premises, others)) others.pop_back();
    }
    others.push_back(0);
    size_t checks = 100;
    const Verdict verdict = FindCore(premises, {}, checks);
    ASSERT_FALSE(verdict.unknown);
    ASSERT_EQ(verdict.core.empty(), Possible(premises, others)) << round;
    if (verdict.core.empty()) continue;
    ++cores;
    EXPECT_EQ(verdict.core[0], 0);
    EXPECT_FALSE(Possible(premises, verdict.core)) << round;
    for (const size_t member : verdict.core) {
      std::vector<size_t> fewer = verdict.core;
      std::erase(fewer, member);
      EXPECT_TRUE(Possible(premises, fewer)) << round;
    }
  }
  EXPECT_GT(cores, 30);
}

TEST(Solver, KeepsFractionsExact) {
  const auto equals = [](std::vector<std::pair<size_t, double>> sum, double value) {
    return Premise{{{std::move(sum), value, value}}};
  };
  size_t checks = 100;
  EXPECT_TRUE(
      FindCore(std::vector{equals({{0, 1}}, 0.1), equals({{1, 1}}, 0.2), equals({{0, 1}, {1, 1}}, 0.3)}, {}, checks)
          .core.empty());
  EXPECT_EQ(FindCore(std::vector{equals({{0, 1}}, 0.1), equals({{0, 1}}, 0.2)}, {}, checks).core.size(), 2);
}

TEST(Solver, IsUnknownOnceItsBudgetIsSpent) {
  const std::vector<Premise> premises = {{{{{{0, 1}}, 1, 1}}}, {{{{{0, 1}}, 2, 2}}}};
  size_t checks = 2;
  const Verdict verdict = FindCore(premises, {}, checks);
  EXPECT_TRUE(verdict.unknown);
  EXPECT_TRUE(verdict.core.empty());
}

}  // namespace
}  // namespace forge::detect
