#pragma once

#include <filesystem>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/base/file.h"

namespace forge::storage {

// The newest format that this build reads, and the one it writes.
inline constexpr int kFormatVersion = 2;

// A data folder holds FORMAT, LOCK and the database's own folder.
inline std::filesystem::path DatabasePath(const std::filesystem::path& folder) { return folder / "db"; }

// A new database is made under this name, so that no daemon ever starts on half of one. InstallDraft gives it its
// proper name, and completes the folder.
inline std::filesystem::path DraftPath(const std::filesystem::path& folder) { return folder / "db.forge-draft"; }
absl::Status InstallDraft(const std::filesystem::path& folder);

// Creates a data folder if it is missing, and locks it.
absl::StatusOr<File> LockFolder(const std::filesystem::path& folder);

// FORMAT is written last, so a folder that has it is complete.
bool HasFormat(const std::filesystem::path& folder);
absl::Status WriteFormat(const std::filesystem::path& folder);

// FAILED_PRECONDITION unless the folder is complete and of a format that this build reads.
absl::Status CheckFormat(const std::filesystem::path& folder);

// Format 2 only added kinds of record, so the migration is to say so. Do it before the first write, which an older
// daemon could not read.
absl::Status UpgradeFormat(const std::filesystem::path& folder);

}  // namespace forge::storage
