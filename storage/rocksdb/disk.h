#pragma once

#include <rocksdb/db.h>
#include <rocksdb/file_system.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/base/file.h"
#include "server/base/mutex.h"
#include "storage/rocksdb/check.h"
#include "storage/rocksdb/wal.h"

namespace forge::storage {

// A locked data folder and the database in it, which can be reopened under its readers. Write, Reopen and
// DropFromFullDisk are for one thread at a time; the other methods are thread-safe.
class Disk {
 public:
  using Notify = std::function<void(const std::string&)>;

  // Locks a data folder, and sets it up if it is new. Reopen must succeed before anything else is called.
  static absl::StatusOr<std::unique_ptr<Disk>> Acquire(const std::filesystem::path& folder,
                                                       const std::shared_ptr<rocksdb::FileSystem>& file_system);

  struct Opened {
    Survivors sessions;  // All of them durable.
    absl::Status fault;  // Unless OK, the database is sound but could be opened only for reading.
  };

  // Closes the database, checks it and opens it for writing. After a failure it is open for reading, if that is
  // possible.
  absl::StatusOr<Opened> Reopen(const Notify& notify);

  // Writes and syncs a batch, then moves the mark.
  absl::Status Write(rocksdb::WriteBatch& batch);

  // Gives up the reserve, reopens the database and removes a session. Returns those that remain.
  absl::StatusOr<Survivors> DropFromFullDisk(std::string_view uid, const Notify& notify);

  // Tries to give back the room that a removed session took, if the disk is short of it.
  void Reclaim(std::string_view uid);

  // Tries a small synced write beside the database.
  bool Probe();

  // The records from `first` on: at least one, and no further than `last` or about a megabyte.
  absl::StatusOr<std::vector<std::string>> ReadSome(std::string_view uid, uint64_t first, uint64_t last) const;

  // See Log::Backup.
  absl::Status Backup(const std::filesystem::path& target) const;

 private:
  Disk(std::filesystem::path folder, File lock, std::unique_ptr<rocksdb::Env> env);

  absl::Status Initialize();
  absl::StatusOr<Survivors> OpenForWriting(const Soundness& soundness, const Notify& notify)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(reopening_);
  absl::Status CopyTo(const std::filesystem::path& target) const;
  absl::Status WithAdvice(const absl::Status& status) const;

  const std::filesystem::path folder_;
  const std::filesystem::path path_;  // The database's.
  const File lock_;
  const std::unique_ptr<rocksdb::Env> env_;
  std::optional<File> mark_;

  mutable SharedMutex reopening_;  // Held exclusively to replace the database, and shared to use it.
  std::unique_ptr<rocksdb::DB> db_ ABSL_GUARDED_BY(reopening_);
  bool writable_ ABSL_GUARDED_BY(reopening_) = false;
};

}  // namespace forge::storage
