// A log that several daemons write, and the leases by which they divide its sessions.
//
// A daemon holds one lease, and a session belongs to it for as long as that runs. Leases only steer calls to where the
// session is in memory. What keeps the log right is the store's check of each append, so no clock need be trusted.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "storage/log.h"

namespace forge::storage {

// How other daemons reach one. Its certificate and key, in PEM, serve both ends of a connection to it.
struct Member {
  std::string address;
  std::string certificate;
  std::string key;

  bool operator==(const Member&) const = default;
};

class SharedLog : public Log {
 public:
  bool shared() const final { return true; }

  // The address of this machine from which it reaches the store; loopback if that is by a Unix socket.
  virtual const std::string& local_host() const = 0;

  // Takes a lease, and renews it until Leave() or the log's end. Call it at most once.
  virtual absl::Status Join(Member self) = 0;
  // Gives the lease up, so that others need not wait for it to run out. Appends stay safe.
  virtual void Leave() = 0;

  // The other daemon that owns the session. If none does, this one now owns it, provided that it exists.
  virtual absl::StatusOr<std::optional<Member>> Claim(std::string_view name) = 0;

  // The daemons whose leases run, longest-serving first.
  virtual absl::StatusOr<std::vector<Member>> Members() const = 0;
};

struct DatabaseOptions {
  std::string url;  // As libpq takes it. It may hold a password, and no message repeats it.
  std::chrono::milliseconds lease{3000};
  // Told, in a sentence for the operator, of a fault and a recovery. It is called from any thread.
  std::function<void(const std::string&)> notify = [](const std::string&) {};
};

bool IsDatabaseUrl(std::string_view text);

// Connects to PostgreSQL, and makes or migrates the tables. FAILED_PRECONDITION if they are of a newer Forge.
absl::StatusOr<std::unique_ptr<SharedLog>> OpenDatabase(const DatabaseOptions& options);

}  // namespace forge::storage
