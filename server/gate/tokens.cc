#include "server/gate/tokens.h"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <vector>

#include "absl/strings/ascii.h"
#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/base/text_file.h"

namespace forge::gate {
namespace {

constexpr size_t kMinTokenSize = 16;

// The words before any comment. Double quotes keep words together.
absl::StatusOr<std::vector<std::string>> SplitFields(const std::string& line) {
  std::vector<std::string> fields;
  std::istringstream words(line);
  while (!(words >> std::ws).eof() && words.peek() != '#') {
    if (!(words >> std::quoted(fields.emplace_back()))) return absl::InvalidArgumentError("a quote is not closed");
  }
  return fields;
}

bool IsName(std::string_view text) { return IsUtf8(text) && !HasControlCharacter(text); }

}  // namespace

absl::StatusOr<Tokens> Tokens::Load(const std::string& path) {
  FORGE_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, "the token file"));
  Tokens tokens;
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    if (const absl::Status added = tokens.AddLine(line); !added.ok()) {
      return absl::InvalidArgumentError(fmt::format("{}, line {}: {}", path, number, std::string(added.message())));
    }
  }
  if (tokens.size() == 0) {
    return absl::InvalidArgumentError(path + " holds no token; add a line TOKEN AUTHOR read|write [SESSION-PREFIX]");
  }
  return tokens;
}

absl::Status Tokens::AddLine(const std::string& line) {
  FORGE_ASSIGN_OR_RETURN(std::vector<std::string> fields, SplitFields(line));
  if (fields.empty()) return absl::OkStatus();
  if (fields.size() < 3 || fields.size() > 4) {
    return absl::InvalidArgumentError("expected TOKEN AUTHOR read|write [SESSION-PREFIX]");
  }
  fields.resize(4);
  const std::string& token = fields[0];
  const std::string access = absl::AsciiStrToLower(fields[2]);
  Grant grant{.author = fields[1], .may_write = access == "write", .session_prefix = fields[3]};
  if (grant.session_prefix.ends_with('*')) grant.session_prefix.pop_back();

  if (token.size() < kMinTokenSize || !std::all_of(token.begin(), token.end(), absl::ascii_isgraph)) {
    return absl::InvalidArgumentError(fmt::format(
        "a token is at least {} printable ASCII characters; make one with: openssl rand -hex 32", kMinTokenSize));
  }
  if (!grant.may_write && access != "read") return absl::InvalidArgumentError("the third field must be read or write");
  if (grant.author.empty() || !IsName(grant.author) || !IsName(grant.session_prefix)) {
    return absl::InvalidArgumentError("the author and the session prefix must be printable UTF-8 text");
  }
  if (!grants_.emplace(DigestOf(token), std::move(grant)).second) {
    return absl::InvalidArgumentError("an earlier line has the same token");
  }
  return absl::OkStatus();
}

const Grant* Tokens::Find(std::string_view token) const {
  const auto found = grants_.find(DigestOf(token));
  return found == grants_.end() ? nullptr : &found->second;
}

Tokens::Digest Tokens::DigestOf(std::string_view token) {
  Digest digest;
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

}  // namespace forge::gate
