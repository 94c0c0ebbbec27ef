#pragma once

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <memory>

namespace forge::storage {

// What RocksDB must be given in place of `file_system`, whatever it is opened for. There:
//  - a write-ahead file is filled with zeros ahead of its end, so that a sync has no new size to record;
//  - a frame of a type that Forge never writes is plain damage, where RocksDB might read it for ever;
//  - a checkpoint copies files. A hard link would share the original's damage, which is no use in a backup.
std::unique_ptr<rocksdb::Env> NewEnvironment(
    const std::shared_ptr<rocksdb::FileSystem>& file_system = rocksdb::FileSystem::Default());

}  // namespace forge::storage
