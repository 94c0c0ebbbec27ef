#include "server/claims/english/comparisons.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "server/claims/english/topics.h"

namespace forge::claims {
namespace {

using enum WordClass;
using Slot = Term::Slot;

// Siblings this many times apart are not "similar".
constexpr double kDissimilarRatio = 2;

bool Core(const Piece& piece) {
  return piece.slot != Slot::kSetting && piece.slot != Slot::kSource && !piece.word->Is(kVague);
}

// Each side takes from the other what it leaves out: the setting, and the thing itself in "higher than on B".
void Share(Clause& left, Clause& right) {
  const Clause first = left;
  const bool bare = std::ranges::none_of(right.pieces, Core);
  for (Piece& piece : right.pieces) {
    if (piece.slot == Slot::kSetting && bare) piece.slot = Slot::kSubject;
    if (piece.slot == Slot::kSetting) left.pieces.push_back(piece);
  }
  std::ranges::copy_if(first.pieces, std::back_inserter(right.pieces), [&](const Piece& piece) {
    const bool owned =
        right.words.back().possessive && piece.slot == Slot::kSubject && !piece.word->possessive;  // "than the modal's"
    return piece.fronted || owned || (bare && piece.slot == Slot::kSubject);
  });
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

}  // namespace

std::vector<Draft> Comparisons(const Clause& clause) {
  const Words words = clause.words;
  for (size_t at = 1; at + 1 < words.size(); ++at) {
    if (clause.verb != nullptr && &words[at] < clause.verb) continue;
    const Quantity* quantity = words[at].quantity ? &*words[at].quantity : nullptr;
    if (quantity != nullptr && quantity->form == Quantity::Form::kMultiple && !words[at + 1].spelt->comparative) {
      const Operator relation = quantity->relation == Operator::kEqual ? Operator::kAbout : quantity->relation;
      return Relate(words.first(at), words.subspan(at + 1), {.relation = relation}, quantity->amount.low);
    }
    const bool measured = std::ranges::any_of(clause.figures, [&](const Figure& figure) {
      // "30 ms faster than" compares, where "took 30 ms before the fix" and "is at 3 m above" measure.
      const bool margin = figure.word + 1 == &words[at] &&
                          !(words[at].Is(kPreposition) &&
                            (figure.preposition != nullptr || clause.verb == nullptr || clause.verb->Is(kLightVerb)));
      return figure.after_verb && figure.key == nullptr && !margin && !figure.describes && !IsTime(figure);
    });
    if (!words[at].spelt->comparative || measured) continue;
    if (auto drafts = ByComparative(words, at); !drafts.empty()) return drafts;
  }
  return {};
}

}  // namespace forge::claims
