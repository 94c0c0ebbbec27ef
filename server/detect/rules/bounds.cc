#include "server/detect/rules/bounds.h"

#include <algorithm>
#include <cmath>

#include "server/claims/model/values.h"

namespace forge::detect {
namespace {

using claims::Amount;
using claims::Atom;
using claims::Topic;
using enum claims::Statistic;

constexpr double kNearOne = 0.1;

bool IsMinimum(const Topic& topic) { return topic.statistic == kQuantile && topic.percentile == 0; }
bool IsMaximum(const Topic& topic) { return topic.statistic == kQuantile && topic.percentile == 100; }
bool IsTypical(const Topic& topic) { return topic.statistic == kQuantile || topic.statistic == kMean; }
bool IsPlain(const Topic& topic) { return topic.statistic == kNone || (topic.statistic == kCount && !topic.written); }

// Whether a plain claim is of every value, and so bounds their statistics: "weights in [-1, 1]".
bool Encloses(const Atom& atom) {
  const auto& amount = std::get<Amount>(atom.value);
  const bool range = std::isfinite(amount.low) && std::isfinite(amount.high);
  return atom.topic.statistic == kNone && !amount.single() &&
         (range || atom.topic.quantifier == claims::Quantifier::kEvery);
}

// A limit of "1 GiB" was set, and is no rounding of 1.4.
Amount Stated(const Atom& atom) {
  Amount amount = std::get<Amount>(atom.value);
  if (atom.topic.statistic == kLimit && !amount.approximate) amount.slack = 0;
  return amount;
}

// The law, if any, by which `lower` cannot be above `upper`.
std::optional<Breach> Order(const Atom& lower, const Atom& upper) {
  const Topic& low = lower.topic;
  const Topic& high = upper.topic;
  if (low.statistic == kQuantile && high.statistic == kQuantile && low.percentile < high.percentile) {
    return Breach{IsMinimum(low) && IsMaximum(high) ? "a minimum cannot be above the maximum"
                                                    : "a percentile cannot be above a higher one"};
  }
  if (IsMinimum(low) && (high.statistic == kMean || high.statistic == kNone))
    return Breach{"neither a value nor the mean can be below the minimum"};
  if (IsMaximum(high) && (low.statistic == kMean || IsPlain(low) || low.statistic == kUsed))
    return Breach{"neither a value nor the mean can be above the maximum"};
  if ((IsTypical(low) && Encloses(upper)) || (Encloses(lower) && IsTypical(high)))
    return Breach{"a statistic cannot lie outside the range of all the values"};
  if (low.statistic == kStart && high.statistic == kEnd) return Breach{"nothing ends before it starts"};
  if ((low.statistic == kMean || low.statistic == kDeviation) && high.statistic == kRms)
    return Breach{"neither the mean nor the deviation can be above the RMS"};
  if (low.statistic == kRms && IsMaximum(high) && std::ranges::any_of(high.terms, [](const claims::Term& term) {
        return term.word.starts_with("abs") || term.word.starts_with("magnitud");
      })) {
    return Breach{"an RMS cannot be above the largest magnitude"};
  }
  const bool held = low.statistic == kUsed || low.statistic == kFree;
  if (high.statistic == kLimit && (held || IsPlain(low) || IsTypical(low) || low.statistic == kCount))
    return Breach{"what is used cannot be above its limit", false, &upper};
  if (held && IsCapacity(high)) return Breach{"no more can be used or free than there is", false, &upper};
  if (high.statistic == kTotal && (held || (IsPlain(low) && !low.written) || IsMaximum(low)))
    return Breach{"a part cannot be above the total", false, &upper};
  return std::nullopt;
}

// An RMS near 1 means normalised values, among which one far out is a sign of a fault, though no proof.
bool Outlier(const Atom& rms, const Atom& extreme, const Settings& settings) {
  const auto& typical = std::get<Amount>(rms.value);
  const auto& far = std::get<Amount>(extreme.value);
  const bool end = IsMaximum(extreme.topic) || IsMinimum(extreme.topic);
  return rms.topic.statistic == kRms && end && typical.single() && far.single() && typical.unit == far.unit &&
         std::abs(typical.low - 1) <= kNearOne && std::abs(far.low) > settings.max_to_rms_ratio * typical.low;
}

// A written infinity, as a number in the unit of what it is held against.
std::optional<Atom> InfinityAsNumber(const Atom& atom, const Atom& against) {
  const std::optional<double> number = atom.topic.written ? AsBeyondAll(atom.value) : std::nullopt;
  if (!number) return std::nullopt;
  const auto* other = std::get_if<Amount>(&against.value);
  return Atom{atom.topic, Amount{.low = *number, .high = *number, .unit = other != nullptr ? other->unit : ""}};
}

std::optional<Breach> BreachBetween(const Atom& one, const Atom& other, const Settings& settings) {
  if (!std::holds_alternative<Amount>(one.value) || !std::holds_alternative<Amount>(other.value) ||
      (one.topic.statistic == other.topic.statistic && one.topic.statistic != kQuantile))
    return std::nullopt;
  const Amount mine = Stated(one);
  const Amount theirs = Stated(other);
  const bool rising = Exceeds(theirs, mine);
  const bool apart = (rising || Exceeds(mine, theirs)) && Compare(mine, theirs) == claims::Agreement::kConflict;
  if (const auto breach = !apart ? std::nullopt : rising ? Order(other, one) : Order(one, other)) return breach;
  const auto beyond = [](const Atom& rms, const Atom& range) {
    const auto& all = std::get<Amount>(range.value);
    return rms.topic.statistic == kRms && Encloses(range) &&
           Exceeds(std::get<Amount>(rms.value), {.high = std::max(-all.low, all.high), .unit = all.unit});
  };
  if (beyond(one, other) || beyond(other, one)) return Breach{"an RMS cannot be above the largest magnitude"};
  if (Outlier(one, other, settings) || Outlier(other, one, settings))
    return Breach{"values with an RMS near 1 seldom lie so far out", true};
  return std::nullopt;
}

}  // namespace

bool IsCapacity(const Topic& topic) {
  const auto in = [&](claims::Term::Slot slot) {
    return std::ranges::any_of(topic.terms, [&](const claims::Term& term) {
      return term.slot == slot && (slot == claims::Term::Slot::kVerb || term.sort == claims::Term::Sort::kWord);
    });
  };
  return topic.statistic == kNone && in(claims::Term::Slot::kObject) && !in(claims::Term::Slot::kVerb);
}

std::optional<Breach> FindBreach(const Atom& atom) {
  const std::optional<Atom> infinity = InfinityAsNumber(atom, atom);
  const auto* amount = std::get_if<Amount>(&(infinity ? *infinity : atom).value);
  if (amount == nullptr || amount->excluded) return std::nullopt;
  const claims::Statistic statistic = atom.topic.statistic;
  const bool fraction = statistic == kFraction || statistic == kShare;
  const bool negative = Most(*amount) < 0 && !amount->unit.starts_with("dB");
  const bool above_one =
      amount->unit.empty() && amount->low > 1 &&
      (statistic == kProbability || (statistic == kFraction && (amount->percent || amount->low < 2)));
  if ((statistic == kProbability || fraction) && (negative || above_one))
    return Breach{"a probability or a fraction lies between 0 and 1"};
  if (negative && (statistic == kVariance || statistic == kDeviation || statistic == kRms))
    return Breach{"a variance, a deviation or an RMS cannot be negative"};
  if (negative && statistic == kCount) return Breach{"a count cannot be negative"};
  return std::nullopt;
}

std::optional<Breach> FindBreach(const Atom& one, const Atom& other, const Settings& settings) {
  if (!one.topic.written) return BreachBetween(one, other, settings);
  const std::optional<Atom> first = InfinityAsNumber(one, other);
  const std::optional<Atom> second = InfinityAsNumber(other, one);
  std::optional<Breach> breach = BreachBetween(first ? *first : one, second ? *second : other, settings);
  if (breach && (first || second)) breach->whole = nullptr;  // It would point to a copy.
  return breach;
}

}  // namespace forge::detect
