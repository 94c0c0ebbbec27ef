// A throw-away PostgreSQL server on loopback, from Debian's package.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace forge::testing {

// Keeps its port and data across restarts, and never outlives the test. It lets the user `forge` in by a password.
class Postgres {
 public:
  static constexpr char kPassword[] = "never-in-a-log";

  // It makes its data when first started, unless told to follow another.
  Postgres();
  ~Postgres() { Crash(); }

  int port() const { return port_; }
  std::string url() const { return UrlOf({port_}); }
  static std::string UrlOf(const std::vector<int>& ports);

  // Returns once it takes connections.
  void Start();
  // Lets it write its files in order, though without waiting for any client.
  void Stop();
  void Crash();

  // Starts afresh, as the standby whose word each commit of the primary waits for.
  void Follow(const Postgres& primary);
  void Promote() const { Query("SELECT pg_promote()"); }

  // What psql prints, without the last line break.
  std::string Query(const std::string& statement) const;

 private:
  std::string data() const { return folder_.path() / "data"; }

  TempDir folder_;
  int port_;
  std::unique_ptr<Process> process_;
};

}  // namespace forge::testing
