#include "client/cli/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/screen.h"
#include "client/descriptor.h"

namespace forge::cli {

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  const client::Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  ssize_t count = -1;
  while (file.ok() && (count = read(file.get(), buffer.data(), buffer.size())) > 0) bytes.append(buffer.data(), count);
  if (count < 0) return absl::InvalidArgumentError("cannot read " + path + ": " + std::strerror(errno));
  return bytes;
}

OutputFile::~OutputFile() {
  if (file_ != nullptr && file_ != stdout) std::fclose(file_);
  if (!draft_path_.empty()) unlink(draft_path_.c_str());
}

bool OutputFile::IsTerminal() const { return IsStandardOutput() && isatty(STDOUT_FILENO); }

absl::Status OutputFile::Failure() const {
  const std::string name = IsStandardOutput() ? "the output" : path_;
  return absl::InvalidArgumentError("cannot write " + name + ": " + std::strerror(errno));
}

absl::Status OutputFile::Open() {
  struct stat old{};
  const bool exists = lstat(path_.c_str(), &old) == 0;
  if (IsStandardOutput()) {
    file_ = stdout;
  } else if (exists && !S_ISREG(old.st_mode)) {
    file_ = std::fopen(path_.c_str(), "we");
  } else {
    const std::string draft = path_ + ".partial-" + std::to_string(getpid());
    file_ = std::fopen(draft.c_str(), "wxe");
    if (file_ != nullptr) draft_path_ = draft;
    if (file_ != nullptr && exists) fchmod(fileno(file_), old.st_mode & ACCESSPERMS);
  }
  return file_ != nullptr ? absl::OkStatus() : Failure();
}

absl::Status OutputFile::Write(std::string_view bytes) {
  if (absl::Status status = file_ == nullptr ? Open() : absl::OkStatus(); !status.ok()) return status;
  std::string safe;
  if (IsTerminal()) {
    const auto append_escaped = [](std::string* out, absl::string_view line) {
      *out += Escape({line.data(), line.size()});
    };
    bytes = safe = absl::StrJoin(absl::StrSplit(std::string(bytes), '\n'), "\n", append_escaped);
  }
  return std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size() ? absl::OkStatus() : Failure();
}

absl::Status OutputFile::Finish() {
  if (std::fflush(file_) != 0) return Failure();
  if (draft_path_.empty()) return absl::OkStatus();
  if (fsync(fileno(file_)) != 0 || std::rename(draft_path_.c_str(), path_.c_str()) != 0) return Failure();
  draft_path_.clear();
  return absl::OkStatus();
}

}  // namespace forge::cli
