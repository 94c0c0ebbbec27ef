#pragma once

#include <rocksdb/db.h>
#include <rocksdb/write_batch.h>

#include <filesystem>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "storage/rocksdb/wal.h"

// How Forge sets up RocksDB, and the few queries that the log, the check and the repair share.
namespace forge::storage {

// DATA_LOSS for corruption, FAILED_PRECONDITION for a file from a newer RocksDB, and UNAVAILABLE for any other failure.
absl::Status ToStatus(const rocksdb::Status& status);

// `env` comes from NewEnvironment.
rocksdb::Options DatabaseOptions(rocksdb::Env* env);

enum class Access { kReadOnly, kReadWrite };

// Opening for writing discards whatever could not be replayed; opening read-only changes no file.
absl::StatusOr<std::unique_ptr<rocksdb::DB>> OpenDatabase(const rocksdb::Options& options,
                                                          const std::filesystem::path& path, Access access);

// An iterator for one pass over many keys.
std::unique_ptr<rocksdb::Iterator> NewScan(rocksdb::DB& db);

absl::Status WriteSynced(rocksdb::DB& db, rocksdb::WriteBatch& batch);

// Adds the removal of all of a session's records to a batch.
absl::Status DeleteRecords(rocksdb::WriteBatch& batch, std::string_view uid);
// And that of its name.
absl::Status DeleteSession(rocksdb::WriteBatch& batch, std::string_view uid);

// Every uid that has a name or a record, with its highest revision. Records without a name are what
// an interrupted Log::Create leaves behind.
absl::StatusOr<Survivors> ListSessions(rocksdb::DB& db);

}  // namespace forge::storage
