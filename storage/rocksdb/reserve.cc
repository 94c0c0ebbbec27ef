#include "storage/rocksdb/reserve.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdint>

#include "server/base/file.h"

namespace forge::storage {
namespace {

namespace fs = std::filesystem;

// Opening the database turns its write-ahead log into a table, and that log holds up to two write buffers.
constexpr uintmax_t kReserveBytes = 32 << 20;

fs::path ReservePath(const fs::path& folder) { return folder / "RESERVE"; }

uintmax_t FreeBytes(const fs::path& folder) {
  std::error_code unknown;
  const fs::space_info space = fs::space(folder, unknown);
  return unknown ? 0 : space.available;
}

}  // namespace

void FillReserve(const fs::path& folder) {
  absl::StatusOr<File> reserve = File::Open(ReservePath(folder), O_WRONLY | O_CREAT);
  std::error_code missing;
  const uintmax_t held = fs::file_size(ReservePath(folder), missing);
  if (!reserve.ok() || missing) return;
  const uintmax_t wanted = std::min(kReserveBytes, (held + FreeBytes(folder)) / 2);
  if (wanted > held) reserve->Allocate(wanted).IgnoreError();
}

void ReleaseReserve(const fs::path& folder) {
  std::error_code missing;
  fs::resize_file(ReservePath(folder), 0, missing);
}

bool IsShortOfRoom(const fs::path& folder) { return FreeBytes(folder) < 4 * kReserveBytes; }

}  // namespace forge::storage
