#include "server/claims/understand.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "server/base/hash.h"
#include "server/base/strings.h"
#include "server/claims/english/clauses.h"
#include "server/claims/english/comparisons.h"
#include "server/claims/english/effects.h"
#include "server/claims/notation/notation.h"

namespace forge::claims {
namespace {

using enum WordClass;

// These bound the work on one statement. A clause that long is no single proposition, and stays unread.
constexpr size_t kMostClaims = 24;
constexpr size_t kLongestSentence = 96;
constexpr size_t kMostClauses = 32;
// Of more words than this, those at either end are kept. A belief is listed in the index under each.
constexpr size_t kMostWords = 128;

void Append(std::vector<Draft> more, std::vector<Draft>& drafts) {
  std::ranges::move(more, std::back_inserter(drafts));
}

std::vector<std::string> WordsOf(Words words) {
  std::vector<std::string> found;
  for (const Word& word : words) {
    if (word.quantity && word.quantity->bare) found.push_back(word.text);
    if (!word.content()) continue;
    found.push_back(word.meaning);
    found.insert(found.end(), word.parts.begin(), word.parts.end());
  }
  return found;
}

void SortAndDeduplicate(std::vector<std::string>& words) {
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
}

// Formulas and code outside quotes follow no grammar that the reader knows.
bool IsCode(const Word& word) {
  return word.kind == Word::Kind::kMark && word.text.find_first_of("{}|&\\<>") != std::string::npos &&
         word.text != "->";
}

// The main claim of each clause, or nothing if one has none.
std::vector<Atom> AtomsOf(Words words) {
  std::vector<Atom> atoms;
  for (const Words clause : Clauses(words)) {
    Clause parsed = Parse(clause);
    parsed.pronoun = false;  // In a rule, "it" is whatever the rule is applied to.
    const std::vector<Draft> drafts = Assertions(std::move(parsed));
    if (drafts.empty() || !drafts[0].claim.prominent()) return {};
    atoms.push_back(*drafts[0].claim.atom());
  }
  return atoms;
}

// "If A, B" or "B when A", where the condition starts at `marker`. It says nothing of how things are.
std::vector<Draft> ReadRule(Words sentence, Words::iterator marker) {
  const auto comma = marker != sentence.begin()
                         ? sentence.end()
                         : std::find_if(marker, sentence.end(), [](const Word& word) { return word.IsMark(","); });
  Implication rule{AtomsOf({marker + 1, comma}), AtomsOf(comma == sentence.end() ? Words(sentence.begin(), marker)
                                                                                 : Words(comma + 1, sentence.end()))};
  if (marker != sentence.begin() && marker[-1].text == "only") std::swap(rule.conditions, rule.consequences);
  if (rule.conditions.empty() || rule.consequences.empty() || marker->Is(kConsequence, kExcept)) return {};
  return {{{.body = std::move(rule), .rule = Rule::kCondition}}};
}

Cues CuesOf(Words words) {
  Cues cues;
  for (size_t at = 0; at < words.size(); ++at) {
    const Word& word = words[at];
    const bool link = word.Is(kAnd, kOr) || (word.IsMark(",") && at + 1 < words.size() && !words[at + 1].Is(kAnd, kOr));
    if (cues.exhaustive && link) cues.listed = cues.listed == 0 ? 2 : cues.listed + 1;
    // "Only 3 failed" closes no list.
    cues.exhaustive |= word.Is(kExhaustive) && !word.Is(kFiller);
    cues.disjoint |= word.Is(kDisjoint);
    cues.overlapping |= word.Is(kOverlapping) && (at == 0 || !words[at - 1].Is(kNone, kNegation));
  }
  return cues;
}

// Reads the prose of one statement, sentence by sentence.
class Reader {
 public:
  Reader(Words words, Mood mood, const Vocabulary& vocabulary, Reading& reading)
      : words_(words), mood_(mood), vocabulary_(vocabulary), reading_(reading), written_(reading.claims.size()) {}

  void Read() {
    bool asserted = false;
    bool guessed = false;
    for (const Words sentence : Sentences(words_)) {
      if (sentence.size() > kLongestSentence || clauses_read_ >= kMostClauses) continue;
      const bool explains_a_guess = guessed && sentence.data()[-1].text == "because";
      guessed = Hedged(sentence);
      if (guessed || explains_a_guess || sentence.back().IsMark("?")) continue;
      asserted = true;
      if (std::ranges::any_of(sentence, IsCode)) continue;
      const auto marker = std::ranges::find_if(
          sentence, [](const Word& word) { return word.Is(kCondition, kConsequence) && !word.Is(kSequel); });
      if (marker == sentence.end() || mood_ == Mood::kAction) {
        ReadClauses(sentence);
      } else {
        ++clauses_read_;
        Keep(ReadRule(sentence, marker), sentence);
      }
    }
    reading_.noncommittal = !asserted;
  }

 private:
  bool Hedged(Words words) const {
    return std::ranges::any_of(words, [&](const Word& word) {
      return word.Is(kHedge) || (word.Is(kObligation) && mood_ != Mood::kExpectation);
    });
  }

