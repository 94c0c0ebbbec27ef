#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// What Forge knows of RocksDB's write-ahead log. RocksDB alone decides what is replayed; this serves
// to judge the bytes that it left over, and to say what they held.
namespace forge::storage {

// A database's write-ahead files, oldest first.
std::vector<std::filesystem::path> ListWalFiles(const std::filesystem::path& database);

// Where a write of `size` bytes ends once framed, if it starts at `offset` in its file.
uint64_t EndOfWrite(uint64_t offset, uint64_t size);

// How many writes begin in a file's contents from `offset` on, going by their frames alone.
int CountWrites(std::string_view wal, uint64_t offset);

// What can still be made out about a session in bytes that cannot be trusted.
struct Trace {
  std::string name;  // Empty unless its creation was seen.
  std::set<uint64_t> revisions;
  bool dropped = false;
};
using Traces = std::map<std::string, Trace>;  // By uid.

void FindTraces(std::string_view wal, Traces& traces);

// A session as it is after a loss.
struct Survivor {
  std::string name;
  uint64_t last_revision = 0;
  uint64_t highest_seen = 0;  // Above `last_revision` if a record was found beyond a gap.
};
using Survivors = std::map<std::string, Survivor>;  // By uid.

// A phrase for each session that is known to have lost something, such as
// `revisions 8 to 11 of session "nightly"`.
std::vector<std::string> DescribeLosses(const Survivors& survivors, const Traces& traces);

}  // namespace forge::storage
