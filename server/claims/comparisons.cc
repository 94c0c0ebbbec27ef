#include "server/claims/comparisons.h"

#include <algorithm>
#include <utility>

#include "server/claims/topics.h"

namespace forge::claims {
namespace {

using enum WordClass;
using Slot = Term::Slot;

// Siblings this many times apart are not "similar".
constexpr double kDissimilarRatio = 2;

bool Core(const Piece& piece) {
  return piece.slot != Slot::kSetting && piece.slot != Slot::kSource && !piece.word->Is(kVague) &&
         !(piece.slot == Slot::kVerb && piece.word->Is(kLightVerb));
}

// Each side takes from the other what it leaves out: the setting, and the thing itself in "higher than on B".
void Share(Clause& left, Clause& right) {
  const bool possessive = right.words.back().possessive;
  const bool elliptic = right.words.back().text == "one";  // "The new build is larger than the old one."
  const Clause first = left;
  const auto answered = [&](const Qualifier& qualifier) {
    return std::ranges::count(first.scope, qualifier.key, &Qualifier::key) > 0;
  };
  const bool bare =
      std::ranges::none_of(right.pieces, Core) && (!right.pieces.empty() || std::ranges::any_of(right.scope, answered));
  for (Piece& piece : left.pieces) {
    if (piece.slot == Slot::kSetting && !piece.fronted) piece.slot = Slot::kSubject;
  }
  for (Piece& piece : right.pieces) {
    // "via Paris" answers "via Frankfurt".
    const bool answers =
        piece.preposition != nullptr && std::ranges::any_of(first.pieces, [&](const Piece& own) {
          return !own.fronted && own.preposition != nullptr && own.preposition->text == piece.preposition->text;
        });
    if (piece.slot == Slot::kSetting && (bare || answers)) piece.slot = Slot::kSubject;
    if (piece.slot == Slot::kSetting) left.pieces.push_back(piece);
  }
  const auto head = std::ranges::find(first.pieces.rbegin(), first.pieces.rend(), Slot::kSubject, &Piece::slot);
  for (const Piece& piece : first.pieces) {
    if (piece.fronted || ((bare || (elliptic && &piece != first.pieces.data())) && piece.slot == Slot::kSubject) ||
        (possessive && head != first.pieces.rend() && &piece == &*head))
      right.pieces.push_back(piece);
  }
  const auto complete = [](const Clause& from, Clause& to) {
    for (const Qualifier& qualifier : from.scope) {
      const bool context = qualifier.pins || std::ranges::count(from.setting_keys, qualifier.key) > 0;
      if (context && std::ranges::find(to.scope, qualifier.key, &Qualifier::key) == to.scope.end())
        to.scope.push_back(qualifier);
    }
  };
  complete(right, left);
  complete(first, right);
}

Topic Side(Clause clause) {
  for (const Figure& figure : clause.figures) Demote(figure, clause);
  clause.quantifier = Quantifier::kPlain;
  Topic topic = TopicOf(clause, Predication::kAmount);
  if (topic.statistic == Statistic::kCount) topic.statistic = Statistic::kNone;
  // Where a comparison was made is no part of what is compared, even when the place has a name.
  for (Term& term : topic.terms) {
    if (term.slot == Slot::kSetting && term.sort == Term::Sort::kName) term.sort = Term::Sort::kWord;
  }
  return topic;
}

std::vector<Draft> Relate(Words left_words, Words right_words, Equation equation, double factor,
                          const std::vector<const Word*>& measures = {}) {
  Clause left = Parse(left_words);
  Clause right = Parse(right_words);
  if (left.quantifier == Quantifier::kSome || (left.pieces.empty() && left.scope.empty()) ||
      (right.pieces.empty() && right.scope.empty()))
    return {};
  if (left.negation != nullptr) equation.relation = Negation(equation.relation);
  Share(left, right);
  for (const Word* measure : measures) {
    left.pieces.push_back({measure, Slot::kSubject, kBorrowedPhrases});
    // In "higher on A than on B", the A is the left side's own.
    if (!measures[0][-1].Is(kPreposition)) right.pieces.push_back(left.pieces.back());
  }
  equation.addends = {{1, Side(left)}, {-factor, Side(right)}};
  std::vector<Draft> drafts;
  const Topic& one = equation.addends[0].topic;
  const bool siblings =
      one.scope.size() == equation.addends[1].topic.scope.size() && one.scope != equation.addends[1].topic.scope;
  if (siblings && left.negation == nullptr && (factor >= kDissimilarRatio || factor <= 1 / kDissimilarRatio)) {
    Atom unlike{TopicOf(left, Predication::kChoice), false};
    unlike.topic.terms.push_back({"similar", Term::Sort::kWord, Slot::kObject});
    drafts.push_back({{.body = std::move(unlike), .rule = Rule::kExistence}});
  }
  drafts.insert(drafts.begin(), {{.body = std::move(equation), .rule = Rule::kComparison}});
  return drafts;
}

// An adjective compares only when "than" follows. A verb or a preposition does so by itself.
bool NeedsThan(const Word& word) {
  return (word.text.ends_with("er") && word.text != "after" && word.text != "differ") || word.text == "more" ||
         word.text == "less" || word.text == "worse";
}

std::vector<Draft> ByComparative(Words words, size_t at) {
  const Word& word = words[at];
  Equation equation{.relation = word.spelt->comparative->relation, .scale = word.spelt->comparative->scale};
  const auto link = std::ranges::find_if(words.subspan(at + 1), [&](const Word& next) {
    return next.text == "than" || (equation.scale.empty() && !NeedsThan(word) &&
                                   (next.text == "as" || next.text == "from" || next.text == "to"));
  });
  size_t right = at + 1;
  std::vector<const Word*> measures;
  if (link != words.end() && link - words.begin() <= static_cast<ptrdiff_t>(at + 4)) {
    right = link - words.begin() + 1;
    // What stands between names the measure: "more memory than".
    for (const Word& measure : words.subspan(at + 1, right - at - 2)) {
      if (measure.Is(kVague) && equation.scale.empty())
        equation.scale = measure.Is(kExactAttribute) ? "order" : measure.meaning;
      if (measure.content() && !measure.Is(kVague)) measures.push_back(&measure);
    }
  } else if (NeedsThan(word)) {
    return {};
  }
  if (right == words.size()) return {};
  Words left = words.first(at);
  while (!left.empty() && left.back().quantity && !left.back().quantity->bare)
    left = left.first(left.size() - 1);  // "20 ms faster"
  return Relate(left, words.subspan(right), std::move(equation), 1, measures);
}

// "A and B match" has both its sides in the subject.
std::vector<Draft> Mutual(const Clause& clause) {
  const Words words = clause.words;
  const auto link = std::ranges::find_if(words, [](const Word& word) { return word.Is(kAnd); });
  const auto verb = std::find_if(
      link, words.end(), [](const Word& word) { return word.Is(kCopula, kAuxiliary) || word.spelt->comparative; });
  const auto last =
      std::find_if(verb, words.end(), [](const Word& word) { return word.spelt->comparative.has_value(); });
  if (last == words.end() || !last->spelt->comparative->scale.empty() || !clause.figures.empty()) return {};
  const Operator relation = last->spelt->comparative->relation;
  const bool has =
      verb->meaning == "have" && std::all_of(last + 1, words.end(), [](const Word& word) { return word.content(); });
  const bool ends = has || last + 1 == words.end() || last[1].text == "at" || last[1].text == "in" ||
                    last[1].text == "for" || last[1].text == "on";
  if (!ends || (relation != Operator::kEqual && relation != Operator::kUnequal)) return {};
  std::vector<const Word*> measures;
  for (auto word = last + 1; has && word != words.end(); ++word) measures.push_back(&*word);
  return Relate({words.begin(), link}, {link + 1, verb},
                {.relation = clause.negation != nullptr ? Negation(relation) : relation}, 1, measures);
}

}  // namespace

std::vector<Draft> Comparisons(const Clause& clause) {
  if (auto drafts = Mutual(clause); !drafts.empty()) return drafts;
  const Words words = clause.words;
  for (size_t at = 1; at + 1 < words.size(); ++at) {
    if (clause.verb != nullptr && &words[at] < clause.verb) continue;
    const Quantity* quantity = words[at].quantity ? &*words[at].quantity : nullptr;
    if (quantity != nullptr && quantity->form == Quantity::Form::kMultiple && !words[at + 1].spelt->comparative) {
      const Operator relation = quantity->relation == Operator::kEqual ? Operator::kAbout : quantity->relation;
      return Relate(words.first(at), words.subspan(at + 1), {.relation = relation}, quantity->amount.low);
    }
    const bool measured = std::ranges::any_of(clause.figures, [&](const Figure& figure) {
      return figure.after_verb && figure.key == nullptr &&
             (figure.word + 1 != &words[at] ||
              (figure.preposition != nullptr && figure.preposition->text == "at" &&
               clause.Before(*figure.preposition).Is(kCopula)) ||
              (clause.verb != nullptr && (clause.verb->meaning == "take" || clause.verb->meaning == "last") &&
               words[at].Is(kPreposition))) &&
             !figure.describes && figure.word->quantity->form != Quantity::Form::kTime;
    });
    if (!words[at].spelt->comparative || measured) continue;
    if (auto drafts = ByComparative(words, at); !drafts.empty()) return drafts;
  }
  return {};
}

}  // namespace forge::claims
