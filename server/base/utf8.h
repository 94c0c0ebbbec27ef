#pragma once

#include <unicode/utf8.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace forge {

// Returns the code point at `offset` and moves past it. For bytes that are not UTF-8, the result is negative.
inline int32_t NextCodePoint(std::string_view text, size_t& offset) {
  int32_t code_point = 0;
  U8_NEXT(text, offset, text.size(), code_point);  // NOLINT(bugprone-*): these findings are in ICU's macro.
  return code_point;
}

inline bool IsUtf8(std::string_view text) {
  for (size_t offset = 0; offset < text.size();) {
    if (NextCodePoint(text, offset) < 0) return false;
  }
  return true;
}

}  // namespace forge
