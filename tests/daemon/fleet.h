// Three real daemons on one PostgreSQL, each by cables of its own.
#pragma once

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "tests/daemon/connection.h"
#include "tests/support/cable.h"
#include "tests/support/daemon.h"
#include "tests/support/postgres.h"

namespace forge::testing {

struct FleetOptions {
  std::vector<std::string> flags;
  // By default long enough that no busy machine makes a session move.
  std::string lease = "1m";
  bool standby = false;
};

class Fleet {
 public:
  static constexpr size_t kSize = 3;

  explicit Fleet(const FleetOptions& options = {});

  Daemon& daemon(size_t number) { return members_[number].daemon; }
  Connection client(size_t number, ConnectionOptions options = {}) const;
  std::vector<std::string> addresses() const;
  std::string PeerAddress(size_t number) const;
  std::string log() const;
  Postgres& primary() { return servers_[primary_]; }

  // kSize if it has none.
  size_t OwnerOf(const std::string& session);
  uint64_t RevisionOf(const std::string& session);

  // Between that daemon and the database.
  void SetCut(size_t number, bool cut);
  // Crashes the primary, promotes the standby, and gives that a standby in turn.
  void FailOver();

 private:
  struct Member {
    Member(const std::array<Postgres, 2>& servers, const FleetOptions& options);

    std::array<Cable, 2> cables;
    Daemon daemon;
  };

  std::array<Postgres, 2> servers_;
  size_t primary_ = 0;
  std::deque<Member> members_;
};

}  // namespace forge::testing
