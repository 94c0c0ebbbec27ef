#include "server/detect/pairs.h"

#include <algorithm>
#include <optional>

#include "server/claims/alignment.h"
#include "server/detect/bounds.h"
#include "server/detect/budgets.h"

namespace forge::detect {
namespace {

using claims::Agreement;
using claims::Atom;
using claims::Claim;
using claims::Latitude;
using claims::Overlap;
using claims::Quantifier;
using claims::Rule;
using claims::Statistic;
using claims::Surplus;
using claims::Topic;

// Statistics that a statement can leave unsaid: "has 220 tests" is a count, and perhaps the total.
bool Implicit(Statistic statistic) {
  using enum Statistic;
  return statistic == kCount || statistic == kUsed || statistic == kTotal || statistic == kSum || statistic == kStart ||
         statistic == kFraction || statistic == kShare || statistic == kProbability;
}

bool SameStatistic(const Topic& one, const Topic& other) {
  if (one.statistic == other.statistic) return one.percentile == other.percentile;
  if (one.written) return false;
  const auto plain = [](Statistic statistic) {
    return statistic == Statistic::kNone || statistic == Statistic::kCount;
  };
  return (plain(one.statistic) && Implicit(other.statistic)) || (plain(other.statistic) && Implicit(one.statistic));
}

bool Universal(const Topic& topic) { return topic.quantifier == Quantifier::kEvery; }

bool HasSubject(const Topic& topic) {
  return std::ranges::count(topic.terms, claims::Term::Slot::kSubject, &claims::Term::slot) > 0;
}

// Whether a topic speaks of what another claim counts. A bare number may be a count of anything.
bool Mentions(const Topic& topic, const std::string& noun, const std::string& own_noun) {
  const auto said = [&](const claims::Term& term) { return term.word.ends_with(noun); };
  return std::ranges::any_of(topic.terms, said) || noun.empty() ||
         (own_noun.empty() && std::ranges::none_of(topic.terms, [](const claims::Term& term) {
            return term.word == "status" || term.word == "offset";
          }));
}

class Pair {
 public:
  Pair(const Casebook& book, Node earlier, Node later) : book_(book), earlier_(earlier), later_(later) {}

  std::optional<Encounter> Meet(const Claim& first, const Claim& second) const {
    const Atom& one = *first.atom();
    const Atom& other = *second.atom();
    Encounter encounter{{earlier_, &first}, {later_, &second}};
    const bool framed = first.frame != 0 && first.frame == second.frame;
    if (!framed && (first.rule == Rule::kDetail || second.rule == Rule::kDetail)) return std::nullopt;
    const bool same_statistic = SameStatistic(one.topic, other.topic) && earlier_ != later_;
    if (same_statistic) encounter.agreement = Compare(one.value, other.value);
    const auto breach = FindBreach(one, other, book_.settings);
    if (encounter.agreement == Agreement::kIncomparable && !breach) return std::nullopt;

    if (first.written()) {
      if (!SameWrittenThing(one.topic, other.topic)) return std::nullopt;
      encounter.pinned = std::ranges::any_of(one.topic.scope, &claims::Qualifier::pins);
    } else {
      const Overlap overlap = Measure(one.topic, other.topic);
      encounter.pinned = overlap.pinned;
      // A total differs from its parts by rights, so only the law counts unless the two have the same words.
      const bool part = one.topic.statistic != other.topic.statistic &&
                        overlap.first.core() + overlap.second.core() > 0 &&
                        (one.topic.statistic == Statistic::kTotal || other.topic.statistic == Statistic::kTotal);
      if (part || Narrated(overlap)) encounter.agreement = Agreement::kIncomparable;
      if (!framed && !Aligned(first, second, overlap, breach)) return std::nullopt;
    }
    if (breach && (encounter.agreement == Agreement::kIncomparable || one.topic.statistic == Statistic::kUsed ||
                   other.topic.statistic == Statistic::kUsed)) {
      encounter.agreement = Agreement::kConflict;
      encounter.law = breach->law;
      encounter.heuristic = breach->heuristic;
    }
    return encounter.agreement == Agreement::kIncomparable ? std::nullopt : std::optional(encounter);
  }

