// Two statements rarely use the same words for one thing, and often nearly the same words for two things. When each has
// its own word in the same place, they are about different things. When only one says more, it may be a fuller
// description. How much to overlook depends on the prior: an observation that follows an expectation is probably its
// test, a general claim is meant to cover instances, and two observations are usually of two things.
#include "server/detect/sameness/sameness.h"

#include <algorithm>
#include <array>

#include "server/base/decision.h"
#include "server/detect/model/weights.h"

namespace forge::detect {
namespace {

using claims::Amount;
using claims::Quantifier;
using claims::Statistic;
using claims::Term;

// Beliefs at most this far apart are most likely about one matter.
constexpr Node kNear = 3;

// One of the two claims.
struct Side {
  const SessionView& session;
  Node belief;
  const claims::Claim& claim;
  Surplus own;  // What it says and the other does not.
  bool tested;  // The other is its test: it is an expectation, or a conclusion drawn from the other.

  const claims::Value& value() const { return claim.atom()->value; }
  const claims::Topic& topic() const { return claim.atom()->topic; }
  bool is(Quantifier quantifier) const { return topic().quantifier == quantifier; }
  bool assumed() const { return session.general(belief); }
  // An assumption is about things in general, and so is whatever says "every", "no" or "not".
  bool general() const {
    const bool denial = is(Quantifier::kDenied) && std::holds_alternative<bool>(value());
    return !is(Quantifier::kSome) && (assumed() || is(Quantifier::kEvery) || denial);
  }
  // In words.
  double unshared() const { return own.core() + own.qualifiers + kSettingShare * own.settings; }
};

struct Pair {
  Side one;
  Side other;
  Overlap overlap;

