// The files that commands read and write. In each place "-" is standard input or output.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace forge::cli {

absl::StatusOr<std::string> ReadFile(const std::string& path);

// A regular file is replaced whole by Finish(), or else left as it was.
class OutputFile {
 public:
  explicit OutputFile(std::string path) : path_(std::move(path)) {}
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  bool IsStandardOutput() const { return path_ == "-"; }
  bool IsTerminal() const;

  // On a terminal, control characters other than line breaks are spelled out.
  absl::Status Write(std::string_view bytes);
  // Requires a Write() before it.
  absl::Status Finish();

 private:
  absl::Status Open();
  absl::Status Failure() const;

  const std::string path_;
  std::string draft_path_;
  std::FILE* file_ = nullptr;
};

}  // namespace forge::cli
