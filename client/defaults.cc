#include "client/defaults.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "client/descriptor.h"

namespace forge::client {
namespace {

namespace fs = std::filesystem;

constexpr char kDataLink[] = ".local/state/forge/data";
constexpr char kRuntimeLink[] = ".local/state/forge/runtime";

// The XDG specification has empty and relative values ignored.
std::optional<fs::path> FolderFrom(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || value[0] != '/') return std::nullopt;
  return value;
}

// Empty if nothing is remembered.
fs::path Recall(const char* link) {
  std::error_code absent;
  const auto home = FolderFrom("HOME");
  return home ? fs::read_symlink(*home / link, absent) : fs::path();
}

// A home that cannot be written to only loses the memory.
void Remember(const char* link, const fs::path& folder) {
  const auto home = FolderFrom("HOME");
  if (!home || Recall(link) == folder) return;
  const fs::path draft = (*home / link).concat("." + std::to_string(getpid()));
  std::error_code failed;
  fs::create_directories(draft.parent_path(), failed);
  fs::create_symlink(folder, draft, failed);
  if (!failed) fs::rename(draft, *home / link, failed);
}

std::string ChooseRuntimeDir() {
  if (const auto base = FolderFrom("XDG_RUNTIME_DIR")) return *base / "forge";
  const std::string user = std::to_string(geteuid());
  for (const fs::path& base : {Recall(kRuntimeLink), fs::path("/run/user") / user}) {
    struct stat info{};
    if (stat(base.c_str(), &info) == 0 && S_ISDIR(info.st_mode) && info.st_uid == geteuid()) return base / "forge";
  }
  return "/tmp/forge-" + user;
}

bool HoldsData(const fs::path& folder) {
  std::error_code unreadable;
  return !folder.empty() && fs::exists(folder / "FORMAT", unreadable);
}

bool IsTemporary(const fs::path& folder) {
  return std::ranges::any_of(
      std::array{fs::path("/tmp"), FolderFrom("TMPDIR").value_or("/tmp")},
      [&](const fs::path& top) { return !folder.lexically_relative(top).string().starts_with(".."); });
}

// `given` is from XDG_DATA_HOME, or empty. Whoever gives it means it, whatever another value of it led to before.
DataDirs ChooseDataDirs(const fs::path& given, const fs::path& home) {
  std::vector<fs::path> folders = {given.empty() ? Recall(kDataLink) : given, home / ".local/share/forge"};
  std::erase(folders, fs::path());
  const auto used = std::ranges::find_if(folders, HoldsData);
  DataDirs found{.chosen = used == folders.end() ? folders.front() : *used};
  for (const fs::path& folder : folders) {
    std::error_code absent;
    if (HoldsData(folder) && !fs::equivalent(folder, found.chosen, absent)) found.passed_over.push_back(folder);
  }
  return found;
}

}  // namespace

absl::StatusOr<fs::path> PrivateRuntimeDir() {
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

absl::StatusOr<DataDirs> FindDataDirs() {
  const auto base = FolderFrom("XDG_DATA_HOME");
  const auto home = FolderFrom("HOME");
  if (!base && !home)
    return absl::FailedPreconditionError("there is no default data folder; set HOME or XDG_DATA_HOME");
  const fs::path given = base ? *base / "forge" : fs::path();
  if (base && (!home || (IsTemporary(*base) && !IsTemporary(*home)))) return DataDirs{.chosen = given};
  DataDirs found = ChooseDataDirs(given, *home);
  if (found.chosen == given && !HoldsData(Recall(kDataLink))) Remember(kDataLink, given);
  return found;
}

absl::StatusOr<fs::path> DefaultDataDir() {
  const auto found = FindDataDirs();
  if (!found.ok()) return found.status();
  const auto runtime = FolderFrom("XDG_RUNTIME_DIR");
  const auto home = FolderFrom("HOME");
  // A client without the variables must be led to the daemon that has its data, and to no other.
  if (runtime && home && ChooseDataDirs({}, *home).chosen == found->chosen && !DataDirInUse(found->chosen)) {
    Remember(kRuntimeLink, *runtime);
  }
  return found->chosen;
}

bool DataDirInUse(const fs::path& folder) {
  const Descriptor lock(open((folder / kDataLockFile).c_str(), O_RDONLY | O_CLOEXEC));
  return lock.ok() && flock(lock.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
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
