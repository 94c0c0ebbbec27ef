#include "server/claims/english/assertions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "server/base/strings.h"
#include "server/claims/english/prominence.h"
#include "server/claims/english/topics.h"
#include "server/claims/model/values.h"
#include "server/claims/notation/notation.h"

namespace forge::claims {
namespace {

using enum WordClass;
using Form = Quantity::Form;
using Slot = Term::Slot;

// What a thing can do is not what it does.
bool Potential(const Clause& clause) {
  return clause.negation == nullptr && std::ranges::count(clause.words, "can", &Word::text) > 0;
}
// "version 3", "Node 18.2", "Python 3 or later"
bool MeansVersion(const Figure& figure, const Clause& clause) {
  const Quantity& quantity = *figure.word->quantity;
  if (!quantity.bare) return false;
  if (AnyPiece(clause, [](const Word& word) { return word.meaning == "version"; })) return true;
  const Word* key = figure.key;
  return key != nullptr && key + 1 == figure.word && (!quantity.amount.exact || quantity.bound_follows) &&
         !quantity.spelt.starts_with("0.") && !key->Is(kAttribute, kExactAttribute, kVague) &&
         Marks(*key, Statistic::kNone) && (key->capital || key->parts.empty());
}

Draft MakeDraft(Atom atom, Rule rule, const Word* value) { return {{.body = std::move(atom), .rule = rule}, value}; }

// Turns the opposites in the predicate into the claim's own falsehood: "is disabled" is "is not enabled".
bool FoldOpposites(Clause& clause) {
  bool flipped = false;
  for (size_t at = 0; at < clause.pieces.size(); ++at) {
    Piece& piece = clause.pieces[at];
    const bool modifies = at + 1 < clause.pieces.size() && clause.pieces[at + 1].phrase == piece.phrase &&
                          clause.pieces[at + 1].word == piece.word + 1;
    const bool predicate =
        piece.slot == Slot::kVerb ||
        (!modifies && (piece.slot == Slot::kObject || (piece.slot == Slot::kSubject && clause.verb == nullptr) ||
                       (piece.preposition != nullptr && piece.preposition->text == "as")));
    if (!piece.word->opposite || !predicate) continue;
    piece.negated = true;
    flipped = !flipped;
  }
  return flipped;
}

// What the clause asserts, taken as true or false with all its numbers as qualifiers.
Atom Truth(Clause clause) {
  for (const Figure& figure : clause.figures) {
    if (!Incidental(figure, clause)) Demote(figure, clause);
  }
  const bool flipped = FoldOpposites(clause);
  Topic topic = TopicOf(clause, Predication::kTruth);
  // The name shows the words as they were typed, so it takes the opposite back in.
  if (flipped) topic.name.insert(0, 1, kOppositeName);
  return {std::move(topic), (clause.negation == nullptr) != flipped};
}

// That there is some of what a figure or a value speaks of, or that there is none.
Draft Existence(Clause clause, bool any) {
  clause.figures.clear();
  clause.quantifier = any ? Quantifier::kSome : Quantifier::kEvery;
  Atom atom = Truth(std::move(clause));
  atom.value = std::get<bool>(atom.value) == any;
  return MakeDraft(std::move(atom), Rule::kExistence, nullptr);
}

// Some statistics make sense only of some numbers: "finished in 2 s" is no time of ending.
void FitStatistic(const Amount& amount, bool after_at, Topic& topic) {
  const bool place = after_at || amount.unit == kTimeOfDay || amount.unit == kDate;
  const bool timing = topic.statistic == Statistic::kStart || topic.statistic == Statistic::kEnd;
  const bool fraction = amount.unit.empty() && (amount.percent || !amount.exact);
  if ((timing && !place) || (topic.statistic == Statistic::kFraction && !fraction)) topic.statistic = Statistic::kNone;
}

// "55% of the requests" shares a whole with others. "55% of its memory" has a whole of its own.
bool IsShare(const Figure& figure, const Clause& clause) {
  return figure.word->quantity->amount.percent && figure.word + 2 <= &clause.words.back() &&
         figure.word[1].text == "of" && !figure.word[2].Is(kPronoun);
}

bool Moves(const Clause& clause) {
  return AnyPiece(clause,
                  [](const Word& word) { return word.spelt->family == "trend" || word.Is(kSettingVerb, kMovingVerb); });
}

// "30 ms longer" and "rose by 5%" say how far two amounts are apart, and give neither.
bool IsDifference(const Figure& figure, const Clause& clause) {
  const Word& next = figure.word < &clause.words.back() ? figure.word[1] : *figure.word;
  return (Moves(clause) && Under(figure, "by")) ||
         (next.spelt->comparative && !next.Is(kPreposition) && !next.verbal());
}

std::vector<Draft> Measurement(Clause clause, const Figure& figure) {
  Quantity quantity = *figure.word->quantity;
  if (const auto version = MeansVersion(figure, clause) ? ReadVersion(quantity.spelt) : std::nullopt)
    quantity.amount = *version;
  if (quantity.form == Form::kRange && Under(figure, "from") &&
      (Moves(clause) || VerbIs(clause, kCopula))) {  // "rose from 5 to 30"
    quantity.form = Form::kNumber;
    quantity.amount.low = quantity.amount.high;
    quantity.spelt = Split(quantity.spelt, "[],").back();
  }
  const bool counts = quantity.form == Form::kNumber && quantity.amount.unit.empty() && figure.counted != nullptr;
  if (clause.negation != nullptr && clause.negation > figure.word && !figure.after_verb) {  // "3 tests did not pass"
    for (Piece& piece : clause.pieces) piece.negated = piece.word > clause.negation && piece.slot != Slot::kSetting;
    clause.negation = nullptr;
    clause.quantifier = Quantifier::kPlain;
  }
  if (VerbIs(clause, kMovingVerb) && (Under(figure, "to") || quantity.relation != Operator::kEqual))
    std::erase_if(clause.pieces, [&](const Piece& piece) { return piece.word == clause.verb; });
  Topic topic = TopicOf(clause, Predication::kAmount);

  if (counts && !quantity.amount.percent && !figure.counted->Is(kVague)) quantity.amount.noun = figure.counted->meaning;
  FitStatistic(quantity.amount, Under(figure, "at"), topic);
  if (IsShare(figure, clause)) topic.statistic = Statistic::kShare;
  if (clause.Before(*figure.word).text == "every") topic.terms.push_back({"interv", Term::Sort::kWord, Slot::kVerb});
  if (IsDifference(figure, clause)) topic.terms.push_back({"by", Term::Sort::kContrast, Slot::kVerb});
  if (Potential(clause) && figure.key == nullptr && quantity.relation == Operator::kEqual)
    topic.terms.push_back({"can", Term::Sort::kContrast, Slot::kVerb});
  if (quantity.form == Form::kTuple) {
    const Choice shape{{quantity.spelt}, "shape", clause.negation != nullptr};
    return {MakeDraft({std::move(topic), shape, Say(shape)}, Rule::kExclusiveValue, figure.word)};
  }
  const Operator relation = clause.negation != nullptr ? Negation(quantity.relation) : quantity.relation;
  const Amount amount = Bounded(quantity.amount, relation);
  const std::string said = quantity.form != Form::kRange
                               ? fmt::format("{} {}", Symbol(relation), quantity.spelt)
                               : fmt::format("{}in {}", amount.excluded ? "not " : "", quantity.spelt);
  if (clause.figures.size() > 1 && clause.words[0].text == "1") topic.quantifier = Quantifier::kSome;
  std::vector<Draft> drafts = {MakeDraft({std::move(topic), amount, said}, Rule::kQuantity, figure.word)};
  const bool none = amount.high == 0 && amount.low == 0;
  if (clause.negation == nullptr && (counts || figure.key != nullptr || figure.describes) &&
      (none ? counts : amount.low > 0))
    drafts.push_back(Existence(std::move(clause), !none));
  return drafts;
}

// Some values are known by their looks: a hash, or one of a numbered series such as us-east-2a or EPSG:3857.
std::string FamilyByShape(std::string_view text) {
  const size_t digit = text.find_first_of("0123456789");
  if (digit == std::string_view::npos) return "";
  if (text.size() >= 6 && text.find_first_not_of("0123456789abcdefx") == std::string_view::npos) return "hash";
  return digit >= 4 && (text[digit - 1] == '-' || text[digit - 1] == ':') ? std::string(text.substr(0, digit)) : "";
}

// The name that "the default is `y`" gives as a value. Two names around "is" may as well be a thing and its type.
const Word* AssignedName(const Clause& clause) {
  const auto attribute = [](const Word& word) { return word.Is(kAttribute, kExactAttribute); };
  for (const Piece& piece : clause.pieces) {
    const Word& name = *piece.word;
    const bool simple = name.kind == Word::Kind::kName && name.text.find_first_of(" ([{'") == std::string::npos;
    if (!simple || clause.verb == nullptr || &name < clause.verb || &name > &clause.words.back()) continue;
    const Word& before = clause.Before(name);
    if (before.text == "of" && attribute(clause.Before(before)) && !clause.verb->Is(kOutcome)) return &name;
    if (!IsLight(clause)) continue;
    const bool stated = piece.slot == Slot::kObject || before.text == "to" || before.text == "as";
    const bool equated = before.Is(kCopula, kFiller) || before.text == "as";
    if ((stated && (attribute(before) || !FamilyByShape(name.text).empty())) ||
        (before.text == "to" && clause.verb->Is(kSettingVerb)) ||
        (equated && std::any_of(clause.words.data(), &before, attribute)))
      return &name;
  }
  return nullptr;
}

// A value counts where it is said of the subject. Elsewhere it is a circumstance: "with fp16, the loss is NaN".
bool SaidOfSubject(const Piece& piece, const Clause& clause) {
  const bool own = piece.word >= clause.words.data() && piece.word <= &clause.words.back();
  if (piece.word->spelt->family.empty() || piece.fronted || piece.negated || !own) return false;
  if (piece.slot == Slot::kVerb || piece.slot == Slot::kObject) return true;
  if (clause.verb == nullptr) return piece.word == &clause.words.back() && clause.Before(*piece.word).text != "with";
  return piece.word > clause.verb && !clause.verb->Is(kOutcome);
}

std::vector<Draft> Choices(const Clause& clause) {
  std::vector<Draft> drafts;
  const bool absent = clause.negation != nullptr && clause.negation->Is(kNone) && clause.negation > clause.verb;
  const bool joins = std::ranges::any_of(clause.words, [](const Word& word) { return word.Is(kAdditive); });
  if (absent || joins || Potential(clause) || VerbIs(clause, kManyValuedVerb)) return drafts;
  const auto add = [&](const Word& word, const std::string& family) {
    Clause rest = clause;
    Choice choice{.family = family, .excluded = clause.negation != nullptr};
    std::erase_if(rest.pieces, [&](const Piece& piece) {
      const bool option = piece.word == &word ||
                          (!family.empty() && piece.word->spelt->family == family && SaidOfSubject(piece, clause));
      if (option) choice.options.push_back(piece.word->meaning);
      return option;
    });
    if (rest.pieces.empty() || (choice.options.size() > 1 && !clause.alternatives)) return;
    Topic topic = TopicOf(rest, Predication::kChoice);
    if (!family.empty()) topic.terms.push_back({family, Term::Sort::kVague, Slot::kObject});
    drafts.push_back(MakeDraft({std::move(topic), choice, Say(choice)}, Rule::kExclusiveValue, nullptr));
  };
  std::vector<std::string_view> families;
  for (const Piece& piece : clause.pieces) {
    const std::string& family = piece.word->spelt->family;
    if (!SaidOfSubject(piece, clause) || std::ranges::find(families, family) != families.end()) continue;
    families.push_back(family);
    add(*piece.word, family);
  }
  if (const Word* name = clause.alternatives || !drafts.empty() ? nullptr : AssignedName(clause))
    add(*name, FamilyByShape(name->text));
  return drafts;
}

// A number in passing can still differ between two statements that are otherwise the same, unless it sets the scene.
void AddDetail(const Figure& figure, std::vector<Draft>& drafts) {
  const Quantity& quantity = *figure.word->quantity;
  const bool scene = !figure.after_verb && (figure.preposition != nullptr || figure.describes);
  if (scene || figure.key != nullptr || quantity.form == Form::kTime || quantity.form == Form::kTuple) return;
  const std::string said = fmt::format("{} {}", Symbol(quantity.relation), quantity.spelt);
  drafts.push_back(MakeDraft({{}, Bounded(quantity.amount, quantity.relation), said}, Rule::kDetail, figure.word));
}

}  // namespace

std::vector<Draft> Assertions(Clause clause) {
  const auto prominence = [&](const Figure& figure) { return ProminenceOf(figure, clause); };
  const auto main = std::ranges::max_element(clause.figures, {}, prominence);
  const Figure* measured = main != clause.figures.end() && prominence(*main) != Prominence::kNone ? &*main : nullptr;
  const Clause whole = clause;
  const bool anonymous = clause.pronoun && std::ranges::count(clause.pieces, Slot::kSubject, &Piece::slot) == 0;
  std::vector<Draft> details;
  for (const Figure& figure : clause.figures) {
    if (&figure == measured) continue;
    if (!VerbIs(clause, kOutcome)) AddDetail(figure, details);
    const bool says_nothing = Under(figure, "from") && figure.word->quantity->form != Form::kTime;
    if (!says_nothing && !Incidental(figure, clause)) Demote(figure, clause);
  }
  std::vector<Draft> drafts;
  if (measured != nullptr) drafts = Measurement(clause, *measured);
  for (Draft& choice : Choices(clause)) {
    if (measured == nullptr || std::get<Choice>(choice.claim.atom()->value).family == "trend")
      drafts.push_back(std::move(choice));
  }
  if (measured == nullptr && !clause.alternatives && !anonymous &&
      (clause.pieces.size() + clause.scope.size() > 1 || (clause.verb != nullptr && !clause.pieces.empty()))) {
    drafts.push_back(MakeDraft(Truth(whole), drafts.empty() ? Rule::kAssertion : Rule::kExistence, nullptr));
  }
  std::ranges::move(details, std::back_inserter(drafts));
  return drafts;
}

}  // namespace forge::claims
