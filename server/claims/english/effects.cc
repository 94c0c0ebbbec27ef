#include "server/claims/english/effects.h"

#include <algorithm>
#include <iterator>
#include <string>

#include "server/base/strings.h"

namespace forge::claims {
namespace {

using enum WordClass;
using Slot = Term::Slot;

bool PartIs(const Word& word, WordClass sort, const Vocabulary& vocabulary) {
  const auto is = [&](const std::string& part) {
    const Entry* entry = vocabulary.FindStemmed(part.starts_with('!') ? std::string_view(part).substr(1) : part);
    return entry != nullptr && (entry->classes & Mask(sort)) != 0;
  };
  return word.Is(sort) || (word.kind == Word::Kind::kName && (is(word.meaning) || std::ranges::any_of(word.parts, is)));
}

// Running a thing is as harmless as the thing: tests and dumps are, and migrations are not.
bool RunsAnInspection(Words what, const Vocabulary& vocabulary) {
  bool inspects = false;
  bool target = false;  // What it is run on says nothing of what it does.
  for (const Word& word : what) {
    if (word.Is(kPreposition)) target = word.text == "against" || word.text == "on";
    const bool command =
        word.kind == Word::Kind::kName && (word.text.find(' ') != std::string::npos || word.parts.empty());
    const bool inspection = PartIs(word, kInspection, vocabulary);
    if (command && PartIs(word, kChangingVerb, vocabulary) && (word.parts.empty() || !inspection)) return false;
    inspects = inspects || (inspection && !target);
  }
  return inspects;
}

// Reads "<the thing> <predicate>" for each predicate that the verb's entry has for this thing.
std::vector<Draft> Apply(const Entry& verb, const Clause& thing, const Vocabulary& vocabulary) {
  std::vector<Draft> drafts;
  for (const Effect& effect : verb.effects) {
    const bool fits = effect.objects.empty() || std::ranges::any_of(thing.pieces, [&](const Piece& piece) {
                        return std::ranges::find(effect.objects, piece.word->meaning) != effect.objects.end();
                      });
    for (const std::string& predicate : fits ? effect.predicates : std::vector<std::string>()) {
      const std::vector<Word> words = LookUp("it " + predicate, vocabulary);
      Clause clause = Parse(words);
      for (Piece& piece : clause.pieces) piece.phrase += kBorrowedPhrases;
      clause.pieces.insert(clause.pieces.begin(), thing.pieces.begin(), thing.pieces.end());
      clause.scope = thing.scope;
      clause.pronoun = false;
      if (thing.quantifier == Quantifier::kEvery) clause.quantifier = Quantifier::kEvery;
      std::vector<Draft> read = Assertions(clause);
      if (!read.empty()) drafts.push_back({{.body = std::move(read[0].claim.body), .rule = Rule::kEffect}});
    }
  }
  return drafts;
}

Clause Thing(Words words) {
  Clause thing = Parse(words);
  for (const Figure& figure : thing.figures) Demote(figure, thing);
  std::erase_if(thing.pieces, [](const Piece& piece) { return piece.word->Is(kRunningVerb); });
  return thing;
}

// "Set X to V" reads as "X is V".
std::vector<Draft> Setting(Words rest, const Vocabulary& vocabulary) {
  std::vector<Word> words(rest.begin(), rest.end());
  auto link = std::ranges::find_if(
      words, [](const Word& word) { return word.text == "to" || word.text == "at" || word.IsMark("="); });
  const auto from = std::ranges::find(words, "from", &Word::text);
  if (from != words.end() && (link == words.end() || from < link)) {
    const bool range = std::next(from) != words.end() && std::next(from)->quantity &&
                       std::next(from)->quantity->form == Quantity::Form::kRange;
    link = range ? words.insert(from, *from) : link == words.end() ? link : words.erase(from, link);
  }
  if (link == words.end() || link == words.begin()) return {};
  *link = LookUp("is", vocabulary)[0];
  std::vector<Draft> drafts = Assertions(Parse(words));
  // Prose after "to" is as often a purpose as a value, so only numbers, values and switches count.
  const auto* const atom = drafts.empty() ? nullptr : drafts[0].claim.atom();
  const bool flag = std::ranges::any_of(words, [](const Word& word) { return word.meaning == "true"; });
  if (atom == nullptr || (std::holds_alternative<bool>(atom->value) && !flag)) return {};
  return {{{.body = *atom, .rule = Rule::kEffect}}};
}

}  // namespace

bool IsReadOnly(Words words, const Vocabulary& vocabulary) {
  bool looked = false;
  bool expects_verb = true;
  for (size_t at = 0; at < words.size(); ++at) {
    const Word& word = words[at];
    if (word.Is(kAnd, kBreak, kConsequence) || word.IsMark(",") || word.IsMark(";") || word.IsMark("."))
      expects_verb = true;
    if (!expects_verb || !word.content() || word.text == "re") continue;
    expects_verb = false;
    if (word.Is(kReadOnlyVerb) || (word.Is(kRunningVerb) && RunsAnInspection(words.subspan(at + 1), vocabulary))) {
      looked = true;
    } else if (!looked || word.ending == Word::Ending::kPast ||
               (word.Is(kSettingVerb) && word.ending == Word::Ending::kNone)) {
      return false;
    }
  }
  return looked;
}

std::vector<Draft> ActionEffects(Words clause, const Vocabulary& vocabulary) {
  const auto verb = std::ranges::find_if(clause, [](const Word& word) { return word.content(); });
  if (verb == clause.end() || std::ranges::any_of(clause, [](const Word& word) { return word.Is(kNegation, kNone); }))
    return {};
  const Words rest(std::next(verb), clause.end());
  if (verb->Is(kSettingVerb)) {
    if (auto drafts = Setting(rest, vocabulary); !drafts.empty()) return drafts;
  }
  if (!verb->stemmed->effects.empty()) return Apply(*verb->stemmed, Thing(rest), vocabulary);

  // A function says what it does by its name: "called normalize_weights()".
  const auto call =
      std::ranges::find_if(clause, [](const Word& word) { return word.parts.size() > 1 && word.text.ends_with("()"); });
  const bool ran = std::ranges::any_of(clause, [](const Word& word) { return word.Is(kRunningVerb); });
  const Entry* named = call != clause.end() && ran ? vocabulary.FindStemmed(call->parts[0]) : nullptr;
  if (named == nullptr) return {};
  std::vector<Word> object;
  for (const std::string_view part : Split(call->text, "_()"))
    std::ranges::move(LookUp(part, vocabulary), std::back_inserter(object));
  if (!object.empty()) object.erase(object.begin());
  std::copy_if(std::next(call), clause.end(), std::back_inserter(object),
               [](const Word& word) { return !word.Is(kRunningVerb); });
  return Apply(*named, Thing(object), vocabulary);
}

std::vector<Draft> StateEffects(const Clause& clause, const Vocabulary& vocabulary) {
  const Word* verb = clause.verb;
  if (verb == nullptr || clause.negation != nullptr || verb->ending != Word::Ending::kPast || !clause.figures.empty())
    return {};
  // Only a verb that is choosy about its objects says more than the statement does.
  Entry choosy;
  std::ranges::copy_if(verb->stemmed->effects, std::back_inserter(choosy.effects),
                       [](const Effect& effect) { return !effect.objects.empty(); });
  Clause thing = clause;
  std::erase_if(thing.pieces, [](const Piece& piece) { return piece.slot == Slot::kVerb; });
  return Apply(choosy, thing, vocabulary);
}

}  // namespace forge::claims
