// Taking text apart.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace forge {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool IsLower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool IsLetter(char c) { return IsUpper(c) || IsLower(c); }

// Lower case, in any script.
std::string Fold(std::string_view text);
std::string_view Trim(std::string_view text);
// The trimmed pieces between separators, without the empty ones.
std::vector<std::string_view> Split(std::string_view text, std::string_view separators);
// A text of up to 2 KiB whole. Of a longer one, its beginning and its end, which is where a log or a trace says most.
std::string BothEnds(std::string_view text);
// The number that the whole text spells, if it is finite.
std::optional<double> ToNumber(std::string_view text);

}  // namespace forge
