#pragma once

#include <unicode/unistr.h>

#include <cstddef>
#include <cstdint>
#include <string>

// The bytes as valid UTF-8, which is all that the daemon lets through.
inline std::string AsText(const uint8_t* data, size_t size) {
  std::string text;
  return icu::UnicodeString::fromUTF8({reinterpret_cast<const char*>(data), static_cast<int32_t>(size)})
      .toUTF8String(text);
}

inline bool IsText(const std::string& text) {
  return AsText(reinterpret_cast<const uint8_t*>(text.data()), text.size()) == text;
}
