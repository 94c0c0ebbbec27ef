// None of RocksDB's recovery modes tells a torn tail from damage: the lenient ones drop whatever
// follows a bad byte, and the strict one refuses to start after a crash. So we replay leniently and
// read-only, watch how far that gets, and compare with the mark of what was acknowledged.

#include "storage/rocksdb/check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <rocksdb/wal_filter.h>

#include <map>

#include "server/base/file.h"
#include "server/base/status.h"
#include "storage/rocksdb/database.h"
#include "storage/rocksdb/mark.h"
#include "storage/rocksdb/wal.h"

namespace forge::storage {
namespace {

namespace fs = std::filesystem;

class SkipReplay : public rocksdb::WalFilter {
 public:
  const char* Name() const override { return "SkipReplay"; }
  WalProcessingOption LogRecord(const rocksdb::WriteBatch&, rocksdb::WriteBatch*, bool*) const override {
    return WalProcessingOption::kStopReplay;
  }
};

// Notes how far each file is replayed, and whether the sequence numbers ever jump.
class ReplayObserver : public rocksdb::WalFilter {
 public:
  explicit ReplayObserver(uint64_t flushed_sequence) : next_sequence_(flushed_sequence + 1) {}

  const char* Name() const override { return "ReplayObserver"; }

  WalProcessingOption LogRecordFound(unsigned long long, const std::string& file, const rocksdb::WriteBatch& batch,
                                     rocksdb::WriteBatch*, bool*) override {
    uint64_t sequence = 0;  // A batch opens with it, little-endian.
    for (int byte = 7; byte >= 0; --byte) sequence = sequence << 8 | static_cast<uint8_t>(batch.Data()[byte]);
    if (sequence > next_sequence_ && file_with_gap_.empty()) file_with_gap_ = file;
    next_sequence_ = std::max(next_sequence_, sequence + batch.Count());
    uint64_t& end = replayed_[fs::path(file).filename()];
    end = EndOfWrite(end, batch.GetDataSize());
    return WalProcessingOption::kContinueProcessing;
  }

  const std::string& file_with_gap() const { return file_with_gap_; }
  uint64_t ReplayedBytes(const fs::path& file) { return replayed_[file.filename()]; }

 private:
  uint64_t next_sequence_;
  std::string file_with_gap_;
  std::map<fs::path, uint64_t> replayed_;
};

absl::StatusOr<std::unique_ptr<rocksdb::DB>> Replay(rocksdb::Env* env, const fs::path& path,
                                                    rocksdb::WalFilter& filter) {
  rocksdb::Options options = DatabaseOptions(env);
  options.wal_filter = &filter;
  return OpenDatabase(options, path, Access::kReadOnly);
}

// Checks the table files, and returns the sequence number that they reach.
absl::StatusOr<uint64_t> CheckTables(rocksdb::Env* env, const fs::path& path) {
  SkipReplay skip;
  const auto db = Replay(env, path, skip);
  FORGE_RETURN_IF_ERROR(db.status());
  FORGE_RETURN_IF_ERROR(ToStatus((*db)->VerifyChecksum()));
  return (*db)->GetLatestSequenceNumber();
}

std::string DescribeTornTail(const fs::path& file, std::string_view tail, const Survivors& sessions,
                             bool acknowledged) {
  Traces traces;
  FindTraces(tail, traces);
  Survivors touched;
  for (const auto& [uid, session] : sessions) {
    if (traces.contains(uid) && !session.name.empty()) touched.emplace(uid, session);
  }
  const std::vector<std::string> losses = DescribeLosses(touched, traces);
  return fmt::format(
      "dropped a torn last write, {} bytes at the end of {}{}{}; {}", tail.size(), file.string(),
      losses.empty() ? "" : ", which held ", fmt::join(losses, " and "),
      acknowledged ? "it had been acknowledged, so the disk lost data after a sync" : "it had not been acknowledged");
}

}  // namespace

absl::StatusOr<Soundness> CheckDatabase(rocksdb::Env* env, const fs::path& path) {
  const absl::StatusOr<Mark> mark = ReadMark(path);
  FORGE_RETURN_IF_ERROR(mark.status());
  const absl::StatusOr<uint64_t> flushed = CheckTables(env, path);
  FORGE_RETURN_IF_ERROR(flushed.status());

  ReplayObserver observer(*flushed);
  const auto db = Replay(env, path, observer);
  FORGE_RETURN_IF_ERROR(db.status());
  if (!observer.file_with_gap().empty()) {
    return absl::DataLossError("records are missing before some of those in " + observer.file_with_gap());
  }
  const uint64_t sequence = (*db)->GetLatestSequenceNumber();
  const bool complete = sequence >= mark->sequence;

  const std::vector<fs::path> files = ListWalFiles(path);
  const fs::path newest = files.empty() ? path : files.back();
  const absl::StatusOr<std::string> wal = files.empty() ? std::string() : ReadFile(newest);
  FORGE_RETURN_IF_ERROR(wal.status());
  const uint64_t end = observer.ReplayedBytes(newest);
  if (wal->find_first_not_of('\0', end) == std::string::npos) {
    if (complete) return Soundness{.sequence = sequence};
    return absl::DataLossError(fmt::format("acknowledged records are missing from {}", newest.string()));
  }

  // Only one write is ever unsynced, so a crash can spoil no more than that. An acknowledged write
  // passes for torn only if it is the last, and is cut short rather than altered.
  const std::string_view written = std::string_view(*wal).substr(0, WrittenSize(*wal));
  const bool torn = complete
                        ? !HasLaterWrite(written, end)
                        : sequence == mark->previous_sequence && written.size() < EndOfWrite(end, mark->write_size);
  if (!torn) {
    return absl::DataLossError(
        fmt::format("{} cannot be read from byte {} on, where it holds acknowledged records", newest.string(), end));
  }
  const absl::StatusOr<Survivors> sessions = ListSessions(**db);
  FORGE_RETURN_IF_ERROR(sessions.status());
  return Soundness{sequence, DescribeTornTail(newest, written.substr(end), *sessions, !complete)};
}

}  // namespace forge::storage
