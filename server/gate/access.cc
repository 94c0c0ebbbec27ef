#include "server/gate/access.h"

#include <fmt/format.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "server/api/errors.h"

namespace forge::gate {
namespace {

// Empty if the header holds none.
std::string_view BearerToken(std::string_view authorization) {
  constexpr absl::string_view kScheme = "Bearer ";
  const absl::string_view value(authorization.data(), authorization.size());
  if (!absl::StartsWithIgnoreCase(value, kScheme)) return {};
  const absl::string_view token = absl::StripAsciiWhitespace(value.substr(kScheme.size()));
  return {token.data(), token.size()};
}

}  // namespace

absl::StatusOr<Grant> Authorize(const Tokens* tokens, std::string_view authorization, Access access) {
  if (tokens == nullptr) return Grant();
  const std::string_view token = BearerToken(authorization);
  if (token.empty()) {
    return Error(v1::ERROR_REASON_BAD_TOKEN,
                 "this daemon needs a token; send one, as the header authorization: Bearer TOKEN");
  }
  const Grant* grant = tokens->Find(token);
  if (grant == nullptr) {
    return Error(v1::ERROR_REASON_BAD_TOKEN, "the daemon does not know this token; ask its operator for one");
  }
  if (access != Access::kRead && access != Access::kWatch && !grant->may_write) {
    return Error(v1::ERROR_REASON_ACCESS_DENIED,
                 fmt::format("the token of {} is read-only; use one with write access", grant->author));
  }
  if (access == Access::kWholeStore && !grant->session_prefix.empty()) {
    return Error(v1::ERROR_REASON_ACCESS_DENIED,
                 "this call covers every session; use a token that has no session prefix");
  }
  return *grant;
}

}  // namespace forge::gate
