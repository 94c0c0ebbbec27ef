// Who the user is, and where their own daemon listens and keeps its data. The daemon and its clients share these rules.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace forge::client {

// $XDG_RUNTIME_DIR/forge, else /run/user/UID/forge if the user owns its parent, else /tmp/forge-UID. Creates it with
// mode 0700, and fails unless it is a real folder that belongs to the user and is closed to everyone else.
absl::StatusOr<std::filesystem::path> PrivateRuntimeDir();

// "unix:" and the path of forge.sock in PrivateRuntimeDir().
absl::StatusOr<std::string> DefaultAddress();

// $XDG_DATA_HOME/forge, else ~/.local/share/forge. Does not create it.
absl::StatusOr<std::filesystem::path> DefaultDataDir();

// $USER, else $LOGNAME, else the name of the process's account, else "uid-" and its number. Never empty.
std::string LoginName();

}  // namespace forge::client
