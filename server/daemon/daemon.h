#pragma once

#include "absl/status/status.h"
#include "server/gate/options.h"

namespace forge::daemon {

// Serves until SIGTERM or SIGINT, or says why it cannot start. SIGHUP has the token file read again. Call it before
// the process has any other thread.
absl::Status RunDaemon(const gate::Options& options);

}  // namespace forge::daemon
