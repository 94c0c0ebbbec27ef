// The reader's fifth stage: a clause, taken apart into what it is about and the values that it gives.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "server/claims/lexicon/words.h"
#include "server/claims/model/claim.h"

namespace forge::claims {

// Added to the phrase numbers of pieces that come from another clause, to keep them apart from a clause's own.
inline constexpr uint8_t kBorrowedPhrases = 64;

// A term with the word that it came from.
struct Piece {
  const Word* word = nullptr;
  Term::Slot slot = Term::Slot::kSubject;
  uint8_t phrase = 0;
  bool fronted = false;  // In a setting that comes before the subject.
  bool negated = false;
  const Word* preposition = nullptr;
};

// A quantity that is not a label, and its surroundings.
struct Figure {
  const Word* word = nullptr;
  const Word* preposition = nullptr;
  const Word* key = nullptr;      // The noun that names it: "offset 16".
  const Word* counted = nullptr;  // The noun of the phrase that it starts: "3 CRC errors".
  bool after_verb = false;
  bool of_all = false;     // "all 23 accounts"
  bool describes = false;  // It picks out the thing that follows: "a 26 MB upload".
};

inline bool IsTime(const Figure& figure) { return figure.word->quantity->form == Quantity::Form::kTime; }

struct Clause {
  Words words;
  std::vector<Piece> pieces;
  std::vector<Qualifier> scope;
  std::vector<std::string> setting_keys;  // Of the scope, those that say where or when rather than which.
  std::vector<Figure> figures;
  const Word* verb = nullptr;  // The main one, past any auxiliaries. It may be the copula.
  Quantifier quantifier = Quantifier::kPlain;
  const Word* negation = nullptr;  // Null after an even number of them.
  bool alternatives = false;       // "or"
  bool pronoun = false;            // Its subject is an "it" or a "they" that stands for nothing known.

  // A blank word if there is none in this clause, as for its first word or one inherited from another clause.
  const Word& Before(const Word& word) const {
    static const Word kBlank;
    return &word > words.data() && &word < words.data() + words.size() ? (&word)[-1] : kBlank;
  }
};

template <typename Predicate>
bool AnyPiece(const Clause& clause, Predicate predicate) {
  return std::ranges::any_of(clause.pieces, [&](const Piece& piece) { return predicate(*piece.word); });
}

inline bool VerbIs(const Clause& clause, WordClass sort) { return clause.verb != nullptr && clause.verb->Is(sort); }
inline bool IsLight(const Clause& clause) {
  using enum WordClass;
  return clause.verb == nullptr || clause.verb->Is(kCopula, kAuxiliary, kLightVerb, kSettingVerb, kReportingVerb);
}
inline bool Under(const Figure& figure, std::string_view preposition) {
  return figure.preposition != nullptr && figure.preposition->text == preposition;
}
inline bool Marks(const Word& word, Statistic statistic) { return word.spelt->statistic == statistic; }

Clause Parse(Words words);

// Gives a clause what it leaves unsaid because the one before it said so: "RMS is 1.6 and range [-1.5, 1.6]".
void Inherit(const Clause& earlier, bool setting_only, Clause& clause);

// Makes a figure a qualifier, as in "at batch size 8".
void Demote(const Figure& figure, Clause& clause);

}  // namespace forge::claims
