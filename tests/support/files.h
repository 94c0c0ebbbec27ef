// Scratch files for tests. As everywhere in tests/support, a failure throws, which fails the test.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace forge::testing {

// A new private folder, removed with all it holds.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }

  // Writes a file in the folder and returns its path.
  std::string Write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

std::string ReadFile(const std::filesystem::path& path);

}  // namespace forge::testing
