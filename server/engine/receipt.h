// Telling a retry from another request that has the same id.
#pragma once

#include <cstdint>
#include <string_view>

#include "server/base/hash.h"

namespace forge::session {

// Stands for a write's type, its author and all that it asks for. The other options are left out, since a caller may
// have seen more by the time it retries. Without a request id, nothing needs a fingerprint, and it is 0.
template <typename Request>
uint64_t Fingerprint(const Request& request, std::string_view author) {
  if (request.options().request_id().empty()) return 0;
  Request bare = request;
  bare.mutable_options()->Clear();
  bare.mutable_options()->set_author(author.data(), author.size());
  return StableHash(bare.SerializeAsString(), StableHash(Request::descriptor()->full_name()));
}

}  // namespace forge::session
