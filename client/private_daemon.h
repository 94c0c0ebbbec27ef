// The user's own daemon, at DefaultAddress(). Internal to the library and forge-client.
#pragma once

#include <sys/types.h>

#include <string>

#include "absl/status/statusor.h"

namespace forge::client {

inline constexpr pid_t kHiddenProcess = -1;

// The daemon's process id; 0 if it is not running; kHiddenProcess if it runs where this process cannot see it.
absl::StatusOr<pid_t> FindPrivateDaemon();

// For when there is none at the socket: a private daemon that still holds the data folder, as one does whose socket a
// logout has removed. Returns its process id, or 0. Fails if the folder is held by some other forge-server.
absl::StatusOr<pid_t> FindStrandedDaemon();

// Returns once the daemon accepts connections, having started it if need be. However many processes call this at
// once, one daemon is started. It outlives the caller, and logs to forge.log beside its socket.
// An empty `program` means forge-server, beside this program or else on PATH.
absl::Status EnsurePrivateDaemon(const std::string& program);

// Asks the daemon to stop, stranded or not, and returns once it has. Returns its process id, or 0 if none was running.
absl::StatusOr<pid_t> StopPrivateDaemon();

}  // namespace forge::client