  void ReadClauses(Words sentence) {
    for (const Words words : Clauses(sentence)) {
      if (++clauses_read_ > kMostClauses) return;
      if (mood_ == Mood::kAction) {
        Keep(ActionEffects(words, vocabulary_), words);
        continue;
      }
      Clause clause = Parse(words);
      if (lead_ && (words.data() != sentence.data() || clause.pronoun || clause.verb == nullptr))
        Inherit(*lead_, words.data() != sentence.data() && words.data()[-1].Is(kAside), clause);
      if (!lead_ || words.data() == sentence.data() || (clause.verb != nullptr && !clause.pronoun)) lead_ = clause;
      std::vector<Draft> drafts = Comparisons(clause);
      const bool compares = !drafts.empty();
      for (Draft& draft : Assertions(clause)) {
        if (compares && draft.claim.rule == Rule::kAssertion) draft.claim.rule = Rule::kExistence;
        drafts.push_back(std::move(draft));
      }
      Append(StateEffects(clause, vocabulary_), drafts);
      Keep(std::move(drafts), words);
    }
  }

  void Keep(std::vector<Draft> drafts, Words span) {
    for (Draft& draft : drafts) {
      if (reading_.claims.size() - written_ == kMostClaims) return;
      draft.claim.begin = span.front().begin;
      draft.claim.end = span.back().end;
      if (draft.value != nullptr) draft.claim.frame = Frame(draft.value);
      reading_.claims.push_back(std::move(draft.claim));
    }
  }

  uint64_t Frame(const Word* blank) const {
    uint64_t hash = kEmptyHash;
    for (const Word& word : words_) {
      if (word.IsMark(".")) continue;
      if (word.opposite) hash = HashWord("!", hash);
      if (word.quantity && &word != blank) hash = HashWord(Symbol(word.quantity->relation), hash);
      hash = HashWord(&word == blank ? "#" : word.meaning, hash);
    }
    return hash;
  }

  Words words_;
  Mood mood_;
  const Vocabulary& vocabulary_;
  Reading& reading_;
  size_t written_;
  size_t clauses_read_ = 0;
  std::optional<Clause> lead_;  // The last clause with a subject of its own.
};

// A name in `affects` stands for the written claims under it, and for prose in the same words.
Topic Affected(const std::string& name, const Vocabulary& vocabulary) {
  const std::string_view bare = std::string_view(name).substr(0, name.find('['));
  auto topic = ParseTopic(name, vocabulary);
  return topic ? *std::move(topic) : WrittenTopic(bare, {}, vocabulary);
}

}  // namespace

absl::StatusOr<Reading> Understand(const Utterance& utterance, const Vocabulary& vocabulary) {
  Reading reading;
  for (const std::string& text : utterance.written_claims) {
    auto claim = ParseClaim(text, vocabulary);
    if (!claim.ok()) return claim.status();
    reading.claims.push_back(*std::move(claim));
  }
  // A log, a trace or a table follows no grammar. But any word of an action may show what it changes.
  const bool lines = Trim(utterance.statement).find_first_of("\n\t") != std::string_view::npos;
  const std::string text =
      lines && utterance.mood != Mood::kAction ? BothEnds(utterance.statement) : std::string(utterance.statement);
  const std::vector<Word> words = LookUp(text, vocabulary);
  reading.words = WordsOf(words);
  if (reading.words.size() > kMostWords && utterance.mood != Mood::kAction) {
    reading.words.erase(reading.words.begin() + kMostWords / 2, reading.words.end() - kMostWords / 2);
  }
  SortAndDeduplicate(reading.words);
  reading.cues = CuesOf(words);
  reading.sequel = std::ranges::any_of(words, [&](const Word& word) {
    return word.Is(kSequel) && (&word == words.data() || word.Is(kNegation) || word.text == "now");
  });
  if (utterance.mood == Mood::kAction) {
    reading.read_only = utterance.read_only.value_or(utterance.affects.empty() && IsReadOnly(words, vocabulary));
    for (const std::string& name : utterance.affects) reading.affects.push_back(Affected(name, vocabulary));
  }
  const bool stamped = !words.empty() && words[0].quantity && std::ranges::count(words[0].text, ':') >= 2;
  if (utterance.is_prose && !reading.read_only && !lines && !stamped)
    Reader(words, utterance.mood, vocabulary, reading).Read();
  reading.claims.shrink_to_fit();
  return reading;
}

std::vector<std::string> ReadAs(const Reading& reading) {
  std::vector<std::string> claims;
  for (const Claim& claim : reading.claims) {
    if (!claim.written() && claim.prominent()) claims.push_back(Print(claim));
  }
  return claims;
}

std::vector<Mention> Mentions(const Reading& reading) {
  std::vector<Mention> mentions;
  for (const Claim& claim : reading.claims) {
    if (!claim.prominent()) continue;
    for (const Topic* topic : Topics(claim)) mentions.push_back({Print(*topic), Print(claim), claim.written()});
  }
  return mentions;
}

}  // namespace forge::claims
