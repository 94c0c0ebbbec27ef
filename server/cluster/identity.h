#pragma once

#include "absl/status/statusor.h"
#include "storage/shared_log.h"

namespace forge::cluster {

// The name in every daemon's certificate.
inline constexpr char kPeerName[] = "forge-peer";

// A new key and a certificate that it signs itself, without an address yet. A daemon admits only callers that have its
// key, and the key is only in the database. So peers need no secrets of their own, and only they get in.
absl::StatusOr<storage::Member> NewIdentity();

}  // namespace forge::cluster
