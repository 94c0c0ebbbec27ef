#include "server/claims/understand.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "server/claims/clauses.h"
#include "server/claims/comparisons.h"
#include "server/claims/effects.h"
#include "server/claims/notation.h"
#include "server/claims/text.h"

namespace forge::claims {
namespace {

using enum WordClass;

// These bound the work on one statement. A clause that long is no single proposition, and stays unread.
constexpr size_t kMostClaims = 24;
constexpr size_t kLongestSentence = 96;
constexpr size_t kMostClauses = 32;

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

// What `len(rows) > 0` comes to depends on where it is evaluated, which the clause does not say.
bool IsExpression(const Clause& clause) {
  const auto expression = [](const Piece& piece) {
    const std::string& text = piece.word->text;
    return piece.word->kind == Word::Kind::kName &&
           (text.find(", ") != std::string::npos || text.find("not ") != std::string::npos ||
            text.find_first_of("<>") != std::string::npos);
  };
  return clause.scope.empty() && clause.pieces.size() <= 3 && !clause.pieces.empty() && expression(clause.pieces[0]) &&
         std::ranges::all_of(clause.pieces, [&](const Piece& piece) {
           return expression(piece) || piece.word->Is(kVague, kLightVerb);
         });
}

Cues CuesOf(Words words) {
  Cues cues;
  bool last_item = false;
  for (size_t at = 0; at < words.size(); ++at) {
    const Word& word = words[at];
    if (cues.exhaustive && !last_item &&
        (word.Is(kAnd, kOr) || (word.IsMark(",") && at + 1 < words.size() && !words[at + 1].Is(kAnd, kOr)))) {
      cues.listed = cues.listed == 0 ? 2 : cues.listed + 1;
      last_item = !word.IsMark(",");
    }
    cues.exhaustive |= at > 0 && at + 1 < words.size() && words[at - 1].Is(kPreposition) &&
                       (word.text == "just" || word.Is(kExhaustive)) && words[at + 1].quantity;
    cues.exhaustive |=
        word.Is(kExhaustive) && word.text != "only" && word.text != "exactly";  // "Only 3 failed" closes no list.
    cues.disjoint |=
        word.Is(kDisjoint) || (word.IsMark(":") && at >= 2 && words[at - 2].text == "by");  // "Errors by cause:"
    cues.overlapping |= word.Is(kOverlapping) && (at == 0 || !words[at - 1].Is(kNone, kNegation));
  }
  return cues;
}

// "Every finalized block is canonical" is a rule: what is finalized is canonical.
std::optional<Claim> Generalization(const Clause& clause, const Claim& claim) {
  const Word& first = clause.words.front();
  if (claim.rule != Rule::kAssertion || clause.verb == nullptr || clause.pronoun ||
      (clause.quantifier != Quantifier::kEvery && first.text != "any" && first.text != "anything"))
    return std::nullopt;
  Clause condition = clause;
  Clause consequence = clause;
  std::erase_if(condition.pieces, [&](const Piece& piece) { return piece.word >= clause.verb; });
  std::erase_if(consequence.pieces, [&](const Piece& piece) { return piece.word < clause.verb; });
  const bool qualified = std::ranges::any_of(condition.pieces, [&](const Piece& piece) {
    return piece.word->ending == Word::Ending::kPast || (piece.word > &first && piece.word[-1].text == "that");
  });
  if (!qualified || consequence.pieces.empty()) return std::nullopt;
  condition.negation = nullptr;
  return Claim{Implication{{Truth(condition)}, {Truth(consequence)}}, Rule::kCondition};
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
      const size_t before = reading_.claims.size();
      const bool explains_a_guess = guessed && sentence.data()[-1].text == "because";
      guessed = Hedged(sentence);
      if (sentence.back().IsMark("?") || explains_a_guess) continue;
      if (std::ranges::any_of(sentence, IsCode)) {
        asserted = true;
        continue;
      }
      const auto conditional = mood_ == Mood::kAction ? std::nullopt : SplitConditional(sentence);
      if (conditional) {
        ReadConditional(*conditional, sentence);
      } else {
        ReadClauses(sentence);
      }
      asserted = asserted || reading_.claims.size() > before || !Hedged(sentence);
    }
    reading_.noncommittal = !asserted;
  }

 private:
  bool Hedged(Words words) const {
    if (words[0].text == "had" && words.size() > 1 && !words[1].quantity) return true;  // "Had it failed, ..."
    return std::ranges::any_of(words, [&](const Word& word) {
      return word.Is(kHedge) || (word.Is(kObligation) && mood_ != Mood::kExpectation);
    });
  }

