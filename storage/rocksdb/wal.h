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

// Write-ahead files and the manifest are each a series of blocks of this size, which hold frames.
inline constexpr uint64_t kBlockSize = 32768;

inline bool IsWalFile(const std::filesystem::path& path) { return path.extension() == ".log"; }

// A database's write-ahead files, oldest first.
std::vector<std::filesystem::path> ListWalFiles(const std::filesystem::path& database);

// Where a write of `size` bytes ends once framed, if it starts at `offset` in its file.
uint64_t EndOfWrite(uint64_t offset, uint64_t size);

// Whether a write begins, with its checksum right, anywhere after the frame at `offset`.
bool HasLaterWrite(std::string_view wal, uint64_t offset);

// How much of a file has been written: all but the whole sectors of zeros at its end.
uint64_t WrittenSize(std::string_view wal);

// Makes each frame of a block that has a type that Forge never writes fail its checksum. RocksDB believes the types of
// a recycled log before it checks anything, and can then read the same bytes for ever.
void SpoilForeignFrames(std::string& block);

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
