#include "server/claims/values.h"

#include <algorithm>
#include <cmath>

namespace forge::claims {
namespace {

constexpr double kNoiseRatio = 0.01;

// Unit conversions leave errors in the last bits, which must not decide anything.
bool Near(double one, double other) {
  return one == other ||
         (std::isfinite(one - other) && std::abs(one - other) <= 4e-15 * std::max(std::abs(one), std::abs(other)));
}

bool Above(const Amount& first, const Amount& second) {
  // Of two roundings, the coarser decides. Against a bound, a number stands as written unless it is approximate.
  if (first.single() && second.single()) {
    const double gap = first.low - second.low;
    return gap > 0 && !Near(first.low, second.low) && gap > std::max(first.slack, second.slack);
  }
  const auto margin = [](const Amount& amount) { return amount.approximate ? amount.slack : 0; };
  const double low = first.low - margin(first);
  const double high = second.high + margin(second);
  return Near(low, high) ? first.low_open || second.high_open : low > high;
}

Amount Scaled(Amount amount, double factor) {
  amount.low *= factor;
  amount.high *= factor;
  amount.slack *= factor;
  return amount;
}

// MB is read as MiB on both sides or on neither.
template <typename Test>
bool HoweverRead(const Amount& first, const Amount& second, Test test) {
  if (!test(first, second)) return false;
  return (first.binary == 1 && second.binary == 1) || test(Scaled(first, first.binary), Scaled(second, second.binary));
}

Agreement CompareAmounts(const Amount& first, const Amount& second) {
  if (!Commensurable(first, second) || (first.excluded && second.excluded)) return Agreement::kIncomparable;
  if (first.excluded || second.excluded) {
    const Amount& banned = first.excluded ? first : second;
    const Amount& held = first.excluded ? second : first;
    const bool inside = (held.low >= banned.low || Near(held.low, banned.low)) &&
                        (held.high <= banned.high || Near(held.high, banned.high));
    return inside ? Agreement::kConflict : Agreement::kAgree;
  }
  if (!HoweverRead(first, second, [](const Amount& a, const Amount& b) { return Above(a, b) || Above(b, a); }))
    return Agreement::kAgree;
  const bool measured = first.single() && second.single() && !(first.exact && second.exact);
  const bool close =
      std::abs(first.low - second.low) < kNoiseRatio * std::max(std::abs(first.low), std::abs(second.low));
  return measured && close ? Agreement::kNoise : Agreement::kConflict;
}

Agreement CompareChoices(const Choice& first, const Choice& second) {
  if (first.family != second.family || (first.excluded && second.excluded)) return Agreement::kIncomparable;
  // A hash may be cut short.
  const auto among = [&](const std::string& text, const Choice& choice) {
    return std::ranges::any_of(choice.options, [&](const std::string& option) {
      return option == text || (first.family == "hash" && (option.starts_with(text) || text.starts_with(option)));
    });
  };
  const Choice& held = first.excluded ? second : first;
  const Choice& other = first.excluded ? first : second;
  const bool possible =
      std::ranges::any_of(held.options, [&](const std::string& text) { return among(text, other) != other.excluded; });
  return possible ? Agreement::kAgree : Agreement::kConflict;
}

bool NotANumber(const Value& value) {
  const auto* choice = std::get_if<Choice>(&value);
  return choice != nullptr && !choice->excluded && choice->options.size() == 1 && choice->options[0] == "nan";
}

}  // namespace

bool Commensurable(const Amount& first, const Amount& second) {
  const auto zero = [](const Amount& amount) {
    return amount.unit.empty() && !amount.percent && (amount.low == 0 || amount.low == -kInfinity) &&
           (amount.high == 0 || amount.high == kInfinity);
  };
  if (first.unit == second.unit) {
    const Amount& plain = first.percent ? second : first;
    return first.percent == second.percent || std::min(std::abs(plain.low), std::abs(plain.high)) <= 1;
  }
  const Amount& plain = first.unit.empty() ? first : second;
  const Amount& other = first.unit.empty() ? second : first;
  if (!plain.unit.empty() || !plain.noun.empty() || other.unit == kVersion || other.unit == kTimeOfDay ||
      other.unit == kDate)
    return false;
  // Tools print base units without saying so, as in sample_rate=44100. No other unit would come so close.
  const bool base =
      plain.single() && plain.low >= 1000 && other.single() && other.low > plain.low / 8 && other.low < plain.low * 8;
  return zero(plain) || (plain.exact && (base || (other.exact && other.unit == kBytes)));
}

double Least(const Amount& amount) { return std::min(amount.low, amount.low * amount.binary) - amount.slack; }
double Most(const Amount& amount) {
  return std::max(amount.high + amount.slack, (amount.high + amount.slack) * amount.binary);
}

bool Exceeds(const Amount& first, const Amount& second) {
  return !first.excluded && !second.excluded && Commensurable(first, second) && HoweverRead(first, second, Above);
}

Agreement Compare(const Value& first, const Value& second) {
  if (first.index() != second.index()) {
    const auto* amount = std::get_if<Amount>(NotANumber(first) ? &second : &first);
    const bool conflict = (NotANumber(first) || NotANumber(second)) && amount != nullptr && !amount->excluded;
    return conflict ? Agreement::kConflict : Agreement::kIncomparable;
  }
  if (const auto* amount = std::get_if<Amount>(&first)) return CompareAmounts(*amount, std::get<Amount>(second));
  if (const auto* choice = std::get_if<Choice>(&first)) return CompareChoices(*choice, std::get<Choice>(second));
  return first == second ? Agreement::kAgree : Agreement::kConflict;
}

}  // namespace forge::claims
