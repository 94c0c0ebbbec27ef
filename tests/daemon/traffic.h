// Clients that use a daemon while it is killed again and again, and a record of all that they saw.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tests/daemon/connection.h"

namespace forge::testing {

// A belief as somebody was shown it. Each write has statements of its own.
struct Sighting {
  std::string session;
  uint64_t revision = 0;
  std::string id;
  std::string statement;

  auto operator<=>(const Sighting&) const = default;
};
std::ostream& operator<<(std::ostream& out, const Sighting& sighting);

// A batch that was sent, with its request id, until it was acknowledged.
struct Write {
  std::string session;
  std::vector<std::string> statements;
  int attempts = 0;
  Json reply;
  Json reply_to_repeat;  // The same request, sent once more after the last restart.
};

struct Watched {
  std::vector<std::string> sessions;
  std::vector<Sighting> beliefs;  // In the order of their arrival, over all its connections.
  int connections = 0;
};

struct Record {
  std::vector<std::vector<Write>> writers;  // Each one's writes, in order.
  std::vector<Watched> watchers;
  std::vector<Sighting> read;  // By lists, along the way.
  // Each session's beliefs at the end, in order, after one more kill.
  std::map<std::string, std::vector<Sighting>> kept;
};

// Runs 16 writers, 4 watchers and a reader through so many kill -9s. Throws if the daemon does not come back, or if
// a client meets any error but UNAVAILABLE.
Record RunTraffic(int kills, uint32_t seed);

}  // namespace forge::testing
