// Child processes for tests.
#pragma once

#include <sys/types.h>

#include <functional>
#include <future>
#include <map>
#include <string>
#include <vector>

#include "tests/support/files.h"

namespace forge::testing {

inline constexpr char kServerBinary[] = FORGE_BIN_DIR "/forge-server";
inline constexpr char kClientBinary[] = FORGE_BIN_DIR "/forge-client";

struct ProcessOptions {
  std::string input;
  // Added to the test's own environment, from which FORGE_* and NO_COLOR are dropped.
  std::map<std::string, std::string> environment;
};

struct ProcessResult {
  // 128 plus the signal's number when a signal ended it.
  int exit_code = 0;
  std::string out;
  std::string err;
};

// A running program. It is killed when this object goes, or when the test dies.
class Process {
 public:
  explicit Process(std::vector<std::string> command, const ProcessOptions& options = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }
  bool running() const;
  // What it has written so far.
  std::string out() const;
  std::string err() const;

  void Signal(int number) const;
  ProcessResult Wait() const;

 private:
  TempDir streams_;
  pid_t pid_ = -1;
  std::shared_future<int> exit_code_;
};

// Runs a program to its end. A name without a slash is looked up on PATH.
ProcessResult RunProcess(std::vector<std::string> command, const ProcessOptions& options = {});

// Polls until the condition holds. False after a minute, which no healthy run comes near.
[[nodiscard]] bool Eventually(const std::function<bool()>& condition);

}  // namespace forge::testing
