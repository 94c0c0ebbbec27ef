#include "server/claims/clauses.h"

#include <algorithm>
#include <iterator>

namespace forge::claims {
namespace {

using enum WordClass;
using Ending = Word::Ending;

bool EndsSentence(const Word& word) {
  return word.IsMark(".") || word.IsMark(";") || word.IsMark("!") || word.IsMark("?") || word.IsMark("\n") ||
         word.Is(kBreak);
}

// The neighbour on either side, past adverbs.
const Word* Neighbour(Words words, size_t at, int step) {
  for (int skipped = 0; skipped < 4; ++skipped) {
    at += step;
    if (at >= words.size()) break;
    const bool adverb = words[at].Is(kFiller) || words[at].text == "never" ||
                        (words[at].Is(kEvery, kSome, kNegation) && step < 0 && !words[at].Is(kDeterminer));
    if (!adverb) return &words[at];
  }
  return nullptr;
}

bool StartsObject(const Word* word) {
  return word != nullptr && (word->Is(kDeterminer, kIndefinite, kNone) || word->kind == Word::Kind::kQuantity);
}

// Whether the word is among those that a number just before it counts: "63 duplicate records".
bool Counted(Words words, size_t at) {
  for (size_t back = 1; back <= std::min<size_t>(at, 3); ++back) {
    const Word& word = words[at - back];
    if (word.quantity)
      return word.quantity->amount.unit.empty() && word.quantity->form == Quantity::Form::kNumber &&
             !IsLabel(words, at - back);
    if (!word.content() || word.ending == Ending::kS) return false;
  }
  return false;
}

// A plural subject may be far from its verb: "the jobs in the queue run at night".
bool MayBePlainVerb(Words words, size_t at) {
  const Word& word = words[at];
  const Words subject = words.first(at);
  return at > 0 && word.kind == Word::Kind::kPlain && word.content() && word.ending == Ending::kNone && word.verbal() &&
         !word.Is(kNumbered) && (words[at - 1].content() || words[at - 1].quantity) &&
         (at + 1 == words.size() || !words[at + 1].IsMark(":")) &&
         std::ranges::any_of(subject, [](const Word& noun) { return noun.content() && noun.ending == Ending::kS; });
}

bool ActsAsVerb(Words words, size_t at) {
  const Word& word = words[at];
  if (word.Is(kCopula, kAuxiliary, kObligation)) return true;
  if (word.kind != Word::Kind::kPlain || !word.content() || word.ending == Ending::kIng) return false;
  const Word* before = Neighbour(words, at, -1);
  const Word* after = Neighbour(words, at, 1);
  if (before == nullptr)
    return word.ending != Ending::kNone && word.verbal() && StartsObject(after) && !word.Is(kNumbered);
  const bool subject = before->content() || (before->text == "all" && at >= 2) ||
                       (before->Is(kPronoun, kMoment) && !before->Is(kDeterminer)) ||
                       before->kind == Word::Kind::kQuantity || before->IsMark(")");
  if (!subject || before->possessive) return false;
  if (after != nullptr && (after->Is(kCopula, kAuxiliary, kObligation) || after->IsMark(":") || after->IsMark("=")))
    return false;
  if (Counted(words, at) && (word.ending != Ending::kPast || (after != nullptr && after->content()))) return false;
  if (word.ending == Ending::kPast)
    return word.verbal() || after == nullptr || !after->content() || after->kind == Word::Kind::kName;
  if (after != nullptr && after->text == "of") return false;
  if (word.ending == Ending::kS) {
    const bool verb_next =
        after != nullptr && after->verbal() && after->ending != Ending::kIng &&
        (after->ending == Ending::kPast
             ? word.Is(kSort, kNumbered)
             : after->ending == Ending::kNone && word.Is(kSort, kNumbered) && !word.Is(kLightVerb, kReportingVerb));
    const bool clause_next = after != nullptr && after->verbal() && after->ending == Ending::kNone &&
                             StartsObject(Neighbour(words, after - words.data(), 1)) &&
                             !after->Is(kNumbered, kAttribute, kVague);
    return word.verbal() ? !verb_next && !clause_next
                         : StartsObject(after) && after->kind != Word::Kind::kQuantity && !after->Is(kEvery);
  }
  const bool plural = before->ending == Ending::kS || before->Is(kPronoun) ||
                      (at >= 2 && words[at - 1].text == "all" && words[at - 2].ending == Ending::kS);
  return word.verbal() && plural && !(word.Is(kNumbered) && (after == nullptr || after->quantity));
}

bool HasFigure(Words words) {
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i].quantity && words[i].quantity->form != Quantity::Form::kTime && !IsLabel(words, i)) return true;
  }
  return false;
}

// A stretch between commas stands alone unless it is only a setting or one of a list of things.
bool StandsAlone(Words words, bool first) {
  if (words.empty()) return false;
  if (FindVerb(words)) return true;
  if (!first &&
      ((words[0].verbal() && words[0].ending != Ending::kNone && words[0].ending != Ending::kIng && words.size() > 1) ||
       words[0].Is(kNone, kNegation)))
    return true;
  return HasFigure(words) && !words[0].Is(kPreposition);
}

