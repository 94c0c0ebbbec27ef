#include "server/engine/records.h"

#include <fmt/format.h>

#include <vector>

#include "google/protobuf/arena.h"
#include "server/api/errors.h"

namespace forge::session {
namespace {

// Most records are parsed within this, and so without the allocator.
constexpr size_t kArenaBytes = 16 << 10;

}  // namespace

absl::Status ReadRecords(const storage::Log& log, std::string_view uid, uint64_t first, uint64_t last,
                         absl::FunctionRef<absl::Status(uint64_t revision, log::Record& record)> visit,
                         std::string_view mention) {
  std::vector<char> block(kArenaBytes);
  google::protobuf::Arena arena(block.data(), block.size());
  return FromStorageRead(log.Read(uid, first, last, [&](uint64_t revision, std::string_view bytes) {
    if (bytes.find(mention) == std::string_view::npos) return absl::OkStatus();
    arena.Reset();
    auto* record = log::Record::default_instance().New(&arena);
    if (record->ParseFromArray(bytes.data(), bytes.size())) return visit(revision, *record);
    return Error(v1::ERROR_REASON_DAMAGED_DATA,
                 fmt::format("revision {} of the session is unreadable; fork it at the revision before", revision));
  }));
}

}  // namespace forge::session