  Pair Reversed() const { return {other, one, overlap}; }
};

bool Apart(const Pair& pair) {
  return pair.overlap.clash || pair.overlap.rivals || pair.one.own.contrast || pair.other.own.contrast ||
         (pair.overlap.shared == 0 && pair.one.unshared() + pair.other.unshared() > 0);
}

// As two reports of one thing must be.
bool WordedAlike(const Pair& pair) {
  const auto& [one, other, overlap] = pair;
  return !Apart(pair) && !overlap.parallel && one.unshared() + other.unshared() <= kAlikeAllowance * overlap.shared;
}

// As a claim and its test may be.
bool WordedLoosely(const Pair& pair) {
  return !Apart(pair) && pair.one.unshared() + pair.other.unshared() <=
                             pair.overlap.shared + (pair.overlap.parallel ? 0 : kTestHeadStart);
}

// The second may add the details of an instance.
bool WordedAsInstance(const Pair& pair) {
  const auto& [general, instance, overlap] = pair;
  return !Apart(pair) && !overlap.parallel &&
         general.unshared() + kInstanceDetail * instance.unshared() <= kInstanceAllowance * overlap.shared;
}

// A name stands in for the word that describes its kind: `layer.3` for the "tensor" of "every tensor".
Pair AsInstance(Pair pair) {
  Surplus& own = pair.one.own;
  const Surplus& instance = pair.other.own;
  const bool named = instance.names + instance.qualifiers > 0 && instance.subjects == 0;
  if (!pair.one.is(Quantifier::kEvery) || !named || own.subjects != 1 || own.core() != 1) return pair;
  own.nouns = own.narrowing = own.subjects = 0;
  pair.overlap.rivals = own.qualifiers > 0;
  pair.overlap.parallel = own.settings > 0 && instance.settings > 0;
  return pair;
}

// From here to the table, `one` is the general claim, and `other` what may be an instance of it.
bool Never(const Pair&) { return false; }

bool CoversItsTest(const Pair& pair) {
  const Surplus& own = pair.one.own;
  return own.core() <= 1 && (own.narrowing == 0 || pair.other.own.core() == 0) && pair.overlap.shared >= 1 &&
         WordedLoosely(pair);
}

bool CoversWhatFollows(const Pair& pair) {
  return pair.one.own.core() <= 1 && pair.other.own.verbs == 0 && WordedLoosely(pair);
}

bool SaysMoreThanInstance(const Pair& pair) {
  const Surplus& own = pair.one.own;
  return own.core() + own.qualifiers + own.loose > 0 || own.settings > (pair.one.assumed() ? 1 : 0);
}

bool SharesTooLittle(const Pair& pair) {
  return pair.overlap.shared + (pair.one.is(Quantifier::kEvery) && pair.other.own.names > 0 ? 0.5 : 0) < 2;
}

bool CoversAMember(const Pair& pair) {
  const auto& [general, instance, overlap] = pair;
  return instance.own.all() <= overlap.shared + 2 &&
         (general.assumed() || !instance.claim.prominent() || instance.own.names > 0 || general.own.displaced == 0);
}

bool CoversAFullerWording(const Pair& pair) {
  const auto& [general, instance, overlap] = pair;
  return instance.own.verbs + instance.own.narrowing == 0 && instance.own.all() <= overlap.shared &&
         (general.assumed() || general.own.displaced == 0);
}

// Each rule picks the test that decides.
using Test = bool (*)(const Pair&);
// clang-format off
constexpr auto kCoverRules = std::to_array<DecisionRule<Pair, Test>>({
    {"it speaks of one case only",
     [](const Pair& pair) { return !pair.one.general(); }, Never},
    {"it has a verb or a contrast of its own",
     [](const Pair& pair) { return pair.one.own.verbs > 0 || pair.one.own.contrast; }, Never},
    {"the other is its test",
     [](const Pair& pair) { return pair.one.tested; }, CoversItsTest},
    {"it is the effect of an action",
     [](const Pair& pair) { return pair.one.claim.rule == claims::Rule::kEffect; }, CoversWhatFollows},
    {"it has words that the other lacks",
     SaysMoreThanInstance, Never},
    {"they differ in the same place",
     [](const Pair& pair) { return pair.overlap.clash || pair.overlap.rivals || pair.overlap.parallel; }, Never},
    {"the other is a narrower rule",
     [](const Pair& pair) { return pair.other.is(Quantifier::kEvery) && pair.other.assumed() && pair.other.own.all() > 0; },
     Never},
    {"they share under two words",
     SharesTooLittle, Never},
    {"the other draws a contrast",
     [](const Pair& pair) { return pair.other.own.contrast; }, Never},
    {"it speaks of every one",
     [](const Pair& pair) { return pair.one.is(Quantifier::kEvery); }, CoversAMember},
});
// clang-format on

// One truth must cover the other: "no test fails" is against "test_io fails", and "test_io does not fail" is not
// against "a test fails".
bool CoversTruth(const Pair& given) {
  const Pair pair = AsInstance(given);
  return Decide(kCoverRules, pair, &CoversAFullerWording)(pair);
}

bool SameTruth(const Pair& pair) {
  const auto& [one, other, overlap] = pair;
  // A job that has not passed and has not failed is still running.
  if (one.is(Quantifier::kDenied) && other.is(Quantifier::kDenied) && one.value() != other.value()) return false;
  const auto exact = [](const Side& side) {
    return side.own.all() + side.own.loose == 0 && !side.is(Quantifier::kSome);
  };
  return (exact(one) && exact(other) && overlap.shared >= 1 && !Apart(pair)) || CoversTruth(pair) ||
         CoversTruth(pair.Reversed());
}

// Why the first one's number cannot be held against the other's, however alike their words.
bool CountsSomethingElse(const Pair& pair, const std::optional<Breach>& breach) {
  const auto& [one, other, overlap] = pair;
  const auto* amount = std::get_if<Amount>(&one.value());
  const auto* against = std::get_if<Amount>(&other.value());
  if (amount == nullptr || against == nullptr) return false;
  if (amount->unit == claims::kVersion) return one.own.core() > 0 && other.own.core() > 0;
  // A bare number may be a count of anything.
  const bool uncounted = !amount->noun.empty() && std::ranges::none_of(other.topic().terms, [&](const Term& term) {
    return term.word.ends_with(amount->noun);
  });
  if (uncounted && !against->noun.empty()) return true;
  // The peak of its use is not its size.
  if (breach && breach->whole == nullptr)
    return other.topic().statistic == Statistic::kNone && (amount->noun.empty() ? one.own.core() : one.own.all()) > 0;
  // A limit on each is none on all.
  if (breach)
    return breach->whole == one.claim.atom() && one.is(Quantifier::kEvery) && one.own.all() + other.own.all() == 0;
  // Some of the things counted are fewer than all of them.
  const bool count = (amount->exact || amount->low >= 1000) && amount->unit.empty() && !one.tested && !other.tested;
  const int confined = one.own.narrowing + one.own.qualifiers + (amount->high < against->low ? one.own.settings : 0);
  return count && (one.own.verbs > 0 || (confined > 0 && !other.general()));
}

// A statement that names no thing of its own is about the one just before it: "the sum is 1.5".
bool Continues(const Pair& pair) {
  const auto& [earlier, later, overlap] = pair;
  const bool evokes = later.own.loose > 0;
  const bool names_a_thing =
      !later.topic().scope.empty() || std::ranges::any_of(later.topic().terms, [&](const Term& term) {
        return term.sort == Term::Sort::kName ||
               (term.sort == Term::Sort::kWord && term.slot == Term::Slot::kSubject && term.phrase == 0 && !evokes);
      });
  const bool anchored = overlap.shared >= 1 || evokes || later.topic().statistic != Statistic::kNone;
  const bool differs = overlap.clash || overlap.rivals || earlier.own.contrast || later.own.all() > 0;
  return later.belief == earlier.belief + 1 && !names_a_thing && anchored && !differs &&
         (earlier.assumed() || earlier.own.all() == 0);
}

bool CoversValue(const Pair& pair) {
  const Side& general = pair.one;
  return general.general() && (general.tested ? WordedLoosely(AsInstance(pair)) : WordedAsInstance(AsInstance(pair)));
}

bool SameValue(Pair pair, const std::optional<Breach>& breach) {
  auto& [one, other, overlap] = pair;
  if ((one.is(Quantifier::kSome) || other.is(Quantifier::kSome)) && !breach && !one.general() && !other.general())
    return false;
  if (CountsSomethingElse(pair, breach) || CountsSomethingElse(pair.Reversed(), breach)) return false;
  if (Continues(pair)) return true;
  // Two values of one family, or two statistics, have that in common as they would a word.
  const auto* choice = std::get_if<claims::Choice>(&one.value());
  if (choice != nullptr && !choice->family.empty() && overlap.shared >= 1) ++overlap.shared;
  if (one.topic().statistic != Statistic::kNone && other.topic().statistic != Statistic::kNone) ++overlap.shared;
  if (overlap.shared == 0) return false;
  if (breach && breach->whole != nullptr) {  // A part has words of its own by rights.
    Side& part = breach->whole == one.claim.atom() ? other : one;
    part.own.nouns = std::min(part.own.nouns, 1);
    return WordedLoosely(pair);
  }
  return WordedAlike(pair) || CoversValue(pair) || CoversValue(pair.Reversed());
}

// Whether the statement has the marks of notes or of pasted output.
bool IsRagged(const SessionView& session, Node belief) {
  const std::string_view statement = session.facts.statement(belief);
  return std::ranges::any_of(std::array{". ", ": ", "; ", " ("},
                             [&](const char* mark) { return statement.find(mark) != std::string_view::npos; });
}

// Whether the claim is all that its statement says.
bool IsWhole(const Side& side) {
  const size_t unread = side.session.facts.statement(side.belief).size() - (side.claim.end - side.claim.begin);
  return unread <= 3 && !IsRagged(side.session, side.belief);
}

// "It took 28 ms" could be of anything.
bool SaysOfWhat(const Side& side) {
  const claims::Topic& topic = side.topic();
  return !side.claim.prominent() || !topic.scope.empty() || topic.statistic != Statistic::kNone ||
         std::ranges::any_of(topic.terms, [](const Term& term) {
           return term.sort != Term::Sort::kVague || term.slot == Term::Slot::kSubject;
         });
}

// From A to B is not from B to A.
bool SettingsInOneOrder(const Pair& pair) {
  const auto settings = [](const Side& side) {
    std::vector<std::string_view> words;
    for (const Term& term : side.topic().terms) {
      if (term.slot >= Term::Slot::kObject && term.sort != Term::Sort::kPart) words.push_back(term.word);
    }
    return words;
  };
  const auto [one, other] = std::pair(settings(pair.one), settings(pair.other));
  return one == other || !std::ranges::is_permutation(one, other);
}

// "No test fails" covers "test_io fails". What is said of one named thing covers no more than its own words.
bool Covers(const Side& side, const Side& other) {
  const std::vector<Term>& terms = side.topic().terms;
  return side.own.displaced == 0 &&
         (other.own.core() == 0 || side.own.core() > 0 || terms.empty() || terms[0].sort != Term::Sort::kName);
}

// What each has says nothing of what several have together.
bool CountsSeveral(const Pair& pair) {
  const auto* amount = std::get_if<Amount>(&pair.one.value());
  return amount != nullptr && amount->unit.empty() && amount->exact && pair.one.is(Quantifier::kEvery) &&
         !pair.other.is(Quantifier::kEvery) && pair.other.topic().scope.empty() && pair.other.own.names == 0;
}

// The classes of prose that raise an alarm. In long investigations the rest is wrong too often, and becomes a question.
bool IsPlain(const Pair& pair, bool by_law) {
  const auto& [general, instance, overlap] = pair;
  const SessionView& session = general.session;
  const bool single_clauses = IsWhole(general) && IsWhole(instance);
  const bool near = std::max(general.belief, instance.belief) - std::min(general.belief, instance.belief) <= kNear;
  const bool follows = single_clauses && near;
  const bool said_in_full = general.own.all() == 0;
  const bool same_words = said_in_full && instance.own.all() == 0;
  const bool truth = std::holds_alternative<bool>(general.value());
  const bool ragged = IsRagged(session, general.belief) || IsRagged(session, instance.belief);
  if (!SettingsInOneOrder(pair) || CountsSeveral(pair)) return false;
  switch (session.kind(general.belief)) {
    case Kind::kObservation:
      if (!IsPlainSentence(session, general.belief) || !IsPlainSentence(session, instance.belief)) return false;
      if (!SaysOfWhat(general) || !SaysOfWhat(instance)) return false;
      if (SameFrame(general.claim, instance.claim)) return true;
      if (truth) return single_clauses && (same_words || (Covers(general, instance) && Covers(instance, general)));
      return (by_law && near) || (single_clauses && (by_law || same_words));
    case Kind::kInference:
      return (same_words && !ragged) ||
             (truth && general.tested && (general.general() ? said_in_full : instance.own.all() == 0)) ||
             (truth && said_in_full && single_clauses);
    case Kind::kAssumption:
    case Kind::kHypothesis:
      return (said_in_full || follows) && (instance.assumed() || !session.readings[instance.belief].sequel);
    case Kind::kAction:
    case Kind::kExpectation:
      return follows || (said_in_full && !ragged);
  }
  return false;
}

}  // namespace

Sameness JudgeSameness(const SessionView& session, BeliefClaim earlier, BeliefClaim later, const Overlap& overlap,
                       const std::optional<Breach>& breach) {
  const bool concluded = session.kind(later.belief) == Kind::kInference &&
                         session.graph.FindEdge(later.belief, earlier.belief, 0) != nullptr;
  const auto expected = [&](BeliefClaim side) { return session.kind(side.belief) == Kind::kExpectation; };
  const bool truth = std::holds_alternative<bool>(earlier.claim->atom()->value);
  const Pair pair{{session, earlier.belief, *earlier.claim, overlap.first, expected(earlier) || (concluded && truth)},
                  {session, later.belief, *later.claim, overlap.second, expected(later) || (concluded && truth)},
                  overlap};
  if (!SameFrame(*earlier.claim, *later.claim) && !(truth ? SameTruth(pair) : SameValue(pair, breach)))
    return Sameness::kDifferent;
  return IsPlain(pair.one.assumed() && !pair.other.tested ? pair : pair.Reversed(), breach.has_value())
             ? Sameness::kPlain
             : Sameness::kDoubtful;
}

bool IsPlainSentence(const SessionView& session, Node belief) {
  return !IsRagged(session, belief) && (session.general(belief) || !session.readings[belief].sequel);
}

}  // namespace forge::detect
