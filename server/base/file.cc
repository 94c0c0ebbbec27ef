#include "server/base/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "server/base/status.h"
#include "server/platform/system.h"

namespace forge {

namespace fs = std::filesystem;

absl::Status FileError(int error, std::string_view action, const fs::path& path) {
  return absl::ErrnoToStatus(error, fmt::format("cannot {} {}", action, path.string()));
}

absl::StatusOr<File> File::Open(const fs::path& path, int flags) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return FileError(errno, "open", path);
  return File(path, descriptor);
}

absl::StatusOr<File> File::Lock(const fs::path& path, std::string_view what) {
  absl::StatusOr<File> file = Open(path, O_RDWR | O_CREAT | O_NOFOLLOW);
  if (!file.ok()) return file;
  if (::flock(file->descriptor_, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return FileError(errno, "lock", path);
    std::string holder;
    std::ifstream(path) >> holder;
    return absl::FailedPreconditionError(
        fmt::format("{} is in use by another forge-server{}; stop that one, or choose another", what,
                    holder.empty() ? "" : fmt::format(" (process {})", holder)));
  }
  // The id only improves the message above, so a full disk must not cost us the lock.
  file->Overwrite(fmt::format("{:<10}\n", ::getpid())).IgnoreError();
  return file;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

absl::Status File::Overwrite(std::string_view bytes) {
  const ssize_t written = ::pwrite(descriptor_, bytes.data(), bytes.size(), 0);
  if (std::cmp_equal(written, bytes.size())) return absl::OkStatus();
  return FileError(written < 0 ? errno : ENOSPC, "write", path_);
}

absl::Status File::Sync() { return ::fsync(descriptor_) == 0 ? absl::OkStatus() : FileError(errno, "sync", path_); }

absl::Status File::Allocate(size_t bytes) {
  const int error = platform::TakeRoomOnDisk(descriptor_, bytes);
  return error == 0 ? absl::OkStatus() : FileError(error, "make room for", path_);
}

absl::Status File::AwaitLock() {
  return ::flock(descriptor_, LOCK_EX) == 0 ? absl::OkStatus() : FileError(errno, "lock", path_);
}

absl::StatusOr<std::string> ReadFile(const fs::path& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) return FileError(error.value(), "read", path);
  std::string contents(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(contents.data(), std::ssize(contents))) {
    return FileError(errno == 0 ? EIO : errno, "read", path);
  }
  return contents;
}

absl::Status ReplaceFile(const fs::path& path, std::string_view contents) {
  const fs::path draft = path.string() + ".new";
  absl::StatusOr<File> file = File::Open(draft, O_WRONLY | O_CREAT | O_TRUNC);
  FORGE_RETURN_IF_ERROR(file.status());
  FORGE_RETURN_IF_ERROR(file->Overwrite(contents));
  FORGE_RETURN_IF_ERROR(file->Sync());
  if (::rename(draft.c_str(), path.c_str()) != 0) return FileError(errno, "replace", path);
  return SyncPath(path.parent_path());
}

absl::Status SyncPath(const fs::path& path) {
  absl::StatusOr<File> file = File::Open(path, O_RDONLY);
  return file.ok() ? file->Sync() : file.status();
}

absl::Status CreatePrivateFolder(const fs::path& path) {
  fs::path reached = ".";
  for (const fs::path& part : path) {
    const fs::path next = reached / part;
    if (::mkdir(next.c_str(), S_IRWXU) == 0) {
      FORGE_RETURN_IF_ERROR(SyncPath(reached));
    } else if (errno != EEXIST) {
      return FileError(errno, "create the folder", path);
    }
    reached = next;
  }
  return fs::is_directory(path) ? absl::OkStatus() : FileError(ENOTDIR, "use the folder", path);
}

absl::Status CopyFolder(const fs::path& from, const fs::path& to) {
  FORGE_RETURN_IF_ERROR(CreatePrivateFolder(to));
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(from, error)) {
    if (!entry.is_regular_file()) continue;
    const fs::path copy = to / entry.path().filename();
    if (!fs::copy_file(entry.path(), copy, error)) return FileError(error.value(), "copy", entry.path());
    fs::permissions(copy, fs::perms::owner_read | fs::perms::owner_write);
    FORGE_RETURN_IF_ERROR(SyncPath(copy));
  }
  return error ? FileError(error.value(), "list", from) : SyncPath(to);
}

}  // namespace forge
