#include "server/claims/model/values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "server/base/strings.h"

namespace forge::claims {
namespace {

constexpr double kNoiseRatio = 0.01;
constexpr double kLongestDuration = 1e9;  // In seconds. More is a time since 1970.
constexpr double kLargeWhole = 1e14;      // From here on, Near() could take two whole numbers for one.

// Unit conversions leave errors in the last bits, which must not decide anything.
bool Near(double one, double other) {
  return one == other ||
         (std::isfinite(one - other) && std::abs(one - other) <= 4e-15 * std::max(std::abs(one), std::abs(other)));
}

bool Above(const Amount& first, const Amount& second) {
  if (first.exact && second.exact && std::abs(first.low) >= kLargeWhole) {
    const auto order = std::pair(first.low, first.low_rest) <=> std::pair(second.high, second.high_rest);
    return order == 0 ? first.low_open || second.high_open : order > 0;
  }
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

Agreement CompareAmounts(const Amount& first, const Amount& second, double timing_noise) {
  if (!Commensurable(first, second) || (first.excluded && second.excluded)) return Agreement::kIncomparable;
  if (first.excluded || second.excluded) {
    const Amount& banned = first.excluded ? first : second;
    const Amount& held = first.excluded ? second : first;
    const auto end_of = [](Amount amount, bool top) {
      std::tie(amount.low, amount.low_rest) = std::tie(amount.high, amount.high_rest) =
          top ? std::pair(amount.high, amount.high_rest) : std::pair(amount.low, amount.low_rest);
      amount.slack = 0;
      amount.low_open = amount.high_open = false;
      return amount;
    };
    const bool inside = std::isfinite(held.high - held.low) && !Above(end_of(held, true), end_of(banned, true)) &&
                        !Above(end_of(banned, false), end_of(held, false));
    return inside ? Agreement::kConflict : Agreement::kAgree;
  }
  if (!HoweverRead(first, second, [](const Amount& a, const Amount& b) { return Above(a, b) || Above(b, a); }))
    return Agreement::kAgree;
  const bool measured = first.single() && second.single() && !(first.exact && second.exact);
  const bool timed = first.unit == kSeconds || first.unit.ends_with("/s");
  const double apart = std::abs(first.low - second.low) / std::max(std::abs(first.low), std::abs(second.low));
  const bool timestamp = first.unit == kSeconds && first.low > kLongestDuration;
  const bool close = !timestamp && (apart < kNoiseRatio || (timed && apart <= timing_noise));
  return measured && close ? Agreement::kNoise : Agreement::kConflict;
}

Agreement CompareChoices(const Choice& first, const Choice& second) {
  if (first.family != second.family || (first.excluded && second.excluded)) return Agreement::kIncomparable;
  const Choice& held = first.excluded ? second : first;
  const Choice& other = first.excluded ? first : second;
  const absl::flat_hash_set<std::string_view> listed(other.options.begin(), other.options.end());
  // A hash may be cut short.
  const auto among = [&](const std::string& text) {
    if (first.family != "hash") return listed.contains(text);
    return std::ranges::any_of(
        other.options, [&](const std::string& option) { return option.starts_with(text) || text.starts_with(option); });
  };
  const bool possible =
      std::ranges::any_of(held.options, [&](const std::string& text) { return among(text) != other.excluded; });
  return possible ? Agreement::kAgree : Agreement::kConflict;
}

// A set of plain numbers or of versions holds them as text.
Agreement CompareWithSet(const Choice& set, const Amount& amount) {
  bool among = false;
  for (const std::string& option : set.options) {
    const std::optional<double> number = ToNumber(option);
    const std::optional<Amount> member = amount.unit == kVersion ? ReadVersion(option)
                                         : number
                                             ? std::optional(Amount{.low = *number, .high = *number, .exact = true})
                                             : std::nullopt;
    if (!member || !Commensurable(*member, amount)) return Agreement::kIncomparable;
    Amount allowed = *member;
    allowed.excluded = set.excluded;
    among = among || (CompareAmounts(allowed, amount, 0) == Agreement::kConflict) == set.excluded;
  }
  return among != set.excluded ? Agreement::kAgree : Agreement::kConflict;
}

// NaN is in no range, and an infinity in one that is open on its side.
Agreement CompareWithText(const Choice& choice, const Amount& amount) {
  const std::string& text = choice.options[0];
  if (choice.excluded || choice.options.size() > 1 || (text != "nan" && text != "infinity" && text != "-infinity"))
    return CompareWithSet(choice, amount);
  const bool inside = text != "nan" && (text == "infinity" ? amount.high == kInfinity : amount.low == -kInfinity);
  return inside == amount.excluded ? Agreement::kConflict : Agreement::kAgree;
}

}  // namespace

std::optional<double> AsBeyondAll(const Value& value) {
  constexpr double kBeyondAll = 1e200;
  const auto* choice = std::get_if<Choice>(&value);
  if (choice == nullptr || choice->excluded || choice->options.size() != 1) return std::nullopt;
  if (choice->options[0] == "infinity") return kBeyondAll;
  return choice->options[0] == "-infinity" ? std::optional(-kBeyondAll) : std::nullopt;
}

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
      other.unit == kDate || other.unit == kUniversalTime)
    return false;
  // Tools print base units without saying so, as in sample_rate=44100. No other unit would come so close.
  const bool base =
      plain.single() && plain.low >= 1000 && other.single() && other.low > plain.low / 8 && other.low < plain.low * 8;
  return zero(plain) || (plain.exact && (base || (other.exact && other.unit == kBytes)));
}

