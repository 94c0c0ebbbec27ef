#include "client/defaults.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <optional>

namespace forge::client {
namespace {

// The XDG specification has empty and relative values ignored.
std::optional<std::filesystem::path> FolderFrom(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || value[0] != '/') return std::nullopt;
  return value;
}

// MCP hosts and cron drop XDG_RUNTIME_DIR. Its usual value still leads to the daemon that the user's shell has.
std::string ChooseRuntimeDir() {
  if (const auto base = FolderFrom("XDG_RUNTIME_DIR")) return *base / "forge";
  const std::string user = std::to_string(geteuid());
  const std::string usual = "/run/user/" + user;
  struct stat info{};
  const bool usable = stat(usual.c_str(), &info) == 0 && S_ISDIR(info.st_mode) && info.st_uid == geteuid();
  return usable ? usual + "/forge" : "/tmp/forge-" + user;
}

}  // namespace

absl::StatusOr<std::filesystem::path> PrivateRuntimeDir() {
  std::string folder = ChooseRuntimeDir();
  struct stat info{};
  if ((mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) || lstat(folder.c_str(), &info) != 0) {
    const std::string cause = std::strerror(errno);
    return absl::UnavailableError("cannot create " + folder + " (" + cause +
                                  "); set XDG_RUNTIME_DIR to a folder of your own");
  }
  if (!S_ISDIR(info.st_mode) || info.st_uid != geteuid() || (info.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    return absl::PermissionDeniedError(
        folder + " is not a private folder of yours (mode 0700); remove it, or set XDG_RUNTIME_DIR to one that is");
  }
  return folder;
}

absl::StatusOr<std::string> DefaultAddress() {
  const auto folder = PrivateRuntimeDir();
  if (!folder.ok()) return folder.status();
  return "unix:" + (*folder / "forge.sock").string();
}

absl::StatusOr<std::filesystem::path> DefaultDataDir() {
  if (const auto data = FolderFrom("XDG_DATA_HOME")) return *data / "forge";
  if (const auto home = FolderFrom("HOME")) return *home / ".local/share/forge";
  return absl::FailedPreconditionError("there is no default data folder; set HOME or XDG_DATA_HOME");
}

std::string LoginName() {
  for (const char* variable : {"USER", "LOGNAME"}) {
    if (const char* name = std::getenv(variable); name != nullptr && name[0] != '\0') return name;
  }
  passwd entry{};
  passwd* account = nullptr;
  std::array<char, 1 << 14> strings;
  getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &account);
  // A container may run under a number that has no account.
  return account != nullptr ? account->pw_name : "uid-" + std::to_string(geteuid());
}

}  // namespace forge::client
