// The reader's first stage: text to tokens. It knows nothing of words' meanings.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace forge::claims {

struct Token {
  enum class Kind : uint8_t {
    kWord,     // Letters alone. A hyphen parts words, and "isn't" is "is" and "not".
    kName,     // It looks like an identifier: work_mem, eu-west-1, /search, flush().
    kQuoted,   // The inside of backticks or quotation marks.
    kNumeric,  // It starts with a digit, after any sign: 1,204, 5ms, 0x1A48, 1.26.4, 09:00.
    kMark,     // Punctuation or an operator.
  };

  Kind kind = Kind::kMark;
  std::string_view text;
  uint32_t begin = 0;  // The bytes that it covers, quotes included.
  uint32_t end = 0;
  bool possessive = false;
};

// The tokens refer to `text`. Quotes around a number or a setting, such as `port: 80`, are dropped.
std::vector<Token> Tokenize(std::string_view text);

}  // namespace forge::claims
