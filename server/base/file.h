#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace forge {

// An open file descriptor. Files that it creates are private to the user.
class File {
 public:
  // `flags` are those of open(2).
  static absl::StatusOr<File> Open(const std::filesystem::path& path, int flags);

  // Opens a lock file and holds it until the result is destroyed or the process ends. If another
  // holds it: FAILED_PRECONDITION, saying that `what` is in use and by which process.
  static absl::StatusOr<File> Lock(const std::filesystem::path& path, std::string_view what);

  File(File&& other) noexcept : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&&) = delete;
  ~File();

  // Writes `bytes` over the start of the file.
  absl::Status Overwrite(std::string_view bytes);
  absl::Status Sync();
  // Takes room on the disk for the first so many bytes.
  absl::Status Allocate(size_t bytes);
  // Waits for the lock of this file or folder, and holds it until the object is destroyed.
  absl::Status AwaitLock();

 private:
  File(std::filesystem::path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}

  std::filesystem::path path_;
  int descriptor_;
};

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path);

// Gives a file new contents, durably and all at once.
absl::Status ReplaceFile(const std::filesystem::path& path, std::string_view contents);

// Makes a file, or a folder's list of names, durable.
absl::Status SyncPath(const std::filesystem::path& path);

// Creates a folder that only the user can enter, with any missing parents. One that exists is left as it is.
absl::Status CreatePrivateFolder(const std::filesystem::path& path);

// Copies a folder's files, durably, into a new private folder.
absl::Status CopyFolder(const std::filesystem::path& from, const std::filesystem::path& to);

// "cannot <action> <path>: <reason>", with the code that fits the errno value.
absl::Status FileError(int error, std::string_view action, const std::filesystem::path& path);

}  // namespace forge