 private:
  bool Tests(Node belief) const { return book_.kind(belief) == Kind::kExpectation; }

  bool Narrated(const Overlap& overlap) const {
    return !overlap.pinned && !book_.general(earlier_) && !book_.general(later_) &&
           (book_.readings[earlier_].sequel || book_.readings[later_].sequel);
  }

  // An assumption is about things in general, and so is whatever says "every" or "no".
  bool Covers(Node belief, const Atom& atom) const {
    const bool denial = atom.topic.quantifier == Quantifier::kDenied && std::holds_alternative<bool>(atom.value);
    return atom.topic.quantifier != Quantifier::kSome && (book_.general(belief) || Universal(atom.topic) || denial);
  }

  bool Aligned(const Claim& first, const Claim& second, const Overlap& overlap,
               const std::optional<Breach>& breach) const {
    const Atom& one = *first.atom();
    const Atom& other = *second.atom();
    if (std::holds_alternative<bool>(one.value)) return TruthsAligned(first, second, overlap);
    const bool some = one.topic.quantifier == Quantifier::kSome || other.topic.quantifier == Quantifier::kSome;
    if (some && !breach && !Covers(earlier_, one) && !Covers(later_, other)) return false;
    const auto* amount = std::get_if<claims::Amount>(&one.value);
    const bool counts = amount != nullptr && amount->exact && amount->unit.empty() && !breach;
    const bool tested = Tests(earlier_) || Tests(later_);
    // Some of the things counted are fewer than all of them.
    const auto narrows = [](const Surplus& surplus) {
      return surplus.verbs + surplus.narrowing + surplus.qualifiers > 0;
    };
    if (counts && !tested &&
        ((narrows(overlap.first) && !Covers(later_, other)) || (narrows(overlap.second) && !Covers(earlier_, one)) ||
         overlap.first.verbs + overlap.second.verbs > 0))
      return false;
    const auto* second_amount = std::get_if<claims::Amount>(&other.value);
    if (amount != nullptr && second_amount != nullptr) {
      if (!Mentions(other.topic, amount->noun, second_amount->noun) ||
          !Mentions(one.topic, second_amount->noun, amount->noun))
        return false;
      if (amount->unit == claims::kVersion && overlap.parallel) return false;
    }
    // The peak of its use says nothing of a thing's size.
    if (breach && breach->whole == nullptr &&
        ((other.topic.statistic == Statistic::kNone && overlap.first.core() > 0) ||
         (one.topic.statistic == Statistic::kNone && overlap.second.core() > 0)))
      return false;
    // A limit on each of them is none on all of them together.
    if (breach && breach->whole != nullptr && Universal(breach->whole->topic) &&
        overlap.first.all() + overlap.second.all() == 0)
      return false;
    if (Continues(overlap, other.topic)) return true;
    Overlap scored = overlap;
    if (one.topic.statistic != Statistic::kNone && other.topic.statistic != Statistic::kNone) scored.shared += 1;
    if (scored.shared == 0) return false;
    if (breach && breach->whole != nullptr) {  // A part has words of its own by rights.
      Surplus& part = breach->whole == &one ? scored.second : scored.first;
      part.nouns = std::min(part.nouns, 1);
    }
    if (tested || (breach && breach->whole != nullptr)) return Doubt(scored, Latitude::kWide) <= 1;

    // That both give a value of one family is itself something in common.
    if (const auto* choice = std::get_if<claims::Choice>(&one.value);
        choice != nullptr && !choice->family.empty() && scored.shared >= 1)
      scored.shared += 0.7;
    return Doubt(scored, Latitude::kNarrow) <= 1 ||
           (Covers(earlier_, one) && Doubt(scored, Latitude::kFirstCovers) <= 1) ||
           (Covers(later_, other) && Doubt(scored, Latitude::kSecondCovers) <= 1);
  }

