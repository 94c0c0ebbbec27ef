#include "server/claims/model/claim.h"

#include <algorithm>
#include <array>
#include <utility>

#include "server/base/strings.h"

namespace forge::claims {

std::optional<float> NamedPercentile(std::string_view name) {
  if (name.size() < 3 || name.size() > 6 || name[0] != 'p' || !IsDigit(name[1]) || name[1] == '0') return std::nullopt;
  auto percentile = ToNumber(name.substr(1));
  if (!percentile || (*percentile > 100 && !name.starts_with("p99"))) return std::nullopt;
  while (*percentile > 100) *percentile /= 10;
  return static_cast<float>(*percentile);
}

const Qualifier* Topic::Find(std::string_view key) const {
  const auto found = std::ranges::find(scope, key, &Qualifier::key);
  return found == scope.end() ? nullptr : &*found;
}

void Topic::Qualify(Qualifier qualifier) {
  const auto place = std::ranges::lower_bound(scope, qualifier.key, {}, &Qualifier::key);
  if (place == scope.end() || place->key != qualifier.key) {
    scope.insert(place, std::move(qualifier));
  } else if (place->every()) {
    place->value = std::move(qualifier.value);
  } else if (place->value != qualifier.value && !qualifier.every()) {
    place->value += "-" + qualifier.value;
  }
}

std::string_view RuleName(Rule rule) {
  constexpr std::array<std::string_view, 10> kNames = {"written",   "quantity",  "range",      "exclusive value",
                                                       "assertion", "existence", "comparison", "condition",
                                                       "effect",    "detail"};
  return kNames.at(static_cast<size_t>(rule));
}

std::string_view Symbol(Operator relation) {
  constexpr std::array<std::string_view, 7> kSymbols = {"=", "!=", "<", "<=", ">", ">=", "~="};
  return kSymbols.at(static_cast<size_t>(relation));
}

Operator Negation(Operator relation) {
  using enum Operator;
  constexpr std::array kNegations = {kUnequal, kEqual, kAtLeast, kGreater, kAtMost, kLess, kUnequal};
  return kNegations.at(static_cast<size_t>(relation));
}

TopicList Topics(const Claim& claim) {
  TopicList topics;
  if (const Atom* atom = claim.atom()) {
    topics.push_back(&atom->topic);
  } else if (const auto* equation = std::get_if<Equation>(&claim.body)) {
    for (const Addend& addend : equation->addends) topics.push_back(&addend.topic);
  } else {
    const auto& implication = std::get<Implication>(claim.body);
    for (const Atom& condition : implication.conditions) topics.push_back(&condition.topic);
    for (const Atom& consequence : implication.consequences) topics.push_back(&consequence.topic);
  }
  return topics;
}

}  // namespace forge::claims
