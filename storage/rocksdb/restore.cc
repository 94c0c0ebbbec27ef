#include <fmt/format.h>

#include "server/base/status.h"
#include "storage/maintenance.h"
#include "storage/rocksdb/check.h"
#include "storage/rocksdb/file_system.h"
#include "storage/rocksdb/folder.h"

namespace forge::storage {

absl::Status Restore(const std::string& backup, const std::string& directory) {
  FORGE_RETURN_IF_ERROR(CheckFormat(backup));
  const absl::Status sound = CheckDatabase(NewEnvironment().get(), DatabasePath(backup)).status();
  if (absl::IsDataLoss(sound)) {
    return absl::DataLossError(fmt::format("the backup {} is damaged: {}", backup, std::string(sound.message())));
  }
  FORGE_RETURN_IF_ERROR(sound);

  const absl::StatusOr<File> lock = LockFolder(directory);
  FORGE_RETURN_IF_ERROR(lock.status());
  if (std::filesystem::exists(DatabasePath(directory))) {
    return absl::FailedPreconditionError(
        fmt::format("{} already holds data; move it aside, or restore into another folder", directory));
  }
  std::filesystem::remove_all(DraftPath(directory));
  FORGE_RETURN_IF_ERROR(CopyFolder(DatabasePath(backup), DraftPath(directory)));
  return InstallDraft(directory);
}

}  // namespace forge::storage
