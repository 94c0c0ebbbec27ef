#include "storage/rocksdb/folder.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "server/base/status.h"

namespace forge::storage {
namespace {

namespace fs = std::filesystem;

constexpr char kFormatFile[] = "FORMAT";
constexpr char kFormatPrefix[] = "forge data format ";

std::string FormatText() { return fmt::format("{}{}\n", kFormatPrefix, kFormatVersion); }

}  // namespace

absl::Status InstallDraft(const fs::path& folder) {
  const fs::path database = DatabasePath(folder);
  if (::rename(DraftPath(folder).c_str(), database.c_str()) != 0) return FileError(errno, "create", database);
  FORGE_RETURN_IF_ERROR(SyncPath(folder));
  return WriteFormat(folder);
}

absl::StatusOr<File> LockFolder(const fs::path& folder) {
  FORGE_RETURN_IF_ERROR(CreatePrivateFolder(folder));
  // A folder that holds other things is not ours to close; the database inside it is private anyway.
  std::error_code not_the_owner;
  if (fs::is_empty(folder, not_the_owner)) fs::permissions(folder, fs::perms::owner_all, not_the_owner);
  return File::Lock(folder / "LOCK", fmt::format("the data folder {}", folder.string()));
}

bool HasFormat(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / kFormatFile, unreadable);
}

absl::Status WriteFormat(const fs::path& folder) { return ReplaceFile(folder / kFormatFile, FormatText()); }

absl::Status CheckFormat(const fs::path& folder) {
  const fs::path path = folder / kFormatFile;
  if (!HasFormat(folder)) {
    return absl::FailedPreconditionError(
        fmt::format("{} is not a Forge data folder or backup: it has no {} file", folder.string(), kFormatFile));
  }
  const absl::StatusOr<std::string> contents = ReadFile(path);
  FORGE_RETURN_IF_ERROR(contents.status());
  absl::string_view text = *contents;
  int version = 0;
  if (!absl::ConsumePrefix(&text, kFormatPrefix) || !absl::SimpleAtoi(text, &version) || version < 1) {
    return absl::FailedPreconditionError(
        fmt::format("{} names no format; if this version of Forge wrote the folder, the file should read \"{}{}\"",
                    path.string(), kFormatPrefix, kFormatVersion));
  }
  if (version > kFormatVersion) {
    return absl::FailedPreconditionError(
        fmt::format("{} is in data format {}, and this forge-server reads up to format {}; upgrade forge-server",
                    folder.string(), version, kFormatVersion));
  }
  return absl::OkStatus();
}

absl::Status UpgradeFormat(const fs::path& folder) {
  FORGE_ASSIGN_OR_RETURN(const std::string text, ReadFile(folder / kFormatFile));
  return text == FormatText() ? absl::OkStatus() : WriteFormat(folder);
}

}  // namespace forge::storage
