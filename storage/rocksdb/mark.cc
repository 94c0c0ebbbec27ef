#include "storage/rocksdb/mark.h"

#include <fmt/format.h>

#include <sstream>

#include "server/base/file.h"

namespace forge::storage {

std::string Mark::Encode() const {
  return fmt::format("{:020} {:020} {:020} {:020}\n", sequence, previous_sequence, write_size,
                     ~(sequence + previous_sequence + write_size));
}

absl::StatusOr<Mark> ReadMark(const std::filesystem::path& database) {
  const std::filesystem::path path = MarkPath(database);
  const absl::StatusOr<std::string> text = ReadFile(path);
  if (absl::IsNotFound(text.status())) return absl::DataLossError(path.string() + " is missing");
  if (!text.ok()) return text.status();
  Mark mark;
  std::istringstream(*text) >> mark.sequence >> mark.previous_sequence >> mark.write_size;
  if (mark.Encode() != *text) return absl::DataLossError(path.string() + " fails its check");
  return mark;
}

absl::Status WriteMark(const std::filesystem::path& database, const Mark& mark) {
  return ReplaceFile(MarkPath(database), mark.Encode());
}

}  // namespace forge::storage
