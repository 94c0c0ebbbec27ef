#include "tests/faults/damage.h"

#include <algorithm>
#include <fstream>

#include "storage/rocksdb/folder.h"
#include "storage/rocksdb/wal.h"

namespace forge::testing {

namespace fs = std::filesystem;

fs::path NewestFile(const fs::path& data_folder, std::string_view part) {
  fs::path newest;
  for (const fs::directory_entry& file : fs::directory_iterator(storage::DatabasePath(data_folder))) {
    if (file.path().filename().string().find(part) != std::string::npos) newest = std::max(newest, file.path());
  }
  return newest;
}

void FlipBits(const fs::path& file, uint64_t offset, uint8_t bits) {
  std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
  stream.exceptions(std::ios::failbit);
  const auto position = static_cast<std::streamoff>(offset);
  const int byte = stream.seekg(position).get();
  stream.seekp(position).put(static_cast<char>(byte ^ bits));
}

void CutOff(const fs::path& file, uint64_t bytes) {
  const std::string contents = forge::ReadFile(file).value();
  fs::resize_file(file, (storage::IsWalFile(file) ? contents.find_last_not_of('\0') + 1 : contents.size()) - bytes);
}

void Overwrite(const fs::path& file, uint64_t offset, std::string_view bytes) {
  std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
  stream.exceptions(std::ios::failbit);
  stream.seekp(static_cast<std::streamoff>(offset)) << bytes;
}

}  // namespace forge::testing
