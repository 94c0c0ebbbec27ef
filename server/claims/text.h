// Small tools for the text of statements.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace forge::claims {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool IsLower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool IsLetter(char c) { return IsUpper(c) || IsLower(c); }

// Lower case, in any script.
std::string Fold(std::string_view text);
std::string_view Trim(std::string_view text);
// The trimmed pieces between separators, without the empty ones.
std::vector<std::string_view> Split(std::string_view text, std::string_view separators);
// The number that the whole text spells, if it is finite.
std::optional<double> ToNumber(std::string_view text);

// FNV-1a. Hashes are stored in the log, so they may not vary between builds as the standard ones do.
inline constexpr uint64_t kEmptyHash = 0xcbf29ce484222325;
constexpr uint64_t StableHash(std::string_view text, uint64_t hash = kEmptyHash) {
  constexpr uint64_t kPrime = 0x100000001b3;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * kPrime;
  return hash * kPrime;  // Ends the word, so that "a", "bc" differs from "ab", "c".
}

}  // namespace forge::claims
