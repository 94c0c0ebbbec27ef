#include "server/claims/english/prominence.h"

#include <algorithm>

#include "server/base/decision.h"

namespace forge::claims {
namespace {

using enum WordClass;

// A figure in its clause.
struct Use {
  const Figure& figure;
  const Clause& clause;

  const Quantity& quantity() const { return *figure.word->quantity; }
  bool has_preposition() const { return figure.preposition != nullptr; }
  bool under(std::string_view preposition) const { return Under(figure, preposition); }
  bool in_predicate() const { return figure.after_verb || clause.verb == nullptr; }
  // Its preposition comes straight after the verb.
  bool follows_verb() const { return clause.verb == nullptr || figure.preposition - 1 == clause.verb; }
  bool measures() const {
    return quantity().amount.unit == kSeconds || under("by") || (under("at") && !VerbIs(clause, kOutcome));
  }
};

bool IsStartOrEnd(const Use& use) {
  const auto when = [](const Word& word) { return Marks(word, Statistic::kStart) || Marks(word, Statistic::kEnd); };
  return IsTime(use.figure) && use.figure.after_verb && AnyPiece(use.clause, when) && !use.under("from") &&
         !use.quantity().amount.unit.empty();
}

bool OffersAChoice(const Use& use) {
  return std::ranges::adjacent_find(use.clause.figures, [](const Figure& one, const Figure& next) {
           return next.word == one.word + 2 && one.word[1].Is(kOr);
         }) != use.clause.figures.end();
}

// clang-format off
constexpr auto kRules = std::to_array<DecisionRule<Use, Prominence>>({
    {"a start or an end: the job starts at 02:00",
     IsStartOrEnd, Prominence::kAside},
    {"any other time",
     [](const Use& use) { return IsTime(use.figure); }, Prominence::kNone},
    {"one of many values: it supports version 3",
     [](const Use& use) { return use.figure.key != nullptr && VerbIs(use.clause, kManyValuedVerb); }, Prominence::kNone},
    {"how many are spoken of: all 14 jobs passed",
     [](const Use& use) { return Incidental(use.figure, use.clause); }, Prominence::kNone},
    {"a choice: it has 4 or 8 cores",
     OffersAChoice, Prominence::kNone},
    {"a version: it runs Python 3.11.2",
     [](const Use& use) {
       return use.quantity().amount.unit == kVersion && use.figure.after_verb && !VerbIs(use.clause, kOutcome);
     }, Prominence::kCounted},
    {"a description: a 26 MB upload fails",
     [](const Use& use) { return use.figure.describes && (!use.figure.after_verb || use.has_preposition()); },
     Prominence::kNone},
    {"a count of the subject: 3 tests fail",
     [](const Use& use) { return !use.has_preposition() && !use.in_predicate(); }, Prominence::kCounted},
    {"a description of the object: it sends a 26 MB upload",
     [](const Use& use) { return !use.has_preposition() && use.figure.describes; }, Prominence::kAfterPreposition},
    {"the value itself: the timeout is 30 s",
     [](const Use& use) { return !use.has_preposition(); }, Prominence::kStated},
    // From here on, the figure has a preposition.
    {"the scene: at 8 threads it hangs",
     [](const Use& use) { return !use.in_predicate(); }, Prominence::kNone},
    {"a range: it varies from 5 to 40 ms",
     [](const Use& use) { return use.under("from") && use.quantity().form == Quantity::Form::kRange; },
     Prominence::kTarget},
    {"a former value: it fell from 40 ms",
     [](const Use& use) { return use.under("from"); }, Prominence::kNone},
    {"a new value: it fell to 5 ms",
     [](const Use& use) { return use.under("to") || use.under("as"); }, Prominence::kTarget},
    {"a measure after the verb: it finishes in 3 s",
     [](const Use& use) { return use.measures() && use.follows_verb(); }, Prominence::kAfterPreposition},
    {"a measure further on: it loads the file in 3 s",
     [](const Use& use) { return use.measures(); }, Prominence::kAside},
    {"an exact attribute: it fails with status 3",
     [](const Use& use) { return use.figure.key != nullptr && use.figure.key->Is(kExactAttribute); }, Prominence::kAside},
    {"a condition: it crashes with 8 threads, and may with 16",
     [](const Use& use) { return !IsLight(use.clause) && Marks(*use.clause.verb, Statistic::kNone); }, Prominence::kNone},
    {"after a verb that says little: it is over 40",
     [](const Use& use) { return use.follows_verb(); }, Prominence::kAfterPreposition},
    {"a place: it is slow on 2 nodes",
     [](const Use& use) { return use.under("on"); }, Prominence::kNone},
});
// clang-format on

}  // namespace

Prominence ProminenceOf(const Figure& figure, const Clause& clause) {
  return Decide(kRules, Use{figure, clause}, Prominence::kAside);
}

bool Incidental(const Figure& figure, const Clause& clause) {
  if (figure.counted == nullptr) return false;
  const bool count = figure.word->quantity->amount.unit.empty() && figure.key == nullptr && !figure.after_verb;
  return (figure.of_all && figure.preposition != nullptr) ||
         (count &&
          (clause.quantifier == Quantifier::kEvery || (figure.word->text == "1" && clause.figures.size() > 1)));
}

}  // namespace forge::claims
