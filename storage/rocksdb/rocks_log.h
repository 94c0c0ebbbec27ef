#pragma once

#include <rocksdb/file_system.h>

#include <memory>

#include "storage/open.h"

namespace forge::storage {

// OpenLog, with the database's files going through `file_system`.
absl::StatusOr<std::unique_ptr<Log>> OpenRocksLog(const LogOptions& options,
                                                  const std::shared_ptr<rocksdb::FileSystem>& file_system);

}  // namespace forge::storage
