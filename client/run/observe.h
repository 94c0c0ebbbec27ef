// From a command to the observation that records it.
#pragma once

#include <string>
#include <vector>

#include "client/run/relay.h"
#include "forge/v1/belief.pb.h"

namespace forge::run {

struct Plan {
  std::vector<std::string> command;
  std::vector<std::string> junit;  // Reports to count, in place of the output's summary.
  bool keep_output = true;
};

struct Observed {
  v1::NewBelief belief;  // Within the daemon's limits, whatever the command and its output are.
  Ending ending;
  bool ends_inside_a_line = false;
  std::vector<std::string> notices;  // What could not be found out.
};

// Runs the command, as Relay() does.
Observed Observe(const Plan& plan);

}  // namespace forge::run
