#include "storage/rocksdb/disk.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <rocksdb/convenience.h>
#include <rocksdb/env.h>
#include <rocksdb/utilities/checkpoint.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "absl/cleanup/cleanup.h"
#include "server/base/status.h"
#include "storage/rocksdb/check.h"
#include "storage/rocksdb/database.h"
#include "storage/rocksdb/file_system.h"
#include "storage/rocksdb/folder.h"
#include "storage/rocksdb/keys.h"
#include "storage/rocksdb/mark.h"
#include "storage/rocksdb/reserve.h"

namespace forge::storage {
namespace {

namespace fs = std::filesystem;

constexpr size_t kReadSize = 1 << 20;
constexpr size_t kProbeSize = 256 << 10;

absl::Status Closed() { return absl::UnavailableError("the database cannot be opened; see the daemon's log"); }

bool IsNameless(const Survivors::value_type& session) { return session.second.name.empty(); }

// Deletes what interrupted creations left, and returns the sessions that remain.
absl::StatusOr<Survivors> SweepNameless(rocksdb::DB& db) {
  absl::StatusOr<Survivors> sessions = ListSessions(db);
  FORGE_RETURN_IF_ERROR(sessions.status());
  rocksdb::WriteBatch batch;
  for (const auto& [uid, session] : *sessions) {
    if (session.name.empty()) FORGE_RETURN_IF_ERROR(DeleteRecords(batch, uid));
  }
  if (batch.Count() > 0) FORGE_RETURN_IF_ERROR(WriteSynced(db, batch));
  std::erase_if(*sessions, IsNameless);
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

absl::StatusOr<Disk::Opened> Disk::Reopen(const Notify& notify) {
  const SharedMutex::WriteLock lock(reopening_);
  db_.reset();
  const absl::StatusOr<Soundness> soundness = CheckDatabase(env_.get(), path_);
  const absl::StatusOr<Survivors> written = soundness.ok() ? OpenForWriting(*soundness, notify) : soundness.status();
  writable_ = written.ok();
  if (writable_) return Opened{*written};

  db_.reset();
  db_ = OpenDatabase(DatabaseOptions(env_.get()), path_, Access::kReadOnly).value_or(nullptr);
  if (!soundness.ok() || db_ == nullptr || absl::IsDataLoss(written.status())) return WithAdvice(written.status());
  // The last write of a daemon that was killed may not have reached the disk yet.
  for (const fs::path& file : ListWalFiles(path_)) FORGE_RETURN_IF_ERROR(SyncPath(file));
  FORGE_ASSIGN_OR_RETURN(Survivors sessions, ListSessions(*db_));
  std::erase_if(sessions, IsNameless);
  return Opened{std::move(sessions), written.status()};
}

absl::StatusOr<Survivors> Disk::OpenForWriting(const Soundness& soundness, const Notify& notify) {
  if (!soundness.torn_tail.empty()) {
    notify(soundness.torn_tail);
    // Opening removes the evidence, after which a mark above the tear would look like damage.
    const absl::StatusOr<Mark> mark = ReadMark(path_);
    FORGE_RETURN_IF_ERROR(mark.status());
    if (mark->sequence > soundness.sequence) FORGE_RETURN_IF_ERROR(WriteMark(path_, Mark::At(soundness.sequence)));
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

absl::StatusOr<Survivors> Disk::DropFromFullDisk(std::string_view uid, const Notify& notify) {
  ReleaseReserve(folder_);
  FORGE_ASSIGN_OR_RETURN(Opened opened, Reopen(notify));
  FORGE_RETURN_IF_ERROR(opened.fault);
  rocksdb::WriteBatch batch;
  FORGE_RETURN_IF_ERROR(DeleteSession(batch, uid));
  FORGE_RETURN_IF_ERROR(Write(batch));
  Reclaim(uid);
  opened.sessions.erase(std::string(uid));
  return std::move(opened.sessions);
}

// Whole files go first, since that takes no room. A compaction that fails for lack of it fails the next write too.
void Disk::Reclaim(std::string_view uid) {
  const SharedMutex::ReadLock lock(reopening_);
  if (!writable_ || !IsShortOfRoom(folder_)) return;
  const std::string first = RecordKey(uid, 0);
  const std::string last = RecordKey(uid, kEndRevision);
  const rocksdb::Slice begin(first);
  const rocksdb::Slice end(last);
  rocksdb::DeleteFilesInRange(db_.get(), db_->DefaultColumnFamily(), &begin, &end).PermitUncheckedError();
  db_->CompactRange({}, &begin, &end).PermitUncheckedError();
}

bool Disk::Probe() {
  FillReserve(folder_);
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

// The copy gets its name last, so an interrupted one is in nobody's way, and the next removes it.
absl::Status Disk::Backup(const fs::path& target) const {
  const fs::path parent = fs::absolute(target).parent_path();
  FORGE_ASSIGN_OR_RETURN(File turn, File::Open(parent, O_RDONLY | O_DIRECTORY));
  FORGE_RETURN_IF_ERROR(turn.AwaitLock());
  std::error_code ignored;
  if (fs::exists(target, ignored)) return FileError(EEXIST, "create the backup folder", target);

  const fs::path draft = parent / ".unfinished-backup";
  const auto remove_draft = [&] { fs::remove_all(draft, ignored); };
  remove_draft();
  const absl::Cleanup tidy = remove_draft;
  FORGE_RETURN_IF_ERROR(CreatePrivateFolder(draft));
  FORGE_RETURN_IF_ERROR(CopyTo(draft));
  if (std::rename(draft.c_str(), target.c_str()) != 0) return FileError(errno, "create the backup folder", target);
  return SyncPath(parent);
}

absl::Status Disk::CopyTo(const fs::path& target) const {
  const SharedMutex::ReadLock lock(reopening_);
  if (db_ == nullptr) return Closed();
  const Mark mark = Mark::At(db_->GetLatestSequenceNumber());
  rocksdb::Checkpoint* created = nullptr;
  FORGE_RETURN_IF_ERROR(ToStatus(rocksdb::Checkpoint::Create(db_.get(), &created)));
  const std::unique_ptr<rocksdb::Checkpoint> checkpoint(created);
  FORGE_RETURN_IF_ERROR(ToStatus(checkpoint->CreateCheckpoint(DatabasePath(target))));
  // The checkpoint has put all up to the mark into tables. Its copy of a padded file that was growing may have holes.
  if (writable_)
    std::ranges::for_each(ListWalFiles(DatabasePath(target)), [](const fs::path& file) { fs::remove(file); });
  FORGE_RETURN_IF_ERROR(WriteMark(DatabasePath(target), mark));
  return WriteFormat(target);
}

absl::Status Disk::WithAdvice(const absl::Status& status) const {
  if (!absl::IsDataLoss(status)) return status;
  return absl::DataLossError(
      fmt::format("the data folder is damaged: {}. Restore a backup, or keep what is sound with: "
                  "forge-server repair --data-dir {}",
                  std::string(status.message()), folder_.string()));
}

}  // namespace forge::storage
