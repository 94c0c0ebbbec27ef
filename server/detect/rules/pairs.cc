#include "server/detect/rules/pairs.h"

#include <algorithm>
#include <optional>

#include "server/detect/model/budgets.h"
#include "server/detect/rules/bounds.h"
#include "server/detect/sameness/alignment.h"
#include "server/detect/sameness/sameness.h"

namespace forge::detect {
namespace {

using claims::Agreement;
using claims::Atom;
using claims::Claim;
using claims::Rule;
using claims::Statistic;
using claims::Topic;

// Statistics that a statement can leave unsaid: "has 220 tests" is a count, and perhaps the total.
bool Implicit(Statistic statistic) {
  using enum Statistic;
  return statistic == kCount || statistic == kUsed || statistic == kTotal || statistic == kSum || statistic == kStart ||
         statistic == kFraction || statistic == kShare || statistic == kProbability;
}

bool SameStatistic(const Topic& one, const Topic& other) {
  if (one.statistic == other.statistic) return one.percentile == other.percentile;
  if (one.written || (IsCapacity(one) && other.statistic == Statistic::kUsed) ||
      (IsCapacity(other) && one.statistic == Statistic::kUsed))
    return false;
  const auto plain = [](Statistic statistic) {
    return statistic == Statistic::kNone || statistic == Statistic::kCount;
  };
  return (plain(one.statistic) && Implicit(other.statistic)) || (plain(other.statistic) && Implicit(one.statistic));
}

bool Framed(const Encounter& encounter) { return SameFrame(*encounter.earlier.claim, *encounter.later.claim); }

// Values are compared first, although that says nothing until the topics are: it is quicker, and usually settles it.
std::optional<Encounter> Meet(const SessionView& session, BeliefClaim earlier, BeliefClaim later) {
  const Atom& one = *earlier.claim->atom();
  const Atom& other = *later.claim->atom();
  Encounter encounter{earlier, later};
  if (!Framed(encounter) && (earlier.claim->rule == Rule::kDetail || later.claim->rule == Rule::kDetail))
    return std::nullopt;
  if (SameStatistic(one.topic, other.topic) && earlier.belief != later.belief)
    encounter.agreement =
        Compare(one.value, other.value,
                session.general(earlier.belief) || session.general(later.belief) ? 0 : session.settings.noise);
  const auto breach = FindBreach(one, other, session.settings);
  if (encounter.agreement == Agreement::kIncomparable && !breach) return std::nullopt;

  const auto either_is = [&](Statistic statistic) {
    return (one.topic.statistic == statistic) != (other.topic.statistic == statistic);
  };
  if (one.topic.written) {
    if (!SameWrittenThing(one.topic, other.topic)) return std::nullopt;
    encounter.pinned = std::ranges::any_of(one.topic.scope, &claims::Qualifier::pins);
  } else {
    const Overlap overlap = Measure(one.topic, other.topic);
    const Sameness sameness = JudgeSameness(session, earlier, later, overlap, breach);
    if (sameness == Sameness::kDifferent) return std::nullopt;
    encounter.plain = sameness == Sameness::kPlain;
    encounter.pinned = overlap.pinned;
    // A total differs from its parts by rights, so only the law counts unless the two have the same words.
    const bool part =
        either_is(Statistic::kTotal) &&
        overlap.first.core() + overlap.second.core() + overlap.first.qualifiers + overlap.second.qualifiers > 0;
    if (part) encounter.agreement = Agreement::kIncomparable;
  }
  if (breach && (encounter.agreement == Agreement::kIncomparable || either_is(Statistic::kUsed))) {
    encounter.agreement = Agreement::kConflict;
    encounter.law = breach->law;
    encounter.heuristic = breach->heuristic;
  }
  return encounter.agreement == Agreement::kIncomparable ? std::nullopt : std::optional(encounter);
}

// Where both have written claims on one name, the callers have said exactly what they mean.
bool WrittenDecide(const claims::Reading& one, const claims::Reading& other) {
  const auto names = [](const claims::Reading& reading, auto visit) {
    return std::ranges::any_of(reading.claims, [&](const Claim& claim) {
      return claim.written() && std::ranges::any_of(Topics(claim), visit);
    });
  };
  return names(one, [&](const Topic* first) {
    return names(other,
                 [&](const Topic* second) { return first->name == second->name && SameStatistic(*first, *second); });
  });
}

// A large reading may have to be unpacked, and its names compared one by one.
size_t EffortOfReading(const SessionView& session, Node belief) {
  constexpr size_t kOrdinaryBytes = 4096;
  const size_t bytes = session.readings.packed_size(belief);
  return bytes > kOrdinaryBytes ? bytes / 8 : 0;
}

size_t EffortOfMeeting(const Claim& one, const Claim& other) {
  const auto options = [](const Claim& claim) {
    const auto* choice = std::get_if<claims::Choice>(&claim.atom()->value);
    return choice != nullptr ? choice->options.size() : 0;
  };
  return one.written() ? 1 + (options(one) + options(other)) / 4 : kProseEffort;
}

}  // namespace

std::vector<Encounter> Encounters(const SessionView& session, Node earlier, Node later) {
  if (!session.Afford(EffortOfReading(session, earlier))) return {};
  const claims::Reading& first = session.readings[earlier];
  const claims::Reading& second = session.readings[later];
  const bool written_decide = WrittenDecide(first, second);

  std::vector<Encounter> encounters;
  for (const Claim& one : first.claims) {
    if (one.atom() == nullptr || (written_decide && !one.written())) continue;
    for (const Claim& other : second.claims) {
      if (other.atom() == nullptr || one.written() != other.written() ||
          (earlier == later && (&one >= &other || !one.written())))
        continue;
      // Some of the encounters could mislead without the rest.
      if (!session.Afford(EffortOfMeeting(one, other))) return {};
      if (const auto encounter = Meet(session, {earlier, &one}, {later, &other})) encounters.push_back(*encounter);
    }
  }
  // When two statements are the same but for one number, that number is all that there is to compare.
  if (std::ranges::any_of(encounters, Framed))
    std::erase_if(encounters,
                  [&](const Encounter& encounter) { return !Framed(encounter) && !encounter.later.claim->written(); });
  std::ranges::stable_sort(encounters, std::greater(),
                           [](const Encounter& encounter) { return std::pair(encounter.plain, encounter.agreement); });
  return encounters;
}

std::vector<Encounter> PlainEncounters(const SessionView& session, Node earlier, Node later) {
  std::vector<Encounter> encounters = Encounters(session, earlier, later);
  std::erase_if(encounters, [](const Encounter& encounter) { return !encounter.plain; });
  return encounters;
}

}  // namespace forge::detect