  void ReadClauses(Words sentence) {
    if (sentence[0].Is(kPreposition) && Hedged(sentence)) return;  // "With the fix applied, it would pass."
    for (const Words words : Clauses(sentence)) {
      if (Hedged(words)) return;  // The doubt carries on to the clauses after it.
      if (++clauses_read_ > kMostClauses) return;
      if (mood_ == Mood::kAction) {
        Keep(ActionEffects(words, vocabulary_), words);
        continue;
      }
      Clause clause = Parse(words);
      if (lead_ && (words.data() != sentence.data() || clause.pronoun || clause.verb == nullptr))
        Inherit(*lead_, words.data() != sentence.data() && words.data()[-1].Is(kAside), clause);
      if (!lead_ || words.data() == sentence.data() || (clause.verb != nullptr && !clause.pronoun)) lead_ = clause;
      if (IsExpression(clause)) continue;
      std::vector<Draft> drafts = Comparisons(clause);
      const bool compares = !drafts.empty();
      for (Draft& draft : Assertions(clause, vocabulary_)) {
        if (compares && draft.claim.rule == Rule::kAssertion) draft.claim.rule = Rule::kExistence;
        drafts.push_back(std::move(draft));
      }
      if (auto rule = drafts.size() == 1 ? Generalization(clause, drafts[0].claim) : std::nullopt)
        drafts.push_back({*std::move(rule)});
      Append(StateEffects(clause, vocabulary_), drafts);
      Keep(std::move(drafts), words);
    }
  }

  std::vector<Atom> Atoms(Words words) const {
    std::vector<Atom> atoms;
    for (const Words clause : Clauses(words)) {
      Clause parsed = Parse(clause);
      parsed.pronoun = false;  // In a rule, "it" is whatever the rule is applied to.
      std::vector<Draft> drafts = Assertions(std::move(parsed), vocabulary_);
      if (drafts.empty() || !drafts[0].claim.prominent()) return {};
      atoms.push_back(*drafts[0].claim.atom());
    }
    return atoms;
  }

  // "When A, B" is a rule, and also says that B holds in the setting A.
  void ReadConditional(const Conditional& conditional, Words sentence) {
    ++clauses_read_;
    if (Hedged(sentence)) return;
    std::vector<Draft> drafts;
    Implication implication{Atoms(conditional.condition), Atoms(conditional.consequence)};
    if (!implication.conditions.empty() && !implication.consequences.empty()) {
      drafts.push_back({{.body = std::move(implication), .rule = Rule::kCondition}});
    }
    const bool ruled = !drafts.empty();
    const Atom setting = Truth(Parse(conditional.condition));
    for (const Words words : Clauses(conditional.consequence)) {
      for (Draft& draft : Assertions(Parse(words), vocabulary_)) {
        Topic& topic = std::get<Atom>(draft.claim.body).topic;
        for (Term term : setting.topic.terms) {
          term.slot = Term::Slot::kCondition;
          topic.terms.push_back(std::move(term));
        }
        for (const Qualifier& qualifier : setting.topic.scope) topic.Qualify(qualifier);
        if (!std::get<bool>(setting.value))
          topic.terms.push_back({"unless", Term::Sort::kContrast, Term::Slot::kSetting});
        if (ruled && draft.claim.prominent()) draft.claim.rule = Rule::kExistence;
        drafts.push_back(std::move(draft));
      }
    }
    Keep(std::move(drafts), sentence);
  }

  void Keep(std::vector<Draft> drafts, Words span) {
    for (Draft& draft : drafts) {
      if (reading_.claims.size() - written_ == kMostClaims) return;
      draft.claim.begin = span.front().begin;
      draft.claim.end = span.back().end;
      if (draft.value != nullptr && draft.claim.rule != Rule::kRange) draft.claim.frame = Frame(draft.value);
      reading_.claims.push_back(std::move(draft.claim));
    }
  }

  uint64_t Frame(const Word* blank) const {
    uint64_t hash = kEmptyHash;
    for (const Word& word : words_) {
      if (word.IsMark(".")) continue;
      if (word.opposite) hash = StableHash("!", hash);
      if (word.quantity && &word != blank) hash = StableHash(Symbol(word.quantity->relation), hash);
      hash = StableHash(&word == blank ? "#" : word.meaning, hash);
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
  const std::vector<Word> words = LookUp(utterance.statement, vocabulary);
  reading.words = WordsOf(words);
  SortAndDeduplicate(reading.words);
  reading.cues = CuesOf(words);
  reading.sequel = std::ranges::any_of(words, [&](const Word& word) {
    return word.Is(kSequel) && (&word == words.data() || word.Is(kNegation) || word.text == "now");
  });
  if (utterance.mood == Mood::kAction) {
    reading.read_only = utterance.read_only.value_or(utterance.affects.empty() && IsReadOnly(words, vocabulary));
    for (const std::string& name : utterance.affects) reading.affects.push_back(Affected(name, vocabulary));
  }
  if (!reading.read_only) Reader(words, utterance.mood, vocabulary, reading).Read();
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
