#include "server/base/strings.h"

#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace forge {

std::string Fold(std::string_view text) {
  std::string folded;
  if (std::ranges::any_of(text, [](unsigned char c) { return c >= 0x80; })) {
    return icu::UnicodeString::fromUTF8(text).foldCase().toUTF8String(folded);
  }
  folded = text;
  for (char& c : folded) c = IsUpper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  return folded;
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::vector<std::string_view> Split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t begin = 0; begin < text.size();) {
    const size_t end = std::min(text.find_first_of(separators, begin), text.size());
    if (const std::string_view piece = Trim(text.substr(begin, end - begin)); !piece.empty()) pieces.push_back(piece);
    begin = end + 1;
  }
  return pieces;
}

std::string BothEnds(std::string_view text) {
  constexpr size_t kEndBytes = 1024;
  if (text.size() <= 2 * kEndBytes) return std::string(text);
  const auto character_at = [&](size_t offset) {
    while (offset > 0 && U8_IS_TRAIL(text[offset])) --offset;
    return offset;
  };
  return std::string(text.substr(0, character_at(kEndBytes)))
      .append("\n")
      .append(text.substr(character_at(text.size() - kEndBytes)));
}

std::optional<double> ToNumber(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

}  // namespace forge
