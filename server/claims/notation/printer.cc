#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "server/base/strings.h"
#include "server/claims/notation/notation.h"

namespace forge::claims {
namespace {

std::string Quoted(std::string_view text) {
  return text.find('"') == std::string_view::npos ? fmt::format("\"{}\"", text) : fmt::format("'{}'", text);
}

std::string ScopeValue(const Qualifier& qualifier) {
  const auto plain = [](char c) { return IsLetter(c) || IsDigit(c) || c == '_' || c == '-' || c == '.'; };
  const bool bare = qualifier.every() || (!qualifier.value.empty() && std::ranges::all_of(qualifier.value, plain));
  return bare ? qualifier.value : Quoted(qualifier.value);
}

std::string Print(const Addend& addend, double factor) {
  const std::string topic = addend.summed ? fmt::format("sum({})", Print(addend.topic)) : Print(addend.topic);
  return factor == 1 ? topic : fmt::format("{} * {}", factor, topic);
}

// Positive addends go on the left and negative ones on the right, where the constant joins them.
std::string Print(const Equation& equation) {
  std::string left;
  std::string right;
  for (const Addend& addend : equation.addends) {
    std::string& side = addend.factor > 0 ? left : right;
    side += (side.empty() ? "" : " + ") + Print(addend, std::abs(addend.factor));
  }
  if (right.empty() || equation.constant != 0 || !equation.unit.empty()) {
    const std::string_view sign =
        right.empty() ? (equation.constant < 0 ? "-" : "") : (equation.constant < 0 ? " - " : " + ");
    right +=
        fmt::format("{}{}{}{}", sign, std::abs(equation.constant), equation.unit.empty() ? "" : " ", equation.unit);
  }
  // One lone name on the right of = would be read as text.
  const bool lone = std::ranges::all_of(right, [](char c) { return c != ' ' && c != '.' && c != '[' && c != '('; }) &&
                    !IsDigit(right[0]) && right[0] != '-';
  const bool equality = equation.relation == Operator::kEqual || equation.relation == Operator::kUnequal;
  return fmt::format("{} {} {}{}", left.empty() ? "0" : left, Symbol(equation.relation), lone && equality ? "1 * " : "",
                     right);
}

std::string Print(const std::vector<Atom>& atoms) {
  std::string text;
  for (const Atom& atom : atoms) text += (text.empty() ? "" : " and ") + Print(atom);
  return text;
}

}  // namespace

std::string StatisticName(const Topic& topic) {
  if (topic.statistic != Statistic::kQuantile)
    return std::string(kStatisticNames.at(static_cast<size_t>(topic.statistic)));
  if (topic.percentile == 0 || topic.percentile == 100) return topic.percentile == 0 ? "min" : "max";
  std::string name = fmt::format("p{}", topic.percentile);
  std::erase(name, '.');
  return topic.percentile == 50 ? "median" : name;
}

std::string Print(const Topic& topic) {
  std::string text = topic.name.substr(topic.name.starts_with(kOppositeName) ? 1 : 0);
  if (const std::string statistic = StatisticName(topic); !statistic.empty())
    text += (text.empty() ? "" : ".") + statistic;
  if (text.empty() || IsDigit(text[0])) text.insert(0, text.empty() ? "value" : "_");
  for (const Qualifier& qualifier : topic.scope) {
    std::string key = qualifier.key;
    std::ranges::replace(key, ' ', '_');
    text += fmt::format("{}{}={}", &qualifier == topic.scope.data() ? "[" : ", ", key, ScopeValue(qualifier));
  }
  return topic.scope.empty() ? text : text + "]";
}

std::string Say(const Choice& choice) {
  std::string options;
  for (const std::string& option : choice.options) options += (options.empty() ? "" : ", ") + Quoted(option);
  if (choice.options.size() == 1) return (choice.excluded ? "!= " : "= ") + options;
  return fmt::format("{}in {{{}}}", choice.excluded ? "not " : "", options);
}

std::string Print(const Atom& atom) {
  const bool* truth = std::get_if<bool>(&atom.value);
  if (truth == nullptr) return Print(atom.topic) + " " + atom.said;
  return (*truth != atom.topic.name.starts_with(kOppositeName) ? "" : "not ") + Print(atom.topic);
}

std::string Print(const Claim& claim) {
  if (const Atom* atom = claim.atom()) return Print(*atom);
  if (const auto* equation = std::get_if<Equation>(&claim.body)) return Print(*equation);
  const auto& implication = std::get<Implication>(claim.body);
  return Print(implication.conditions) + " -> " + Print(implication.consequences);
}

}  // namespace forge::claims