// The rest of a large whole number is lost in a double, so the next one out stands for it.
double Least(const Amount& amount) {
  const double least = std::min(amount.low, amount.low * amount.binary) - amount.slack;
  return amount.low_rest == 0 ? least : std::nextafter(least, -kInfinity);
}
double Most(const Amount& amount) {
  const double most = std::max(amount.high + amount.slack, (amount.high + amount.slack) * amount.binary);
  return amount.high_rest == 0 ? most : std::nextafter(most, kInfinity);
}

bool Exceeds(const Amount& first, const Amount& second) {
  return !first.excluded && !second.excluded && Commensurable(first, second) && HoweverRead(first, second, Above);
}

std::optional<Amount> ReadVersion(std::string_view text) {
  // Each field's weight, and the number that it must stay under. Together they fit the 53 bits of a double.
  constexpr std::array<std::pair<double, double>, 4> kFields = {{{1e12, 9e3}, {1e9, 1e3}, {1e4, 1e5}, {1, 1e4}}};
  if (text.starts_with('v')) text.remove_prefix(1);
  if (text.ends_with(".x")) text.remove_suffix(2);
  const auto fields = Split(text, ".");
  if (fields.empty() || fields.size() > kFields.size() ||
      text.find_first_not_of("0123456789.") != std::string_view::npos) {
    return std::nullopt;
  }
  double first = 0;
  for (size_t i = 0; i < fields.size(); ++i) {
    const double number = ToNumber(fields[i]).value_or(kInfinity);
    if (number >= kFields[i].second) return std::nullopt;
    first += number * kFields[i].first;
  }
  return Amount{
      .low = first, .high = first + kFields[fields.size() - 1].first - 1, .unit = std::string(kVersion), .exact = true};
}

Agreement Compare(const Value& first, const Value& second, double timing_noise) {
  if (first.index() != second.index()) {
    const auto& [number, text] = first.index() < second.index() ? std::tie(first, second) : std::tie(second, first);
    return std::holds_alternative<Amount>(number) ? CompareWithText(std::get<Choice>(text), std::get<Amount>(number))
                                                  : Agreement::kIncomparable;
  }
  if (const auto* amount = std::get_if<Amount>(&first))
    return CompareAmounts(*amount, std::get<Amount>(second), timing_noise);
  if (const auto* choice = std::get_if<Choice>(&first)) return CompareChoices(*choice, std::get<Choice>(second));
  return first == second ? Agreement::kAgree : Agreement::kConflict;
}

}  // namespace forge::claims
