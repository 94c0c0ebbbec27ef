#include "server/claims/english/clauses.h"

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

bool ActsAsVerb(Words words, size_t at) {
  const Word& word = words[at];
  if (word.Is(kCopula, kAuxiliary, kObligation)) return true;
  if (word.kind != Word::Kind::kPlain || !word.content() || word.ending == Ending::kIng) return false;
  const Word* before = Neighbour(words, at, -1);
  const Word* after = Neighbour(words, at, 1);
  if (before == nullptr)
    return word.ending != Ending::kNone && word.verbal() && StartsObject(after) && !word.Is(kNumbered);
  const bool subject = before->content() || before->Is(kPronoun, kMoment) || before->quantity || before->IsMark(")");
  if (!subject || before->possessive) return false;
  if (after != nullptr && (after->Is(kCopula, kAuxiliary, kObligation) || after->IsMark(":") || after->IsMark("=")))
    return false;
  if (Counted(words, at) && (word.ending != Ending::kPast || (after != nullptr && after->content()))) return false;
  if (word.ending == Ending::kPast) return word.verbal() || after == nullptr || !after->content();
  if (after != nullptr && after->text == "of") return false;
  if (word.ending == Ending::kS) {
    // In "the tests failed" and "the requests reach the proxy", the verb is the next word.
    const bool verb_next = after != nullptr && after->verbal() && after->ending != Ending::kIng &&
                           (word.Is(kSort, kNumbered) ? !word.Is(kLightVerb, kReportingVerb)
                                                      : after->ending == Ending::kNone &&
                                                            StartsObject(Neighbour(words, after - words.data(), 1)));
    return word.verbal() ? !verb_next : StartsObject(after) && !after->quantity && !after->Is(kEvery);
  }
  const bool plural = before->ending == Ending::kS || before->Is(kPronoun);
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

// In "5 minutes and 8 seconds", the second number is no clause of its own.
bool ContinuesAmount(Words sentence, size_t at) {
  if (at < 2 || at >= sentence.size() || !sentence[at - 1].Is(kAnd)) return false;
  const auto& first = sentence[at - 2].quantity;
  const auto& second = sentence[at].quantity;
  return first && second && !first->amount.unit.empty() && first->amount.unit == second->amount.unit;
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
    if (!ContinuesAmount(sentence, piece) && StandsAlone(sentence.subspan(piece, at - piece), !whole)) {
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
      const bool measures = words[next].Is(kLightVerb) && next + 1 < words.size() && words[next + 1].quantity;
      if (words[next].Is(kCopula, kAuxiliary, kObligation) || (measures && words[at].ending == Ending::kPast))
        return next;
      if (words[next].kind == Word::Kind::kMark || words[next].Is(kAnd, kAside)) break;
    }
    return at;
  }
  // A plural subject may be far from its verb, and a verb that the vocabulary lacks still shows by its ending.
  for (size_t at = 1; at + 1 < words.size(); ++at) {
    const Word& word = words[at];
    const bool follows_noun = words[at - 1].content() && !words[at - 1].possessive && !Counted(words, at);
    if (word.kind != Word::Kind::kPlain || !word.content() || !follows_noun || word.Is(kSort, kNumbered, kAttribute))
      continue;
    if (word.ending == Ending::kNone ? word.verbal() : word.ending != Ending::kIng && !words[at + 1].IsMark(":"))
      return at;
  }
  return std::nullopt;
}

bool IsLabel(Words words, size_t at) {
  const Quantity& number = *words[at].quantity;
  const size_t gap = at > 0 && words[at - 1].IsMark("#") ? 2 : 1;
  if (at < gap || number.relation != Operator::kEqual || number.amount.low < 0 || !number.bare || !number.amount.exact)
    return false;
  if (gap == 2) return true;
  const Word& noun = words[at - 1];
  if (!noun.content() || noun.possessive) return false;
  const Word* next = at + 1 < words.size() ? &words[at + 1] : nullptr;
  const bool singular = noun.ending == Ending::kNone;
  if (singular && (words[at].possessive || (next != nullptr && next->Is(kCopula, kAuxiliary, kObligation))))
    return true;
  if (noun.Is(kAttribute, kExactAttribute) || noun.spelt->statistic != Statistic::kNone) return false;
  if (noun.Is(kNumbered)) return singular || !noun.verbal();
  if (!singular || noun.kind != Word::Kind::kPlain || noun.Is(kVague)) return false;
  if (at >= 2 && words[at - 2].Is(kPreposition) && (next == nullptr || !next->content())) return true;  // "by rule 140"
  const bool counts_next = next != nullptr && next->content() && next->ending == Ending::kS && !next->verbal();
  return !noun.verbal() && !counts_next && !noun.Is(kOutcome) && (next != nullptr || noun.capital);
}

}  // namespace forge::claims
