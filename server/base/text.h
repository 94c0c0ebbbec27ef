// Checking users' text, and cutting it to fit.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "server/base/utf8.h"

namespace forge {

// These require valid UTF-8.
bool HasControlCharacter(std::string_view text);
bool HasWhitespace(std::string_view text);
bool IsBlank(std::string_view text);

// At most `bytes` of valid UTF-8, cut between code points and then ending in an ellipsis.
std::string Shorten(std::string_view text, size_t bytes);

// The same, with a space for each line break or other control character.
std::string OneLine(std::string_view text, size_t bytes);

// Any bytes, made short and safe to quote in an error.
std::string Quote(std::string_view text);

// At least as many tokens as common tokenizers make of the text, for prose, numbers and code alike.
size_t EstimateTokens(std::string_view text);

// The start of the text, on one line and within so many tokens and bytes.
std::string FitTokens(std::string_view text, size_t tokens, size_t bytes);

// A statement as it is shown beside its id.
inline std::string Excerpt(std::string_view statement) { return Shorten(statement, 160); }

}  // namespace forge
