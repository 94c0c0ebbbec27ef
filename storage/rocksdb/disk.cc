#include "storage/rocksdb/disk.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <rocksdb/env.h>
#include <rocksdb/utilities/checkpoint.h>
#include <sys/stat.h>

#include <cerrno>

#include "server/base/status.h"
#include "storage/rocksdb/check.h"
#include "storage/rocksdb/database.h"
#include "storage/rocksdb/folder.h"
#include "storage/rocksdb/keys.h"
#include "storage/rocksdb/mark.h"

namespace forge::storage {
namespace {

namespace fs = std::filesystem;

constexpr size_t kReadSize = 1 << 20;
constexpr size_t kProbeSize = 256 << 10;

absl::Status Closed() { return absl::UnavailableError("the database cannot be opened; see the daemon's log"); }

// Deletes what interrupted creations left, and returns the sessions that remain.
absl::StatusOr<Survivors> SweepNameless(rocksdb::DB& db) {
  absl::StatusOr<Survivors> sessions = ListSessions(db);
  FORGE_RETURN_IF_ERROR(sessions.status());
  rocksdb::WriteBatch batch;
  for (const auto& [uid, session] : *sessions) {
    if (session.name.empty()) FORGE_RETURN_IF_ERROR(DeleteRecords(batch, uid));
  }
  if (batch.Count() > 0) FORGE_RETURN_IF_ERROR(WriteSynced(db, batch));
  std::erase_if(*sessions, [](const auto& entry) { return entry.second.name.empty(); });
  return sessions;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Disk>> Disk::Acquire(const fs::path& folder,
                                                    const std::shared_ptr<rocksdb::FileSystem>& file_system) {
  absl::StatusOr<File> lock = LockFolder(folder);
  FORGE_RETURN_IF_ERROR(lock.status());
  std::unique_ptr<Disk> disk(new Disk(folder, *std::move(lock), NewEnvironment(file_system)));
  FORGE_RETURN_IF_ERROR(HasFormat(folder) ? CheckFormat(folder) : disk->Initialize());
  return disk;
}

Disk::Disk(fs::path folder, File lock, std::unique_ptr<rocksdb::Env> env)
    : folder_(std::move(folder)), path_(DatabasePath(folder_)), lock_(std::move(lock)), env_(std::move(env)) {}

// The database gets its name only once it has its mark, so one without a mark is somebody else's.
absl::Status Disk::Initialize() {
  if (!fs::exists(path_)) {
    const fs::path draft = DraftPath(folder_);
    fs::remove_all(draft);
    FORGE_RETURN_IF_ERROR(CreatePrivateFolder(draft));
    rocksdb::Options options = DatabaseOptions(env_.get());
    options.create_if_missing = true;
    FORGE_RETURN_IF_ERROR(OpenDatabase(options, draft, Access::kReadWrite).status());
    FORGE_RETURN_IF_ERROR(WriteMark(draft, Mark::At(0)));
    return InstallDraft(folder_);
  }
  if (fs::exists(MarkPath(path_))) return WriteFormat(folder_);
  return absl::FailedPreconditionError(fmt::format("{} is not Forge's; choose another data folder", path_.string()));
}

absl::StatusOr<Survivors> Disk::Reopen(const Notify& notify) {
  const SharedMutex::WriteLock lock(reopening_);
  db_.reset();
  absl::StatusOr<Survivors> sessions = OpenForWriting(notify);
  if (sessions.ok()) return sessions;
  db_.reset();
  db_ = OpenDatabase(DatabaseOptions(env_.get()), path_, Access::kReadOnly).value_or(nullptr);
  return WithAdvice(sessions.status());
}

absl::StatusOr<Survivors> Disk::OpenForWriting(const Notify& notify) {
  const absl::StatusOr<Soundness> soundness = CheckDatabase(env_.get(), path_);
  FORGE_RETURN_IF_ERROR(soundness.status());
  if (!soundness->torn_tail.empty()) {
    notify(soundness->torn_tail);
    // Opening removes the evidence, after which a mark above the tear would look like damage.
    const absl::StatusOr<Mark> mark = ReadMark(path_);
    FORGE_RETURN_IF_ERROR(mark.status());
    if (mark->sequence > soundness->sequence) FORGE_RETURN_IF_ERROR(WriteMark(path_, Mark::At(soundness->sequence)));
  }

  FORGE_RETURN_IF_ERROR(UpgradeFormat(folder_));

  // This rewrites the replayed records into a synced table, so even those whose sync failed are now durable.
  auto db = OpenDatabase(DatabaseOptions(env_.get()), path_, Access::kReadWrite);
  FORGE_RETURN_IF_ERROR(db.status());
  db_ = *std::move(db);
  absl::StatusOr<Survivors> sessions = SweepNameless(*db_);
  FORGE_RETURN_IF_ERROR(sessions.status());

  FORGE_RETURN_IF_ERROR(WriteMark(path_, Mark::At(db_->GetLatestSequenceNumber())));
  absl::StatusOr<File> mark = File::Open(MarkPath(path_), O_WRONLY);
  FORGE_RETURN_IF_ERROR(mark.status());
  mark_.emplace(*std::move(mark));
  return sessions;
}

absl::Status Disk::Write(rocksdb::WriteBatch& batch) {
  const SharedMutex::ReadLock lock(reopening_);
  Mark mark{.previous_sequence = db_->GetLatestSequenceNumber(), .write_size = batch.GetDataSize()};
  FORGE_RETURN_IF_ERROR(WriteSynced(*db_, batch));
  mark.sequence = db_->GetLatestSequenceNumber();
  return mark_->Overwrite(mark.Encode());
}

bool Disk::Probe() {
  const std::string path = path_ / "PROBE";
  const bool works = rocksdb::WriteStringToFile(env_.get(), std::string(kProbeSize, '.'), path, true).ok();
  env_->DeleteFile(path).PermitUncheckedError();
  return works;
}

absl::StatusOr<std::vector<std::string>> Disk::ReadSome(std::string_view uid, uint64_t first, uint64_t last) const {
  const SharedMutex::ReadLock lock(reopening_);
  if (db_ == nullptr) return Closed();
  std::vector<std::string> records;
  size_t size = 0;
  const std::unique_ptr<rocksdb::Iterator> scan = NewScan(*db_);
  scan->Seek(RecordKey(uid, first));
  for (uint64_t revision = first;; ++revision, scan->Next()) {
    const std::optional<RecordId> id = scan->Valid() ? ParseRecordKey(scan->key().ToStringView()) : std::nullopt;
    if (!id || id->uid != uid || id->revision != revision) {
      return WithAdvice(scan->status().ok() ? absl::DataLossError(fmt::format("revision {} is missing", revision))
                                            : ToStatus(scan->status()));
    }
    size += sizeof(std::string) + records.emplace_back(scan->value().ToStringView()).size();
    if (revision == last || size >= kReadSize) return records;
  }
}

absl::Status Disk::Backup(const fs::path& target) const {
  if (::mkdir(target.c_str(), S_IRWXU) != 0) return FileError(errno, "create the backup folder", target);
  absl::Status copied = CopyTo(target);
  std::error_code ignored;
  if (!copied.ok()) fs::remove_all(target, ignored);
  return copied;
}

absl::Status Disk::CopyTo(const fs::path& target) const {
  const SharedMutex::ReadLock lock(reopening_);
  if (db_ == nullptr) return Closed();
  const Mark mark = Mark::At(db_->GetLatestSequenceNumber());
  rocksdb::Checkpoint* created = nullptr;
  FORGE_RETURN_IF_ERROR(ToStatus(rocksdb::Checkpoint::Create(db_.get(), &created)));
  const std::unique_ptr<rocksdb::Checkpoint> checkpoint(created);
  FORGE_RETURN_IF_ERROR(ToStatus(checkpoint->CreateCheckpoint(DatabasePath(target))));
  FORGE_RETURN_IF_ERROR(WriteMark(DatabasePath(target), mark));
  FORGE_RETURN_IF_ERROR(WriteFormat(target));
  return SyncPath(target / "..");
}

absl::Status Disk::WithAdvice(const absl::Status& status) const {
  if (!absl::IsDataLoss(status)) return status;
  return absl::DataLossError(
      fmt::format("the data folder is damaged: {}. Restore a backup, or keep what is sound with: "
                  "forge-server repair --data-dir {}",
                  std::string(status.message()), folder_.string()));
}

}  // namespace forge::storage
