// A decision as a table of named rules, of which the first that applies gives the outcome.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace forge {

template <typename Input, typename Outcome>
struct DecisionRule {
  std::string_view name;
  bool (*applies)(const Input&);
  Outcome outcome;
};

template <typename Input, typename Outcome, size_t kSize>
Outcome Decide(const std::array<DecisionRule<Input, Outcome>, kSize>& rules, const Input& input, Outcome otherwise) {
  for (const DecisionRule<Input, Outcome>& rule : rules) {
    if (rule.applies(input)) return rule.outcome;
  }
  return otherwise;
}

}  // namespace forge
