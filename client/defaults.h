// Who the user is, and where their own daemon listens and keeps its data. The daemon and its clients share these rules.
//
// MCP hosts and cron drop the XDG variables, so what those chose is remembered as two links in ~/.local/state/forge:
// `data` and `runtime`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace forge::client {

// $XDG_RUNTIME_DIR/forge; else forge in the remembered folder or in /run/user/UID, if the user owns that; else
// /tmp/forge-UID. Creates it with mode 0700, and fails unless it is a real folder that belongs to the user and is
// closed to everyone else.
absl::StatusOr<std::filesystem::path> PrivateRuntimeDir();

// "unix:" and the path of forge.sock in PrivateRuntimeDir().
absl::StatusOr<std::string> DefaultAddress();

struct DataDirs {
  std::filesystem::path chosen;
  // These hold data too, which the private daemon does not serve.
  std::vector<std::filesystem::path> passed_over;
};

// Chooses between $XDG_DATA_HOME/forge, or without that variable the remembered folder, and ~/.local/share/forge: the
// first that holds data, or else the first. Remembers the choice, and does not create it. A temporary $XDG_DATA_HOME,
// as a test has, stands alone: it neither leads to the user's data nor takes its place.
absl::StatusOr<DataDirs> FindDataDirs();

// The chosen one, for a daemon that is about to open it. Also remembers $XDG_RUNTIME_DIR, where that daemon is found.
absl::StatusOr<std::filesystem::path> DefaultDataDir();

// The file that a daemon keeps locked in its data folder. It holds the daemon's process id.
inline constexpr char kDataLockFile[] = "LOCK";
bool DataDirInUse(const std::filesystem::path& folder);

// $USER, else $LOGNAME, else the name of the process's account, else "uid-" and its number. Never empty.
std::string LoginName();

}  // namespace forge::client
