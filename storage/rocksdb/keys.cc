#include "storage/rocksdb/keys.h"

namespace forge::storage {

std::string RecordKey(std::string_view uid, uint64_t revision) {
  std::string key;
  key.reserve(kRecordPrefix.size() + 1 + uid.size() + sizeof(revision));
  key += kRecordPrefix;
  key += static_cast<char>(uid.size());
  key += uid;
  for (int shift = 56; shift >= 0; shift -= 8) key += static_cast<char>(revision >> shift);
  return key;
}

std::string SessionKey(std::string_view uid) { return std::string(kSessionPrefix).append(uid); }

std::optional<RecordId> ParseRecordKey(std::string_view key) {
  if (!key.starts_with(kRecordPrefix) || key.size() == kRecordPrefix.size()) return std::nullopt;
  const size_t uid_size = static_cast<uint8_t>(key[kRecordPrefix.size()]);
  key.remove_prefix(kRecordPrefix.size() + 1);
  if (key.size() != uid_size + sizeof(uint64_t)) return std::nullopt;
  RecordId id{.uid = key.substr(0, uid_size)};
  for (const char byte : key.substr(uid_size)) id.revision = id.revision << 8 | static_cast<uint8_t>(byte);
  return id;
}

std::optional<std::string_view> ParseSessionKey(std::string_view key) {
  if (!key.starts_with(kSessionPrefix)) return std::nullopt;
  return key.substr(kSessionPrefix.size());
}

}  // namespace forge::storage
