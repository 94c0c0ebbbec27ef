#include "storage/rocksdb/wal.h"

#include <fmt/format.h>
#include <rocksdb/file_checksum.h>

#include <algorithm>
#include <bit>

#include "storage/rocksdb/keys.h"

namespace forge::storage {
namespace {

// A write is cut into frames that do not cross blocks, each headed by a checksum (4 bytes), a length (2) and a type
// (1). Numbers are little-endian.
constexpr uint64_t kHeaderSize = 7;
constexpr uint64_t kTypeOffset = 6;
constexpr uint8_t kWholeFrame = 1;
constexpr uint8_t kFirstFrame = 2;
constexpr uint8_t kLastFrame = 4;
constexpr char kNoSuchType = 0x70;

constexpr uint64_t kSectorSize = 512;

// Within a write, an entry is an operation byte, then its key and any value, each after its length.
constexpr char kDelete = 0;
constexpr char kPut = 1;

// The end of a block is padded when no header fits there.
uint64_t StartOfFrame(uint64_t offset) {
  const uint64_t room = kBlockSize - offset % kBlockSize;
  return room < kHeaderSize ? offset + room : offset;
}

uint32_t LittleEndian(std::string_view bytes) {
  uint32_t number = 0;
  for (size_t at = bytes.size(); at-- > 0;) number = number << 8 | static_cast<uint8_t>(bytes[at]);
  return number;
}

// In these, a whole header lies at `offset`.
uint8_t FrameType(std::string_view wal, uint64_t offset) { return wal[offset + kTypeOffset]; }
uint64_t FrameLength(std::string_view wal, uint64_t offset) { return LittleEndian(wal.substr(offset + 4, 2)); }

uint64_t NextFrame(std::string_view wal, uint64_t offset) {
  return StartOfFrame(
      std::min(offset + kHeaderSize + FrameLength(wal, offset), (offset / kBlockSize + 1) * kBlockSize));
}

// The checksum is a CRC-32C of the type and the payload, rotated and shifted.
bool IsIntact(std::string_view wal, uint64_t offset) {
  const std::string_view covered = wal.substr(offset + kTypeOffset, 1 + FrameLength(wal, offset));
  const auto generator = rocksdb::GetFileChecksumGenCrc32cFactory()->CreateFileChecksumGenerator({});
  generator->Update(covered.data(), covered.size());
  generator->Finalize();
  std::string crc = generator->GetChecksum();
  std::ranges::reverse(crc);
  return std::rotr(LittleEndian(crc), 15) + 0xA282EAD8U == LittleEndian(wal.substr(offset, 4));
}

// Takes a varint length and that many bytes, or as many as there are.
std::string_view TakeSized(std::string_view& bytes) {
  size_t size = 0;
  for (int shift = 0; shift < 32 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    size |= size_t{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(taken.size());
  return taken;
}

// Damage may hide one key or garble it into any number, so only an almost unbroken run is believed.
uint64_t EndOfRun(const std::set<uint64_t>& revisions, uint64_t last) {
  for (auto next = revisions.upper_bound(last); next != revisions.end() && *next <= last + 2; ++next) last = *next;
  return last;
}

std::string DescribeRange(uint64_t first, uint64_t last, const std::string& name) {
  if (first == last) return fmt::format("revision {} of session {:?}", first, name);
  return fmt::format("revisions {} to {} of session {:?}", first, last, name);
}

}  // namespace

std::vector<std::filesystem::path> ListWalFiles(const std::filesystem::path& database) {
  std::vector<std::filesystem::path> files;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(database, missing)) {
    if (IsWalFile(entry.path())) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end(), [](const auto& a, const auto& b) {
    return std::pair(a.native().size(), a) < std::pair(b.native().size(), b);
  });
  return files;
}

uint64_t EndOfWrite(uint64_t offset, uint64_t size) {
  do {
    offset = StartOfFrame(offset);
    const uint64_t payload = std::min(size, kBlockSize - offset % kBlockSize - kHeaderSize);
    offset += kHeaderSize + payload;
    size -= payload;
  } while (size > 0);
  return offset;
}

bool HasLaterWrite(std::string_view wal, uint64_t offset) {
  const uint64_t first = StartOfFrame(offset);
  for (offset = first; offset + kHeaderSize <= wal.size(); offset = NextFrame(wal, offset)) {
    const uint8_t type = FrameType(wal, offset);
    if (offset > first && (type == kWholeFrame || type == kFirstFrame) && IsIntact(wal, offset)) return true;
  }
  return false;
}

uint64_t WrittenSize(std::string_view wal) {
  const uint64_t nonzero = wal.find_last_not_of('\0') + 1;
  return std::min<uint64_t>(wal.size(), (nonzero + kSectorSize - 1) / kSectorSize * kSectorSize);
}

void SpoilForeignFrames(std::string& block) {
  for (uint64_t offset = 0; offset + kHeaderSize <= block.size(); offset = NextFrame(block, offset)) {
    if (FrameType(block, offset) > kLastFrame) block[offset + kTypeOffset] = kNoSuchType;
  }
}

void FindTraces(std::string_view wal, Traces& traces) {
  for (size_t at = wal.find(kKeyPrefix, 2); at != std::string_view::npos; at = wal.find(kKeyPrefix, at + 1)) {
    const char operation = wal[at - 2];
    std::string_view entry = wal.substr(at - 1);
    const std::string_view key = TakeSized(entry);
    if (const std::optional<RecordId> record = ParseRecordKey(key)) {
      if (operation == kPut) traces[std::string(record->uid)].revisions.insert(record->revision);
    } else if (const std::optional<std::string_view> uid = ParseSessionKey(key)) {
      if (operation == kPut) traces[std::string(*uid)].name = TakeSized(entry);
      if (operation == kDelete) traces[std::string(*uid)].dropped = true;
    }
  }
}

std::vector<std::string> DescribeLosses(const Survivors& survivors, const Traces& traces) {
  std::vector<std::string> losses;
  for (const auto& [uid, survivor] : survivors) {
    uint64_t highest = std::max(survivor.last_revision, survivor.highest_seen);
    if (const auto trace = traces.find(uid); trace != traces.end()) {
      highest = EndOfRun(trace->second.revisions, highest);
      if (trace->second.dropped) losses.push_back(fmt::format("the deletion of session {:?}", survivor.name));
    }
    if (survivor.last_revision == 0) {
      losses.push_back(fmt::format("all of session {:?}", survivor.name));
    } else if (highest > survivor.last_revision) {
      losses.push_back(DescribeRange(survivor.last_revision + 1, highest, survivor.name));
    }
  }
  for (const auto& [uid, trace] : traces) {
    if (survivors.contains(uid) || trace.name.empty() || trace.dropped) continue;
    losses.push_back(fmt::format("all of session {:?}", trace.name));
  }
  return losses;
}

}  // namespace forge::storage
