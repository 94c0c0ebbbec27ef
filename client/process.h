// Starting other programs. Internal to the library and forge-client.
#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/descriptor.h"

namespace forge::client {

// The two ends of a pipe, or of a pair of sockets.
struct Conduit {
  explicit Conduit(std::array<int, 2> ends) : reader(ends[0]), writer(ends[1]) {}

  Descriptor reader;
  Descriptor writer;
};

struct Launch {
  // The program, which is looked for on PATH, and its arguments.
  std::vector<std::string> command;
  // For standard input, output and error.
  std::array<int, 3> streams = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
  // Empty means ours.
  std::string folder;
  // It then keeps nothing of ours: no terminal, no ignored signal, and no pipe for whose end a caller might wait.
  bool detached = false;
};

// The caller must reap the process. A failure's message is the system's reason alone, and NOT_FOUND means that there is
// no such program.
absl::StatusOr<pid_t> Spawn(const Launch& launch);

struct Captured {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

using Deadline = std::chrono::steady_clock::time_point;

// Runs a command on `input` to its end. One that outlasts the deadline is killed: DEADLINE_EXCEEDED.
absl::StatusOr<Captured> Capture(std::vector<std::string> command, std::string_view input = {},
                                 Deadline deadline = Deadline::max());

// The command as one would type it to a shell.
std::string ShellLine(const std::vector<std::string>& command);

// The path of one of Forge's programs that lies beside this one, or else its bare name.
std::string SiblingProgram(const std::string& name);

}  // namespace forge::client
