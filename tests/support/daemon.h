// The real forge-server on a scratch folder.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace forge::testing {

struct DaemonOptions {
  // Besides --data-dir and --listen.
  std::vector<std::string> flags;
  // Listen on a free port of 127.0.0.1, and not on a Unix socket.
  bool tcp = false;
  // When false, the daemon waits for Start(), so that the test can fill data_dir() first.
  bool start = true;
  // A database's URL, in the place of the data folder.
  std::string store;
};

// Keeps its address and data across restarts, and never outlives the test.
class Daemon {
 public:
  explicit Daemon(DaemonOptions options = {});

  const std::string& address() const { return address_; }
  const std::filesystem::path& scratch_dir() const { return scratch_.path(); }
  std::filesystem::path data_dir() const { return scratch_.path() / "data"; }
  // These take effect at the next start.
  std::vector<std::string>& flags() { return options_.flags; }
  // The command line that Start() runs.
  std::vector<std::string> command() const;
  // Of the latest start.
  pid_t pid() const { return process_->pid(); }
  std::string log() const { return process_->out() + process_->err(); }

  // Returns once the daemon accepts connections. Throws, with its log, if it exits instead.
  void Start();
  // Sends SIGTERM, and returns the exit code.
  int Stop();
  void Signal(int number) const { process_->Signal(number); }
  // kill -9.
  void Kill();
  // kill -9, then Start().
  void Restart();

 private:
  bool Accepts() const;

  DaemonOptions options_;
  TempDir scratch_;
  int port_ = 0;
  std::string address_;
  std::unique_ptr<Process> process_;
};

// A TCP port of 127.0.0.1 that was free a moment ago.
int FreePort();

// The process that listens on a Unix socket, or 0 if none does.
pid_t ListenerOf(const std::filesystem::path& socket_path);

}  // namespace forge::testing
