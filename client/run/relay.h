// Running a command as if nothing stood between it and our caller.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace forge::run {

struct Ending {
  int exit_status = 0;  // As a shell gives it.
  int signal = 0;       // The one that ended it, if any.
  bool unfinished = false;
  std::string why_not_started;
};

// Gets each piece of standard output (0) and of standard error (1). Where the two go to one file, all is stream 0.
using Listener = std::function<void(size_t stream, std::string_view bytes)>;

// The command has our standard input, and its output is passed on as it comes. Signals that a process sends us go on to
// it. What it leaves running is not waited for, and keeps its way to our output. Call it with no other thread running.
Ending Relay(const std::vector<std::string>& command, const Listener& listen);

// Ends this process as the command ended.
[[noreturn]] void EndLikewise(const Ending& ending);

}  // namespace forge::run
