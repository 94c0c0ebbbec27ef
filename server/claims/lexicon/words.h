// The reader's third stage: tokens to words, each with what the vocabulary knows of it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/claims/lexicon/quantities.h"
#include "server/claims/lexicon/vocabulary.h"

namespace forge::claims {

// A word, a phrase that the vocabulary treats as one, an identifier, a quantity or a mark.
struct Word {
  enum class Kind : uint8_t { kPlain, kName, kQuantity, kMark };
  enum class Ending : uint8_t { kNone, kS, kPast, kIng };

  Kind kind = Kind::kMark;
  Ending ending = Ending::kNone;
  std::string text;     // As typed, in lower case.
  std::string meaning;  // Its stem, after synonyms.
  bool opposite = false;
  bool capital = false;
  bool quoted = false;  // For a number.
  bool possessive = false;
  uint64_t classes = 0;
  const Entry* spelt = &kUnknown;
  const Entry* stemmed = &kUnknown;
  std::vector<std::string> parts;  // Of a name.
  std::optional<Quantity> quantity;
  uint32_t begin = 0;
  uint32_t end = 0;

  template <typename... Classes>
  bool Is(Classes... any) const {
    return (classes & Mask(any...)) != 0;
  }
  bool IsMark(std::string_view mark) const { return kind == Kind::kMark && text == mark; }
  // Whether it says something of the world, as opposed to holding the sentence together.
  bool content() const;
  bool verbal() const;

  static const Entry kUnknown;
};

using Words = std::span<const Word>;

std::vector<Word> LookUp(std::string_view text, const Vocabulary& vocabulary);

// The meanings of the words inside an identifier: "maxRetryCount" has three.
std::vector<std::string> NameParts(std::string_view name, const Vocabulary& vocabulary);

}  // namespace forge::claims