// Whether a noun and its number belong together by what is around them: "in store 218 runs", "the turn 14 prompt".
bool StandsInsidePhrase(const Word& before, const Word& noun, const Word& after) {
  if (before.Is(kPreposition))
    return after.verbal() && after.ending == Ending::kS && (after.Is(kReportingVerb) || !after.Is(kSort));
  return before.text == "the" && noun.verbal() && after.content() && after.ending == Ending::kNone;
}

// In "add $5 and $2" and "2, 4 or 8", the second number is no clause of its own.
bool ContinuesList(Words sentence, size_t at) {
  if (at < 2 || at >= sentence.size()) return false;
  const auto& first = sentence[at - 2].quantity;
  const auto& second = sentence[at].quantity;
  if (!sentence[at - 1].Is(kAnd)) return first && second && at + 1 < sentence.size() && sentence[at + 1].Is(kOr);
  return first && second && !first->amount.unit.empty() && first->amount.unit == second->amount.unit &&
         first->relation == second->relation && (at + 1 == sentence.size() || sentence[at + 1].Is(kPreposition));
}

}  // namespace

std::vector<Words> Sentences(Words words) {
  std::vector<Words> sentences;
  size_t begin = 0;
  for (size_t at = 0; at <= words.size(); ++at) {
    if (at < words.size() && !EndsSentence(words[at])) continue;
    const size_t end = at < words.size() && words[at].IsMark("?") ? at + 1 : at;
    if (end > begin) sentences.push_back(words.subspan(begin, end - begin));
    begin = at + 1;
  }
  return sentences;
}

std::vector<Words> Clauses(Words sentence) {
  std::vector<Words> clauses;
  size_t begin = 0;    // Of the clause being gathered.
  size_t piece = 0;    // Of the stretch since the last comma.
  bool whole = false;  // Whether the clause says something yet.
  for (size_t at = 0; at <= sentence.size(); ++at) {
    if (at < sentence.size() && !sentence[at].IsMark(",") && !sentence[at].Is(kAnd, kAside)) continue;
    // "Ten minutes in, the die is hot" starts with a setting, although it has a number.
    const Words stretch = sentence.subspan(piece, at - piece);
    const bool scene = !whole && !stretch.empty() && stretch[0].quantity && at < sentence.size() &&
                       sentence[at].IsMark(",") && !FindVerb(stretch) && FindVerb(sentence.subspan(at + 1));
    if (!scene && !ContinuesList(sentence, piece) && StandsAlone(stretch, !whole)) {
      if (whole) {
        size_t end = piece;
        while (end > begin && (sentence[end - 1].IsMark(",") || sentence[end - 1].Is(kAnd, kAside))) --end;
        clauses.push_back(sentence.subspan(begin, end - begin));
        begin = piece;
      }
      whole = true;
    }
    piece = at + 1;
  }
  if (begin < sentence.size()) clauses.push_back(sentence.subspan(begin));
  return clauses;
}

std::optional<size_t> FindVerb(Words words) {
  for (size_t at = 0; at < words.size(); ++at) {
    if (!ActsAsVerb(words, at)) continue;
    // A copula close behind shows that this was a noun or a participle: "the logs from the run are", "rows added are".
    const bool doubtful = !words[at].Is(kCopula, kAuxiliary, kObligation) && at + 1 < words.size() &&
                          words[at + 1].Is(kPreposition) && !words[at + 1].spelt->comparative;
    for (size_t next = at + 2; doubtful && next < std::min(words.size(), at + 9); ++next) {
      const bool finite = words[next].verbal() && !words[next].Is(kSort, kNumbered) &&
                          (words[next].ending == Ending::kS
                               ? ActsAsVerb(words, next) && next + 1 < words.size() && !words[next + 1].Is(kPreposition)
                               : words[next].Is(kLightVerb) && next + 1 < words.size() && words[next + 1].quantity &&
                                     words[next].ending == Ending::kNone);
      if (words[next].Is(kCopula, kAuxiliary, kObligation) || (finite && words[at].ending == Ending::kPast))
        return next;
      if (words[next].kind == Word::Kind::kMark || words[next].Is(kCondition, kAnd, kAside) ||
          words[next].spelt->comparative)
        break;
    }
    return at;
  }
  for (size_t at = 0; at < words.size(); ++at) {
    if (MayBePlainVerb(words, at)) return at;
  }
  // A verb that the vocabulary lacks still shows by its ending, between a noun and its object.
  for (size_t at = 1; at + 1 < words.size(); ++at) {
    const Word& word = words[at];
    const bool inflected = word.kind == Word::Kind::kPlain && word.content() &&
                           (word.ending == Ending::kPast || word.ending == Ending::kS);
    if (inflected && !word.Is(kSort, kNumbered, kAttribute) &&
        (words[at - 1].content() || (words[at - 1].quantity && IsLabel(words, at - 1))) && !words[at - 1].possessive &&
        !Counted(words, at) && (words[at + 1].content() || word.ending == Ending::kPast || words[0].Is(kDeterminer))) {
      if (std::ranges::none_of(words, [](const Word& other) { return other.IsMark(":") || other.IsMark("="); }))
        return at;
    }
  }
  return std::nullopt;
}

