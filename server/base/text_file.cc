#include "server/base/text_file.h"

#include <fmt/format.h>
#include <unicode/unistr.h>

#include <array>
#include <cerrno>
#include <fstream>

#include "absl/strings/str_replace.h"
#include "server/base/file.h"

namespace forge {
namespace {

constexpr size_t kMaxSize = 16 << 20;

}  // namespace

absl::StatusOr<std::string> ReadTextFile(const std::string& path, std::string_view what) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 4096> piece; file && text.size() <= kMaxSize;) {
    text.append(piece.data(), file.read(piece.data(), piece.size()).gcount());
  }
  if (text.size() > kMaxSize) {
    return absl::InvalidArgumentError(fmt::format("{} {} is over {} MiB", what, path, kMaxSize >> 20));
  }
  if (!file.eof()) return FileError(errno, fmt::format("read {}", what), path);

  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    const icu::UnicodeString decoded(text.data(), static_cast<int32_t>(text.size()), "UTF-16");
    text.clear();
    decoded.toUTF8String(text);
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
}

}  // namespace forge
