#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The database holds two kinds of key:
//
//   "forge/r" length uid revision   a record; the length is one byte, the revision eight, big-endian
//   "forge/s" uid                   a session's name
//
// The common prefix lets keys be picked out of a damaged file, to say what was lost.
namespace forge::storage {

inline constexpr std::string_view kKeyPrefix = "forge/";
inline constexpr std::string_view kRecordPrefix = "forge/r";
inline constexpr std::string_view kSessionPrefix = "forge/s";

// Short enough that RocksDB writes any key's length as one byte.
inline constexpr size_t kMaxUidSize = 64;

// Above any revision: RecordKey(uid, kEndRevision) follows all of a session's records.
inline constexpr uint64_t kEndRevision = UINT64_MAX;

struct RecordId {
  std::string_view uid;
  uint64_t revision = 0;
};

std::string RecordKey(std::string_view uid, uint64_t revision);
std::string SessionKey(std::string_view uid);

// Both return views into `key`, and nothing for a key of another kind.
std::optional<RecordId> ParseRecordKey(std::string_view key);
std::optional<std::string_view> ParseSessionKey(std::string_view key);

}  // namespace forge::storage
