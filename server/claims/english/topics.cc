#include "server/claims/english/topics.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "server/base/strings.h"

namespace forge::claims {
namespace {

using enum WordClass;
using Slot = Term::Slot;
using Sort = Term::Sort;
using Ending = Word::Ending;

// Statistics that a plain statement may leave unsaid give way to the others: "peak usage" is a peak.
int Strength(Statistic statistic) {
  using enum Statistic;
  if (statistic == kNone) return 0;
  if (statistic == kUsed || statistic == kCount || statistic == kStart || statistic == kEnd) return 1;
  return statistic == kTotal || statistic == kFraction ? 2 : 3;
}

// The statistic that a word names, where "p99" needs no entry.
std::pair<Statistic, float> StatisticOf(const Word& word) {
  if (const auto percentile = NamedPercentile(word.text)) return {Statistic::kQuantile, *percentile};
  return {word.spelt->statistic, word.spelt->percentile};
}

// Whether a participle says which ones are meant, as in "the stored value", "95 are held" and "has 2 GB of memory
// mapped".
bool Distinguishes(const Word& word, const Clause& clause) {
  if (word.ending != Ending::kPast || &word <= clause.words.data() || &word > &clause.words.back()) return false;
  const Word& before = (&word)[-1];
  if (&word != &clause.words.back()) return before.Is(kDeterminer, kIndefinite) && (&word)[1].content();
  if (clause.figures.empty()) return false;
  const Figure& figure = clause.figures[0];
  return before.Is(kCopula) ? figure.word == &before - 1
                            : figure.after_verb && before.content() && &word != clause.verb;
}

Sort SortOf(const Clause& clause, size_t at, Predication predication) {
  const Piece& piece = clause.pieces[at];
  const Word& word = *piece.word;
  if (word.kind == Word::Kind::kName || word.quantity) return Sort::kName;
  // "over IPv6", "in staging"
  if (piece.slot == Slot::kSetting && (!word.spelt->family.empty() || word.Is(kEnvironment))) return Sort::kName;
  if (word.Is(kExtent) && clause.Before(word).quantity) return Sort::kVague;
  if (word.Is(kContrast) || (word.Is(kHearsay) && piece.slot == Slot::kSource) || word.Is(kDegree))
    return Sort::kContrast;
  if (word.Is(kOutcome) && word.ending != Ending::kIng) return Sort::kOutcome;
  if (word.opposite != piece.negated) return Sort::kWord;
  const bool participle = word.ending == Ending::kPast || (word.ending == Ending::kIng && piece.slot != Slot::kSubject);
  const bool as_verb = (piece.slot == Slot::kVerb || participle) && !Distinguishes(word, clause);
  const bool idle = predication == Predication::kTruth
                        ? word.meaning == "true" || word.meaning == "exist" || (word.Is(kLinkingVerb) && as_verb)
                        : word.Is(kVague) || (word.Is(kLightVerb, kReportingVerb, kSettingVerb) && as_verb);
  if (idle) return Sort::kVague;
  // Beside a name, "table" only says what sort of thing is named.
  const auto named = [&](size_t other) {
    return other < clause.pieces.size() && clause.pieces[other].phrase == piece.phrase &&
           (clause.pieces[other].word->kind == Word::Kind::kName ||
            (clause.pieces[other].word->capital && other < at && piece.slot == Slot::kSetting));
  };
  const bool quantified = std::ranges::find(clause.scope, word.meaning, &Qualifier::key) != clause.scope.end();
  const bool introduces = named(at + 1) && word.ending == Ending::kNone && piece.slot != Slot::kObject &&
                          !word.Is(kAttribute) && (at == 0 || clause.pieces[at - 1].phrase != piece.phrase) &&
                          (at + 2 == clause.pieces.size() || clause.pieces[at + 2].phrase != piece.phrase);
  return introduces || (word.Is(kSort, kNumbered) && (named(at - 1) || named(at + 1) || quantified)) ? Sort::kVague
                                                                                                     : Sort::kWord;
}

void AppendToName(std::string_view text, std::string& name) {
  if (!name.empty()) name += '_';
  for (const char c : text) {
    const bool plain = IsLetter(c) || IsDigit(c) || static_cast<unsigned char>(c) >= 0x80;
    if (plain || (!name.empty() && name.back() != '_')) name += plain ? c : '_';
  }
  if (name.ends_with('_')) name.pop_back();
}

}  // namespace

Topic TopicOf(const Clause& clause, Predication predication) {
  const bool measured = predication == Predication::kAmount;
  Topic topic{.quantifier = clause.quantifier};
  const Word* statistic = nullptr;
  for (const Piece& piece : clause.pieces) {
    const auto [kind, percentile] = StatisticOf(*piece.word);
    if (!measured || piece.slot == Slot::kSource || Strength(kind) <= Strength(topic.statistic)) continue;
    std::tie(topic.statistic, topic.percentile, statistic) = std::tuple(kind, percentile, piece.word);
  }
  for (size_t at = 0; at < clause.pieces.size(); ++at) {
    const Piece& piece = clause.pieces[at];
    const Word& word = *piece.word;
    const auto [kind, percentile] = StatisticOf(word);
    // A proportion is also a thing of its own: the hit rate is not the miss rate.
    const bool absorbed =
        measured && kind != Statistic::kNone && kind != Statistic::kFraction &&
        (&word == statistic || Strength(kind) < 3 || (kind == topic.statistic && percentile == topic.percentile));
    if (absorbed && kind == Statistic::kUsed && topic.statistic == Statistic::kQuantile)  // "peak use"
      topic.terms.push_back({"use", Sort::kWord, piece.slot, piece.phrase});
    if (absorbed) continue;
    const Sort sort = SortOf(clause, at, predication);
    topic.terms.push_back({(word.opposite != piece.negated ? "!" : "") + word.meaning, sort, piece.slot, piece.phrase});
    for (const auto* parts : {&word.parts, &word.stemmed->evokes}) {
      for (const std::string& part : *parts) topic.terms.push_back({part, Sort::kPart, piece.slot, piece.phrase});
    }
    const bool folded = word.opposite && piece.negated;  // Without "absent", the name would say the reverse.
    if ((sort != Sort::kVague || folded) && piece.slot != Slot::kSource) AppendToName(word.text, topic.name);
  }
  for (const Piece& piece : clause.pieces) {
    if (topic.name.empty() && piece.word != statistic && piece.slot != Slot::kVerb)
      AppendToName(piece.word->text, topic.name);
  }
  for (const Qualifier& qualifier : clause.scope) topic.Qualify(qualifier);
  return topic;
}

}  // namespace forge::claims
