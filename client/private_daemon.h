// The user's own daemon, at DefaultAddress(). Internal to the library and forge-client.
#pragma once

#include <sys/types.h>

#include <string>

#include "absl/status/statusor.h"

namespace forge::client {

inline constexpr pid_t kHiddenProcess = -1;

// The daemon's process id; 0 if it is not running; kHiddenProcess if it runs where this process cannot see it.
absl::StatusOr<pid_t> FindPrivateDaemon();

// Returns once the daemon accepts connections, having started it if need be. However many processes call this at
// once, one daemon is started. It outlives the caller, and logs to forge.log beside its socket.
// An empty `program` means forge-server, beside this program or else on PATH.
absl::Status EnsurePrivateDaemon(const std::string& program);

// Asks the daemon to stop, and returns once it has. Returns its process id, or 0 if it was not running.
absl::StatusOr<pid_t> StopPrivateDaemon();

}  // namespace forge::client
