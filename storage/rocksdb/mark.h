#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace forge::storage {

// How far the database is known to be durable, kept outside the write-ahead log so that a log which
// ends early can be told from one which ends where it should. It is overwritten after each sync and
// before the acknowledgement, but is not itself synced: a power cut leaves it too low, never too high.
struct Mark {
  uint64_t sequence = 0;           // RocksDB's sequence number after the last acknowledged write.
  uint64_t previous_sequence = 0;  // And before it.
  uint64_t write_size = 0;         // That write's size in bytes.

  // A mark that allows for no torn write below `sequence`.
  static Mark At(uint64_t sequence) { return {sequence, sequence, 0}; }

  // One line of fixed length, with a check number.
  std::string Encode() const;
};

inline std::filesystem::path MarkPath(const std::filesystem::path& database) { return database / "DURABLE"; }

// DATA_LOSS if the mark is missing or damaged.
absl::StatusOr<Mark> ReadMark(const std::filesystem::path& database);

// Replaces the mark durably.
absl::Status WriteMark(const std::filesystem::path& database, const Mark& mark);

}  // namespace forge::storage