  // A statement that names no thing of its own is about the one before it: "the sum is 1.5".
  bool Continues(const Overlap& overlap, const Topic& later) const {
    const bool terse = overlap.second.all() == 0 && later.scope.empty() &&
                       std::ranges::none_of(later.terms, [&](const claims::Term& term) {
                         return term.sort == claims::Term::Sort::kName ||
                                (term.sort == claims::Term::Sort::kWord && term.slot == claims::Term::Slot::kSubject &&
                                 term.phrase == 0 && overlap.second.loose == 0);
                       });
    const bool anchored = overlap.shared >= 1 || overlap.second.loose > 0 || later.statistic != Statistic::kNone;
    return later_ - earlier_ <= 1 && terse && anchored && !overlap.clash && !overlap.rivals &&
           !overlap.first.contrast && (book_.general(earlier_) || overlap.first.all() == 0);
  }

  // One must cover the other: "no test fails" is against "test_io fails", and "test_io does not fail" is not against
  // "a test fails".
  bool TruthsAligned(const Claim& first, const Claim& second, const Overlap& overlap) const {
    const auto covers = [&](Node belief, const Claim& general, const Surplus& own, const Surplus& instance) {
      const Topic& topic = general.atom()->topic;
      if (!Covers(belief, *general.atom()) || own.verbs > 0 || own.contrast) return false;
      if (Tests(belief)) return own.core() <= 1 && overlap.shared >= 1 && Doubt(overlap, Latitude::kWide) <= 1;
      if (general.rule == Rule::kEffect)
        return own.core() <= 1 && instance.verbs == 0 && Doubt(overlap, Latitude::kWide) <= 1;
      const bool assumed = book_.general(belief);
      const int described =
          assumed && Universal(topic) && instance.names + instance.qualifiers > 0 ? std::min(own.narrowing, 1) : 0;
      if (own.core() - described + own.qualifiers + own.loose > 0 || own.settings > (assumed ? 1 : 0) ||
          overlap.shared < 2 || overlap.clash || (overlap.rivals && described == 0))
        return false;
      if (Universal(topic))
        return own.displaced <= (assumed || !first.prominent() || !second.prominent() ? 2 : 0) &&
               instance.all() <= overlap.shared + 2 && !(instance.contrast && HasSubject(topic));
      return own.displaced == 0 && instance.verbs + instance.narrowing == 0 && !instance.contrast &&
             instance.all() <= overlap.shared;
    };
    const bool some =
        first.atom()->topic.quantifier == Quantifier::kSome || second.atom()->topic.quantifier == Quantifier::kSome;
    const bool same = !some && overlap.shared >= 1 &&
                      overlap.first.core() + overlap.second.core() + overlap.first.loose + overlap.second.loose == 0 &&
                      overlap.first.qualifiers + overlap.second.qualifiers == 0 &&
                      Doubt(overlap, Latitude::kNarrow) <= 0.4;
    return same || covers(earlier_, first, overlap.first, overlap.second) ||
           covers(later_, second, overlap.second, overlap.first);
  }

  const Casebook& book_;
  Node earlier_;
  Node later_;
};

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

}  // namespace

std::vector<Encounter> Encounters(const Casebook& book, Node earlier, Node later) {
  const claims::Reading& first = book.readings[earlier];
  const claims::Reading& second = book.readings[later];
  const bool written_decide = WrittenDecide(first, second);
  const Pair pair(book, earlier, later);
  std::vector<Encounter> encounters;
  for (const Claim& one : first.claims) {
    if (one.atom() == nullptr || (written_decide && !one.written())) continue;
    for (const Claim& other : second.claims) {
      if (other.atom() == nullptr || one.written() != other.written() || (earlier == later && &one >= &other)) continue;
      if (const auto encounter = pair.Meet(one, other)) encounters.push_back(*encounter);
    }
  }
  // When two statements are the same but for one number, that number is all that there is to compare.
  const auto framed = [](const Encounter& encounter) {
    return encounter.earlier.claim->frame != 0 && encounter.earlier.claim->frame == encounter.later.claim->frame;
  };
  if (std::ranges::any_of(encounters, framed))
    std::erase_if(encounters,
                  [&](const Encounter& encounter) { return !framed(encounter) && !encounter.later.claim->written(); });
  std::ranges::stable_sort(encounters, std::greater(), &Encounter::agreement);
  return encounters;
}

}  // namespace forge::detect
