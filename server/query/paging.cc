#include "server/query/paging.h"

#include <fmt/format.h>

#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "server/api/errors.h"

namespace forge::session {

std::string EncodePageToken(std::string_view list, const Cursor& cursor) {
  return absl::WebSafeBase64Escape(fmt::format("{}\n{}\n{}\n{}", list, cursor.first, cursor.second, cursor.text));
}

absl::StatusOr<std::optional<Cursor>> DecodePageToken(std::string_view list, std::string_view token) {
  if (token.empty()) return std::optional<Cursor>();
  const std::string heading = fmt::format("{}\n", list);
  std::string plain;
  if (absl::WebSafeBase64Unescape({token.data(), token.size()}, &plain) && plain.starts_with(heading)) {
    plain.erase(0, heading.size());
    const std::vector<std::string> parts = absl::StrSplit(plain, absl::MaxSplits('\n', 2));
    Cursor cursor;
    if (parts.size() == 3 && absl::SimpleAtoi(parts[0], &cursor.first) && absl::SimpleAtoi(parts[1], &cursor.second)) {
      cursor.text = parts[2];
      return std::optional(std::move(cursor));
    }
  }
  return InvalidField("page_token", "is not from this list; pass the next_page_token of the page before, or none");
}

}  // namespace forge::session
