#include "server/render/text.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <cstdint>
#include <span>

namespace forge::render {
namespace {

// Reads at most `limit` characters. Each run of spaces and of characters that must not be drawn becomes one space.
std::vector<UChar32> Printable(std::string_view text, size_t limit) {
  std::vector<UChar32> characters;
  const icu::UnicodeString decoded = icu::UnicodeString::fromUTF8(text);
  for (int32_t at = 0; at < decoded.length() && characters.size() < limit; at = decoded.moveIndex32(at, 1)) {
    const UChar32 c = decoded.char32At(at);
    if (!u_isUWhiteSpace(c) && u_charType(c) != U_CONTROL_CHAR && !U_IS_UNICODE_NONCHAR(c) &&
        !u_hasBinaryProperty(c, UCHAR_BIDI_CONTROL)) {
      characters.push_back(c);
    } else if (!characters.empty() && characters.back() != ' ') {
      characters.push_back(' ');
    }
  }
  if (!characters.empty() && characters.back() == ' ') characters.pop_back();
  return characters;
}

size_t Columns(UChar32 c) {
  const int32_t width = u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

// How many characters go on the next line.
size_t LineLength(std::span<const UChar32> text, size_t width) {
  size_t fits = 1;
  for (size_t used = Columns(text[0]); fits < text.size() && used + Columns(text[fits]) <= width; ++fits) {
    used += Columns(text[fits]);
  }
  if (fits == text.size()) return fits;
  for (size_t space = fits; space > fits / 4; --space) {
    if (text[space] == ' ') return space;
  }
  return fits;
}

}  // namespace

std::vector<std::string> Wrap(std::string_view text, size_t width, size_t max_lines) {
  const std::vector<UChar32> characters = Printable(text, (width + 1) * (max_lines + 1));
  std::vector<std::string> lines;
  std::span<const UChar32> rest = characters;
  while (!rest.empty() && lines.size() < max_lines) {
    const size_t length = LineLength(rest, width);
    icu::UnicodeString::fromUTF32(rest.data(), static_cast<int32_t>(length)).toUTF8String(lines.emplace_back());
    rest = rest.subspan(length < rest.size() && rest[length] == ' ' ? length + 1 : length);
  }
  if (!rest.empty()) lines.back() += "…";
  return lines;
}

std::string Shorten(std::string_view text, size_t width) {
  const std::vector<std::string> lines = Wrap(text, width, 1);
  return lines.empty() ? std::string() : lines.front();
}

}  // namespace forge::render
