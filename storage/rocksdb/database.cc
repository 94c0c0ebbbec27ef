#include "storage/rocksdb/database.h"

#include <rocksdb/env.h>
#include <rocksdb/listener.h>
#include <rocksdb/table.h>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "server/base/status.h"
#include "storage/rocksdb/keys.h"

namespace forge::storage {
namespace {

// The log recovers by reopening. RocksDB resuming on its own would race with that.
class NoAutomaticRecovery : public rocksdb::EventListener {
 public:
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason, rocksdb::Status, bool* recover) override {
    *recover = false;
  }
};

// RocksDB's diary would grow in the data folder; every failure reaches us as a status anyway.
class SilentLogger : public rocksdb::Logger {
 public:
  using Logger::Logv;
  void Logv(const char*, va_list) override {}
};

}  // namespace

absl::Status ToStatus(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  // RocksDB calls this corruption. A repair would take it at its word, and drop all that the table holds.
  if (absl::StrContains(status.ToString(), "unsupported format_version")) {
    return absl::FailedPreconditionError(
        "a table is in a format that this build's RocksDB cannot read (" + status.ToString() +
        "). Open the folder with the build that wrote it, and export its sessions; if there is no such build, the "
        "table is damaged: move it out of the folder, and run forge-server repair");
  }
  const bool lost = status.IsCorruption() || status.IsPathNotFound() || status.IsNotFound();
  // RocksDB names a missing table by the last name that it tried, which is LevelDB's.
  return {lost ? absl::StatusCode::kDataLoss : absl::StatusCode::kUnavailable,
          absl::StrReplaceAll(status.ToString(), {{".ldb:", ".sst:"}})};
}

rocksdb::Options DatabaseOptions(rocksdb::Env* env) {
  rocksdb::Options options;
  options.env = env;
  options.info_log = std::make_shared<SilentLogger>();
  options.listeners.push_back(std::make_shared<NoAutomaticRecovery>());
  options.max_bgerror_resume_count = 0;
  options.db_host_id.clear();
  options.allow_fallocate = false;  // On a full disk it would take the room that the reserve has just given up.
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  // Replay stops at the first bad byte, and CheckDatabase judges what that left out.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;

  // Sessions live in memory and records are read once, in order: small buffers and no cache.
  options.write_buffer_size = 16 << 20;
  options.max_open_files = 256;
  options.max_file_opening_threads = 1;
  options.compression = rocksdb::kLZ4Compression;
  options.allow_concurrent_memtable_write = false;  // There is one writer at a time.
  rocksdb::BlockBasedTableOptions table;
  table.no_block_cache = true;
  table.block_size = 16 << 10;
  // Part of the data format: RocksDB's defaults move, and a folder must open wherever Forge builds.
  table.format_version = 5;
  table.checksum = rocksdb::kXXH3;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

absl::StatusOr<std::unique_ptr<rocksdb::DB>> OpenDatabase(const rocksdb::Options& options,
                                                          const std::filesystem::path& path, Access access) {
#if ROCKSDB_MAJOR >= 10
  std::unique_ptr<rocksdb::DB> db;
#else
  rocksdb::DB* db = nullptr;
#endif
  FORGE_RETURN_IF_ERROR(ToStatus(access == Access::kReadOnly ? rocksdb::DB::OpenForReadOnly(options, path, &db)
                                                             : rocksdb::DB::Open(options, path, &db)));
  return std::unique_ptr<rocksdb::DB>(std::move(db));  // NOLINT(performance-move-const-arg): see above.
}

std::unique_ptr<rocksdb::Iterator> NewScan(rocksdb::DB& db) {
  return std::unique_ptr<rocksdb::Iterator>(db.NewIterator(rocksdb::ReadOptions()));
}

absl::Status WriteSynced(rocksdb::DB& db, rocksdb::WriteBatch& batch) {
  rocksdb::WriteOptions options;
  options.sync = true;
  return ToStatus(db.Write(options, &batch));
}

absl::Status DeleteRecords(rocksdb::WriteBatch& batch, std::string_view uid) {
  return ToStatus(batch.DeleteRange(RecordKey(uid, 0), RecordKey(uid, kEndRevision)));
}

absl::Status DeleteSession(rocksdb::WriteBatch& batch, std::string_view uid) {
  FORGE_RETURN_IF_ERROR(ToStatus(batch.Delete(SessionKey(uid))));
  return DeleteRecords(batch, uid);
}

absl::StatusOr<Survivors> ListSessions(rocksdb::DB& db) {
  Survivors sessions;
  const std::unique_ptr<rocksdb::Iterator> scan = NewScan(db);
  // Backwards: first the names, then one hop for each session, which lands on its last record.
  for (scan->SeekToLast(); scan->Valid();) {
    const std::string_view key = scan->key().ToStringView();
    if (const std::optional<std::string_view> uid = ParseSessionKey(key)) {
      sessions[std::string(*uid)].name = scan->value().ToString();
      scan->Prev();
    } else if (const std::optional<RecordId> record = ParseRecordKey(key)) {
      sessions[std::string(record->uid)].last_revision = record->revision;
      scan->SeekForPrev(RecordKey(record->uid, 0));
    } else {
      return absl::DataLossError("the database holds a key that Forge did not write: " + scan->key().ToString(true));
    }
  }
  FORGE_RETURN_IF_ERROR(ToStatus(scan->status()));
  return sessions;
}

}  // namespace forge::storage
