#include "server/base/text.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>

#include "absl/strings/ascii.h"

namespace forge {
namespace {

constexpr std::string_view kEllipsis = "…";

// Removes the first code point of a text that is not empty, and returns it. It is negative for malformed bytes.
UChar32 TakeCodePoint(std::string_view& text) {
  size_t taken = 0;
  const UChar32 point = NextCodePoint(text, taken);
  text.remove_prefix(taken);
  return point;
}

template <typename Test>
bool AnyCodePoint(std::string_view text, Test test) {
  while (!text.empty()) {
    if (test(TakeCodePoint(text))) return true;
  }
  return false;
}

// The C0 and C1 controls, and the line and paragraph separators.
bool IsControl(UChar32 point) {
  return point < 0x20 || (point >= 0x7F && point <= 0x9F) || point == 0x2028 || point == 0x2029;
}

// Puts `substitute` in the place of each control character and malformed byte.
std::string ReplaceControls(std::string_view text, char substitute) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
  std::string clean;
  clean.reserve(text.size());
  while (!text.empty()) {
    const std::string_view rest = text;
    if (IsControl(TakeCodePoint(text))) {
      clean += substitute;
    } else {
      clean += rest.substr(0, rest.size() - text.size());
    }
  }
  return clean;
}

}  // namespace

bool HasControlCharacter(std::string_view text) { return AnyCodePoint(text, IsControl); }

bool HasWhitespace(std::string_view text) {
  return AnyCodePoint(text, [](UChar32 point) { return u_isUWhiteSpace(point) != 0; });
}

bool IsBlank(std::string_view text) {
  return !AnyCodePoint(text, [](UChar32 point) { return u_isUWhiteSpace(point) == 0; });
}

std::string Shorten(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  if (bytes < kEllipsis.size()) return {};
  size_t kept = bytes - kEllipsis.size();
  while (kept > 0 && U8_IS_TRAIL(text[kept])) --kept;
  return std::string(text.substr(0, kept)).append(kEllipsis);
}

std::string OneLine(std::string_view text, size_t bytes) { return ReplaceControls(Shorten(text, bytes), ' '); }

// A short word is one token, with the space before it. Capitals, digits and long words break into pieces, and a mark is
// a token to itself. Other scripts take up to a token for each byte.
size_t EstimateTokens(std::string_view text) {
  size_t tokens = 0;
  size_t room = 0;  // How many more characters the last token takes.
  char last = ' ';
  for (const char c : text) {
    const bool goes_on = (absl::ascii_islower(c) && absl::ascii_isalpha(last)) ||
                         (absl::ascii_isupper(c) && absl::ascii_isupper(last)) ||
                         (absl::ascii_isdigit(c) && absl::ascii_isdigit(last));
    if (goes_on && room > 0) {
      room -= absl::ascii_isupper(c) ? std::min<size_t>(room, 3) : 1;
    } else if (c != ' ' || last == ' ') {
      ++tokens;
      room = absl::ascii_isdigit(c) ? 1 : (last == ' ' ? 5 : 3);
    }
    last = c;
  }
  return std::max(tokens, (text.size() + 3) / 4);
}

std::string FitTokens(std::string_view text, size_t tokens, size_t bytes) {
  std::string line = OneLine(text, bytes);
  for (size_t estimate = EstimateTokens(line); estimate > tokens; estimate = EstimateTokens(line)) {
    line = OneLine(text, std::min(line.size() - 1, line.size() * tokens / estimate));
  }
  return line;
}

std::string Quote(std::string_view text) { return fmt::format("\"{}\"", ReplaceControls(Shorten(text, 80), '?')); }

}  // namespace forge