bool IsLabel(Words words, size_t at) {
  const Quantity& number = *words[at].quantity;
  const size_t gap = at > 0 && words[at - 1].IsMark("#") ? 2 : 1;
  if (at < gap || number.relation != Operator::kEqual || number.amount.low < 0) return false;
  const Word& noun = words[at - gap];
  if (!number.bare || !number.amount.exact) {  // "step 40k"
    return number.amount.unit.empty() && number.spelt.ends_with('k') && noun.Is(kNumbered) &&
           noun.ending == Ending::kNone && !noun.Is(kAttribute);
  }
  if (gap == 2 || (words[at].possessive && noun.content())) return true;
  if (at >= 2 && noun.verbal() &&
      (words[at - 2].Is(kObligation) || words[at - 2].text == "will" || words[at - 2].text == "i" ||
       words[at - 2].text == "we"))
    return false;
  if (noun.Is(kAnd) && at >= 3 && words[at - 2].quantity) return words[at - 3].Is(kNumbered);  // "threads 9 and 14"
  const bool before_verb =
      at + 1 < words.size() &&
      (words[at + 1].Is(kCopula, kAuxiliary, kObligation) ||
       (words[at + 1].Is(kVerb) && words[at + 1].ending == Ending::kS && !words[at + 1].Is(kSort, kNumbered) &&
        at <= 2) ||
       (words[at + 1].Is(kReportingVerb) && words[at + 1].ending == Ending::kS && at + 2 < words.size() &&
        !words[at + 2].Is(kPreposition) &&
        (words[at + 2].quantity || words[at + 2].capital || words[at + 2].Is(kDeterminer, kIndefinite))));
  const bool singular = noun.content() && (noun.ending == Ending::kNone || (noun.ending == Ending::kIng && at == 1));
  if (before_verb && singular) return true;
  const bool countable = singular && noun.kind == Word::Kind::kPlain && !noun.Is(kAttribute, kExactAttribute) &&
                         noun.spelt->statistic == Statistic::kNone && at >= 2 && at + 1 < words.size();
  if (countable && StandsInsidePhrase(words[at - 2], noun, words[at + 1])) return true;
  // "Runs Chrome 120" gives a version, and "by rule 140" a label.
  const bool ends = at + 1 == words.size() || !words[at + 1].content();
  if (at >= 2 && ends && noun.capital && !noun.Is(kNumbered) &&
      (words[at - 2].meaning == "run" || words[at - 2].meaning == "use"))
    return false;
  if (at >= 2 && ends && noun.kind == Word::Kind::kPlain && noun.content() && noun.ending == Ending::kNone &&
      words[at - 2].Is(kPreposition) && !noun.Is(kAttribute, kExactAttribute, kVague) &&
      noun.spelt->statistic == Statistic::kNone)
    return true;
  if (!noun.content() || noun.possessive || noun.Is(kAttribute, kExactAttribute) ||
      noun.spelt->statistic != Statistic::kNone)
    return false;
  const Word* next = at + 1 < words.size() ? &words[at + 1] : nullptr;
  const bool counts_next = next != nullptr && next->content() && next->ending == Ending::kS && !next->verbal();
  if (noun.Is(kNumbered))
    return noun.ending == Ending::kNone || (!noun.verbal() && !counts_next && noun.ending == Ending::kS) ||
           noun.text == "series";
  return noun.kind == Word::Kind::kPlain && noun.ending == Ending::kNone && !noun.verbal() && !counts_next &&
         !noun.Is(kOutcome) && !noun.Is(kVague) && (next != nullptr || noun.capital);
}

std::optional<Conditional> SplitConditional(Words sentence) {
  const auto marker = std::ranges::find_if(sentence, [&](const Word& word) {
    return word.Is(kCondition, kConsequence) ||
           ((word.text == "as" || word.text == "once") && &word == sentence.data());
  });
  if (marker == sentence.end()) return std::nullopt;
  const Words before = sentence.first(marker - sentence.begin());
  const Words after(std::next(marker), sentence.end());
  if (marker->Is(kConsequence)) {
    if (before.empty() || !FindVerb(after) || marker->text == "then") return std::nullopt;
    return Conditional{before, after};
  }
  if (FindVerb(before)) {
    const bool necessary = before.back().text == "only";  // "A only if B" is "if A, then B".
    return necessary ? Conditional{before, after} : Conditional{after, before};
  }
  auto comma = std::ranges::find_if(after, [](const Word& word) { return word.IsMark(",") || word.Is(kConsequence); });
  if (comma != after.end()) return Conditional{Words(after.begin(), comma), Words(std::next(comma), after.end())};
  // Without a comma, the consequence starts at the first determiner after the condition's verb.
  const auto verb = FindVerb(after);
  if (verb)
    comma = std::find_if(after.begin() + *verb, after.end(),
                         [](const Word& word) { return word.Is(kDeterminer, kPronoun); });
  return Conditional{Words(after.begin(), comma), Words(comma, after.end())};
}

}  // namespace forge::claims
