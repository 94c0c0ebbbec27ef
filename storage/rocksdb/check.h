#pragma once

#include <rocksdb/env.h>

#include <cstdint>
#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace forge::storage {

// A database that is fit to open.
struct Soundness {
  uint64_t sequence = 0;  // How far it goes.
  std::string torn_tail;  // If opening will drop a torn last write, a sentence that says so.
};

// Reads a whole database and changes nothing. DATA_LOSS, naming the file, for any damage but a torn
// last write.
absl::StatusOr<Soundness> CheckDatabase(rocksdb::Env* env, const std::filesystem::path& path);

}  // namespace forge::storage
