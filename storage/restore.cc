#include <fmt/format.h>

#include <cerrno>

#include "storage/check.h"
#include "storage/folder.h"
#include "storage/maintenance.h"
#include "storage/status.h"

namespace forge::storage {

absl::Status Restore(const std::string& backup, const std::string& directory) {
  STORAGE_RETURN_IF_ERROR(CheckFormat(backup));
  if (const absl::Status sound = CheckDatabase(rocksdb::Env::Default(), DatabasePath(backup)).status(); !sound.ok()) {
    return {sound.code(), fmt::format("the backup {} is damaged: {}", backup, std::string(sound.message()))};
  }

  const absl::StatusOr<File> lock = LockFolder(directory);
  STORAGE_RETURN_IF_ERROR(lock.status());
  const std::filesystem::path database = DatabasePath(directory);
  if (std::filesystem::exists(database)) {
    return absl::FailedPreconditionError(
        fmt::format("{} already holds data; move it aside, or restore into another folder", directory));
  }
  // Under another name until it is whole, so that no daemon ever starts on half a copy.
  const std::filesystem::path draft = database.string() + ".new";
  std::filesystem::remove_all(draft);
  STORAGE_RETURN_IF_ERROR(CopyFolder(DatabasePath(backup), draft));
  if (::rename(draft.c_str(), database.c_str()) != 0) return FileError(errno, "create", database);
  return WriteFormat(directory);
}

}  // namespace forge::storage
