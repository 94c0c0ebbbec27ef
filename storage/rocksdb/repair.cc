// A repair copies what is sound into a new database and then exchanges the two folders, so the
// damaged files are never changed and a repair that is interrupted can simply be run again.

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "server/base/status.h"
#include "server/platform/system.h"
#include "storage/maintenance.h"
#include "storage/rocksdb/check.h"
#include "storage/rocksdb/database.h"
#include "storage/rocksdb/file_system.h"
#include "storage/rocksdb/folder.h"
#include "storage/rocksdb/keys.h"
#include "storage/rocksdb/mark.h"

namespace forge::storage {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBatchSize = 1 << 20;

// Opens a damaged database for reading. If its list of files is beyond use, RocksDB rebuilds that
// in `scratch`, from a copy.
absl::StatusOr<std::unique_ptr<rocksdb::DB>> OpenDamaged(rocksdb::Env* env, const fs::path& path,
                                                         const fs::path& scratch) {
  rocksdb::Options options = DatabaseOptions(env);
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kSkipAnyCorruptedRecords;
  if (auto db = OpenDatabase(options, path, Access::kReadOnly); db.ok()) {
    std::vector<rocksdb::LiveFileMetaData> tables;
    (*db)->GetLiveFilesMetaData(&tables);
    const auto is_table = [](const fs::directory_entry& file) { return file.path().extension() == ".sst"; };
    if (std::ssize(tables) == std::count_if(fs::directory_iterator(path), {}, is_table)) return db;
  }
  FORGE_RETURN_IF_ERROR(CopyFolder(path, scratch));
  FORGE_RETURN_IF_ERROR(ToStatus(rocksdb::RepairDB(scratch, options)));
  return OpenDatabase(options, scratch, Access::kReadOnly);
}

// Every session of which a name or a record can be reached. A bad block ends a scan, so they are
// approached from both ends.
Survivors FindSessions(rocksdb::DB& db, const Traces& traces) {
  Survivors sessions;
  for (const bool forwards : {true, false}) {
    const std::unique_ptr<rocksdb::Iterator> scan = NewScan(db);
    for (forwards ? scan->SeekToFirst() : scan->SeekToLast(); scan->Valid();) {
      const std::string_view key = scan->key().ToStringView();
      if (const std::optional<RecordId> record = ParseRecordKey(key)) {
        uint64_t& highest = sessions[std::string(record->uid)].highest_seen;
        highest = std::max(highest, record->revision);
        forwards ? scan->Seek(RecordKey(record->uid, kEndRevision)) : scan->SeekForPrev(RecordKey(record->uid, 0));
        continue;
      }
      if (const auto uid = ParseSessionKey(key)) sessions[std::string(*uid)].name = scan->value().ToString();
      forwards ? scan->Next() : scan->Prev();
    }
  }

  // A name may be lost, or, where a deletion was, belong to two sessions.
  std::set<std::string> names;
  for (auto& [uid, session] : sessions) {
    if (const auto trace = traces.find(uid); session.name.empty() && trace != traces.end()) {
      session.name = trace->second.name;
    }
    if (session.name.empty() || !names.insert(session.name).second) {
      session.name = "recovered-" + absl::BytesToHexString(uid).substr(0, 32);
    }
  }
  return sessions;
}

// Copies a session's records up to the first gap, and notes where that is.
absl::Status CopySession(rocksdb::DB& from, rocksdb::DB& to, const std::string& uid, Survivor& session) {
  rocksdb::WriteBatch batch;
  const std::unique_ptr<rocksdb::Iterator> scan = NewScan(from);
  for (scan->Seek(RecordKey(uid, 1)); scan->Valid() && scan->key() == RecordKey(uid, session.last_revision + 1);
       scan->Next()) {
    ++session.last_revision;
    FORGE_RETURN_IF_ERROR(ToStatus(batch.Put(scan->key(), scan->value())));
    if (batch.GetDataSize() < kBatchSize) continue;
    FORGE_RETURN_IF_ERROR(ToStatus(to.Write({}, &batch)));
    batch.Clear();
  }
  if (session.last_revision == 0) return absl::OkStatus();
  FORGE_RETURN_IF_ERROR(ToStatus(batch.Put(SessionKey(uid), session.name)));
  return ToStatus(to.Write({}, &batch));
}

// Builds a database at `target` from what is sound in the one at `path`.
absl::Status Salvage(rocksdb::Env* env, const fs::path& path, const fs::path& target, RepairReport& report) {
  Traces traces;
  for (const fs::path& file : ListWalFiles(path)) FindTraces(ReadFile(file).value_or(""), traces);

  const fs::path scratch = path.string() + ".scratch";
  fs::remove_all(scratch);
  const absl::Cleanup remove_scratch = [&] { fs::remove_all(scratch); };
  const auto damaged = OpenDamaged(env, path, scratch);
  FORGE_RETURN_IF_ERROR(damaged.status());

  FORGE_RETURN_IF_ERROR(CreatePrivateFolder(target));
  rocksdb::Options options = DatabaseOptions(env);
  options.create_if_missing = true;
  const auto rebuilt = OpenDatabase(options, target, Access::kReadWrite);
  FORGE_RETURN_IF_ERROR(rebuilt.status());

  Survivors sessions = FindSessions(**damaged, traces);
  for (auto& [uid, session] : sessions) {
    FORGE_RETURN_IF_ERROR(CopySession(**damaged, **rebuilt, uid, session));
    report.sessions_kept += session.last_revision > 0 ? 1 : 0;
    report.records_kept += session.last_revision;
  }
  report.dropped = DescribeLosses(sessions, traces);
  std::error_code none;
  for (const fs::directory_entry& file : fs::directory_iterator(scratch / "lost", none)) {  // RocksDB's name for it.
    if (file.path().extension() == ".sst") {
      report.dropped.push_back(fmt::format("all that the unreadable table {} held", file.path().filename().string()));
    }
  }
  const absl::StatusOr<Mark> mark = ReadMark(path);
  if (const uint64_t reached = (*damaged)->GetLatestSequenceNumber();
      report.dropped.empty() && mark.ok() && mark->sequence > reached) {
    report.dropped.push_back(
        fmt::format("the last {} entries written, of which no trace is left", mark->sequence - reached));
  }

  FORGE_RETURN_IF_ERROR(ToStatus((*rebuilt)->Flush({})));
  return WriteMark(target, Mark::At((*rebuilt)->GetLatestSequenceNumber()));
}

// CheckDatabase, and then that no session has a gap, which otherwise shows only when it is read.
absl::Status CheckThoroughly(rocksdb::Env* env, const fs::path& path) {
  FORGE_RETURN_IF_ERROR(CheckDatabase(env, path).status());
  const auto db = OpenDatabase(DatabaseOptions(env), path, Access::kReadOnly);
  FORGE_RETURN_IF_ERROR(db.status());
  const std::unique_ptr<rocksdb::Iterator> scan = NewScan(**db);
  std::string expected;
  for (scan->Seek(kRecordPrefix); scan->Valid(); scan->Next()) {
    const std::optional<RecordId> record = ParseRecordKey(scan->key().ToStringView());
    if (!record) break;
    if (record->revision != 1 && scan->key() != expected) return absl::DataLossError("a session has lost records");
    expected = RecordKey(record->uid, record->revision + 1);
  }
  return ToStatus(scan->status());
}

fs::path UnusedName(const fs::path& directory) {
  for (int number = 1;; ++number) {
    fs::path name = directory / fmt::format("damaged-{}", number);
    if (!fs::exists(name)) return name;
  }
}

}  // namespace

absl::StatusOr<RepairReport> Repair(const std::string& directory) {
  FORGE_RETURN_IF_ERROR(CheckFormat(directory));
  const absl::StatusOr<File> lock = LockFolder(directory);
  FORGE_RETURN_IF_ERROR(lock.status());
  const fs::path path = DatabasePath(directory);
  const std::unique_ptr<rocksdb::Env> env = NewEnvironment();
  absl::Status sound = CheckThoroughly(env.get(), path);
  if (sound.ok()) return RepairReport();
  if (!absl::IsDataLoss(sound)) return sound;

  RepairReport report{.damage = std::string(sound.message()), .damaged_copy = UnusedName(directory)};
  absl::Cleanup remove_draft = [&] { fs::remove_all(report.damaged_copy); };
  FORGE_RETURN_IF_ERROR(Salvage(env.get(), path, report.damaged_copy, report));
  if (const int error = platform::ExchangeAtomically(report.damaged_copy, path); error != 0) {
    return FileError(error, "replace", path);
  }
  std::move(remove_draft).Cancel();
  FORGE_RETURN_IF_ERROR(SyncPath(directory));
  return report;
}

}  // namespace forge::storage
