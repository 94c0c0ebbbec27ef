// The alignment says how two topics differ. How much difference to overlook depends on the prior: an observation
// that follows an expectation is probably its test, a general claim is meant to cover instances, and two observations
// are usually of two things.
#include "server/detect/sameness.h"

#include <algorithm>

#include "server/claims/text.h"

namespace forge::detect {
namespace {

using claims::Amount;
using claims::Latitude;
using claims::Overlap;
using claims::Quantifier;
using claims::Statistic;
using claims::Surplus;
using claims::Term;
using graph::Kind;

// What else than words two claims can have in common, counted as shared words.
constexpr double kBothStatistics = 1;
constexpr double kBothOfOneFamily = 0.7;
// A statement that is merely true or false has no value to vouch for it, and gets less latitude.
constexpr double kMostDoubtOfTruth = 0.3;
constexpr double kLeastSharedByTruths = 2;

bool Tests(const Stance& stance) { return stance.kind == Kind::kExpectation; }
bool Assumed(const Stance& stance) { return stance.kind != Kind::kObservation; }
bool Universal(const Stance& stance) { return stance.topic().quantifier == Quantifier::kEvery; }
bool Existential(const Stance& stance) { return stance.topic().quantifier == Quantifier::kSome; }
bool Says(const Stance& stance, std::string_view word) {
  return std::ranges::count(stance.topic().terms, word, &Term::word) > 0;
}

// An assumption is about things in general, and so is whatever says "every", "no" or "not".
bool General(const Stance& stance) {
  const bool denial =
      stance.topic().quantifier == Quantifier::kDenied && std::holds_alternative<bool>(stance.atom().value);
  return !Existential(stance) && (Assumed(stance) || Universal(stance) || denial);
}

Overlap Reversed(Overlap overlap) {
  std::swap(overlap.first, overlap.second);
  return overlap;
}

// A name stands in for the word that describes its kind: `layer.3` for the "tensor" of "every tensor".
Overlap AsInstance(const Stance& general, Overlap overlap) {
  Surplus& own = overlap.first;
  const Surplus& instance = overlap.second;
  const bool named = (instance.names + instance.qualifiers > 0 && instance.subjects == 0) ||
                     (Assumed(general) && instance.subjects == 1 && own.nouns == 1);
  if (!Universal(general) || !named || own.subjects != 1 || own.core() != 1 || own.names > 0 ||
      (own.narrowing > 0 && (instance.narrowing > 0 || instance.names == 0 || !Assumed(general))))
    return overlap;
  own.nouns = own.narrowing = own.subjects = 0;
  overlap.rivals = own.qualifiers > 0;
  overlap.parallel = own.settings > 0 && instance.settings > 0;
  return overlap;
}

// One truth must cover the other: "no test fails" is against "test_io fails", and "test_io does not fail" is not
// against "a test fails".
bool CoversTruth(const Stance& general, const Stance& instance, Overlap overlap) {
  overlap = AsInstance(general, overlap);
  const Surplus& own = overlap.first;
  const Surplus& extra = overlap.second;
  if (!General(general) || own.verbs > 0 || own.contrast) return false;
  if (Tests(general)) return own.core() <= 1 && overlap.shared >= 1 && Doubt(overlap, Latitude::kWide) <= 1;
  if (general.claim.rule == claims::Rule::kEffect)
    return own.core() <= 1 && extra.verbs == 0 && Doubt(overlap, Latitude::kWide) <= 1;

  const bool said_in_full = own.core() + own.qualifiers + own.loose == 0 && own.settings <= (Assumed(general) ? 1 : 0);
  const bool another_rule = Universal(instance) && Assumed(instance) && extra.all() > 0;
  if (!said_in_full || another_rule ||
      overlap.shared + (Universal(general) && extra.names > 0 ? 0.5 : 0) < kLeastSharedByTruths || overlap.clash ||
      overlap.rivals)
    return false;
  const auto has = [&](auto test) { return std::ranges::any_of(general.topic().terms, test); };
  const bool has_name = has([](const Term& term) { return term.sort == Term::Sort::kName; });
  const bool has_object = has([](const Term& term) { return term.slot == Term::Slot::kObject; });
  if (!Universal(general))
    return (own.displaced == 0 || (has_name && !has_object) ||
            (Assumed(general) && overlap.shared > kLeastSharedByTruths + 1 && instance.claim.prominent())) &&
           extra.verbs + extra.narrowing == 0 && !extra.contrast && extra.all() <= overlap.shared;
  const bool has_kind = std::ranges::none_of(general.topic().terms, [](const Term& term) {
    return term.sort == Term::Sort::kName && term.slot == Term::Slot::kSubject;
  });
  const bool freely_worded =
      Assumed(general) || !general.claim.prominent() || !instance.claim.prominent() || (extra.names > 0 && has_kind);
  const bool has_subject = std::ranges::count(general.topic().terms, Term::Slot::kSubject, &Term::slot) > 0;
  return own.displaced <= (freely_worded ? 2 : 0) && extra.all() <= overlap.shared + 2 &&
         !(extra.contrast && has_subject);
}

// Whether the thing that undergoes a verb in one does it to something else in the other: "is called", "calls `fsync`".
bool TurnsTheVerb(const claims::Topic& passive, const claims::Topic& active) {
  const auto in = [](const claims::Topic& topic, const Term& term, Term::Slot slot) {
    return std::ranges::any_of(topic.terms, [&](const Term& own) { return own.slot == slot && own.word == term.word; });
  };
  const auto shared = [&](Term::Slot slot) {
    return std::ranges::any_of(passive.terms,
                               [&](const Term& term) { return term.slot == slot && in(active, term, slot); });
  };
  return passive.passive && !active.passive && shared(Term::Slot::kVerb) && shared(Term::Slot::kSubject) &&
         std::ranges::any_of(active.terms, [&](const Term& term) {
           return term.slot == Term::Slot::kObject && term.sort != Term::Sort::kPart &&
                  std::ranges::count(passive.terms, term.word, &Term::word) == 0;
         });
}

bool SameTruth(const Stance& earlier, const Stance& later, const Overlap& overlap) {
  if (TurnsTheVerb(earlier.topic(), later.topic()) || TurnsTheVerb(later.topic(), earlier.topic())) return false;
  // A job that has not passed and has not failed is still running.
  const auto denied = [](const Stance& stance) { return stance.topic().quantifier == Quantifier::kDenied; };
  if (denied(earlier) && denied(later) && earlier.atom().value != later.atom().value) return false;
  const auto exact = [](const Surplus& surplus) { return surplus.core() + surplus.loose + surplus.qualifiers == 0; };
  const bool same = !Existential(earlier) && !Existential(later) && overlap.shared >= 1 && exact(overlap.first) &&
                    exact(overlap.second) && Doubt(overlap, Latitude::kNarrow) <= kMostDoubtOfTruth;
  return same || CoversTruth(earlier, later, overlap) || CoversTruth(later, earlier, Reversed(overlap));
}

// Why `one`'s number cannot be held against `other`'s, however alike their words. The overlap has `one` first.
bool CountsSomethingElse(const Stance& one, const Stance& other, const Overlap& overlap,
                         const std::optional<Breach>& breach) {
  const auto* amount = std::get_if<Amount>(&one.atom().value);
  const auto* against = std::get_if<Amount>(&other.atom().value);
  if (amount == nullptr || against == nullptr) return false;
  if (amount->unit == claims::kVersion)
    return overlap.first.narrowing + overlap.first.nouns > 0 && overlap.second.narrowing + overlap.second.nouns > 0;
  // A bare number may be a count of anything, unless it is a code or a place.
  const bool uncounted = !amount->noun.empty() && std::ranges::none_of(other.topic().terms, [&](const Term& term) {
    return term.word.ends_with(amount->noun);
  });
  if (uncounted && (!against->noun.empty() || Says(other, "status") || Says(other, "offset"))) return true;
  const Surplus& own = overlap.first;
  if (breach && breach->whole == nullptr)
    return other.topic().statistic == Statistic::kNone &&
           (amount->noun.empty() ? own.core() : own.all()) > 0;  // The peak of its use is not its size.
  if (breach)
    return breach->whole == &one.atom() && Universal(one) &&
           own.all() + overlap.second.all() == 0;  // A limit on each is none on all.
  // Some of the things counted are fewer than all of them.
  const bool count = (amount->exact || amount->low >= 1000) && amount->unit.empty() && !Tests(one) && !Tests(other);
  const int confined = own.narrowing + own.qualifiers + (amount->high < against->low ? own.settings : 0);
  return count && (own.verbs > 0 || (confined > 0 && !General(other)));
}

// A statement that names no thing of its own is about the one just before it: "the sum is 1.5".
bool Continues(const Stance& earlier, const Stance& later, const Overlap& overlap) {
  const bool evokes = overlap.second.loose > 0;
  const bool names_a_thing =
      !later.topic().scope.empty() || std::ranges::any_of(later.topic().terms, [&](const Term& term) {
        return term.sort == Term::Sort::kName ||
               (term.sort == Term::Sort::kWord && term.slot == Term::Slot::kSubject && term.phrase == 0 && !evokes);
      });
  const bool anchored = overlap.shared >= 1 || evokes || later.topic().statistic != Statistic::kNone;
  const bool differs = overlap.clash || overlap.rivals || overlap.first.contrast || overlap.second.all() > 0;
  return !names_a_thing && anchored && !differs && (Assumed(earlier) || overlap.first.all() == 0);
}

bool CoversValue(const Stance& general, const Stance& instance, const Overlap& overlap) {
  if (Existential(instance) && overlap.first.names + overlap.first.qualifiers > 0) return false;
  return General(general) &&
         Doubt(AsInstance(general, overlap), Tests(general) ? Latitude::kWide : Latitude::kCovering) <= 1;
}

}  // namespace

bool AboutSameThing(const Stance& earlier, const Stance& later, Overlap overlap, const std::optional<Breach>& breach,
                    bool adjacent) {
  if (std::holds_alternative<bool>(earlier.atom().value)) return SameTruth(earlier, later, overlap);
  if ((Existential(earlier) || Existential(later)) && !breach && !General(earlier) && !General(later)) return false;
  if (CountsSomethingElse(earlier, later, overlap, breach) ||
      CountsSomethingElse(later, earlier, Reversed(overlap), breach))
    return false;
  if (adjacent && Continues(earlier, later, overlap)) return true;

  const auto* choice = std::get_if<claims::Choice>(&earlier.atom().value);
  if (choice != nullptr && !choice->family.empty() && overlap.shared >= 1) overlap.shared += kBothOfOneFamily;
  if (earlier.topic().statistic != Statistic::kNone && later.topic().statistic != Statistic::kNone)
    overlap.shared += kBothStatistics;
  if (overlap.shared == 0) return false;
  if (breach && breach->whole != nullptr) {  // A part has words of its own by rights.
    const bool whole_first = breach->whole == &earlier.atom();
    Surplus& part = whole_first ? overlap.second : overlap.first;
    // A job may wait for longer than it takes, and a discount makes a total less than its items.
    const std::string& unit = std::get<Amount>(earlier.atom().value).unit;
    const bool money = unit.size() == 3 && std::ranges::all_of(unit, claims::IsUpper);
    if ((part.verbs > 0 && unit == claims::kSeconds) || (money && breach->whole->topic.statistic == Statistic::kTotal))
      return false;
    part.nouns = std::min(part.nouns, 1);
    if (overlap.shared >= 1 && Says(whole_first ? later : earlier, "use")) overlap.shared += kBothStatistics;
    return Doubt(overlap, Latitude::kWide) <= 1;
  }
  return Doubt(overlap, Latitude::kNarrow) <= 1 || CoversValue(earlier, later, overlap) ||
         CoversValue(later, earlier, Reversed(overlap));
}

}  // namespace forge::detect
