#pragma once

#include "absl/status/status.h"
#include "server/rpc/options.h"

namespace forge::rpc {

// Serves until SIGTERM or SIGINT, or says why it cannot start. SIGHUP has the token file read again. Call it before
// the process has any other thread.
absl::Status RunDaemon(const Options& options);

}  // namespace forge::rpc
