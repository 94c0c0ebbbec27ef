// Clients that use daemons through one fault after another, and a record of all that they saw.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <random>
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
  std::vector<Sighting> read;            // By lists, along the way.
  std::vector<std::string> stale_reads;  // Each of which lacked a write that was acknowledged before it began.
  // Each session's beliefs at the end, in order, after one more kill.
  std::map<std::string, std::vector<Sighting>> kept;
  // Empty, unless the run ended early: nothing came back, or a client met any error but UNAVAILABLE.
  std::string failure;
};

inline const std::vector<std::string> kTrafficSessions = {"north", "south"};

// What the clients use, and what befalls it. A failure throws.
class Victim {
 public:
  virtual ~Victim() = default;

  virtual std::vector<std::string> addresses() const = 0;
  virtual std::string log() const = 0;
  // Causes one fault, and ends it.
  virtual void Suffer(std::mt19937& random) = 0;
  virtual void KillAll() = 0;
  virtual void StartAll() = 0;
};

// Runs 16 writers, 4 watchers and a reader at each address through so many faults.
Record RunTraffic(Victim& victim, int faults, uint32_t seed);

}  // namespace forge::testing
