// The reader's second stage, which the notation shares: numbers as people and tools write them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "server/claims/lexicon/tokens.h"
#include "server/claims/lexicon/vocabulary.h"
#include "server/claims/model/claim.h"

namespace forge::claims {

struct Quantity {
  enum class Form : uint8_t {
    kNumber,
    kRange,     // 5-40 ms, [-1.5, 1.6]
    kMultiple,  // 6.7x, twice
    kTuple,     // [1, 2, 512], 1920x1080. Only `spelt` is set.
    kTime,      // 09:00, 2026-01-31
  };

  Form form = Form::kNumber;
  Amount amount;  // Before `relation` is applied.
  Operator relation = Operator::kEqual;
  std::string spelt;           // In notation, without the operator.
  bool bare = false;           // Digits alone, which may well be a label: the 2 of "layer 2".
  bool bound_follows = false;  // As in "16 or later".
  size_t length = 0;           // In tokens.
};

// The single number, with its unit, that the tokens start with.
std::optional<Quantity> ReadNumber(std::span<const Token> tokens, const Vocabulary& vocabulary);
// The same, with any words that bound it, or a range or a tuple.
std::optional<Quantity> ReadQuantity(std::span<const Token> tokens, const Vocabulary& vocabulary);

// The values that stand in `relation` to the amount.
Amount Bounded(Amount amount, Operator relation);
// The range from one amount to another. The second's unit serves both when the first has none.
std::optional<Amount> Between(const Amount& low, const Amount& high);

}  // namespace forge::claims
