#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "server/base/ticker.h"
#include "server/cluster/owners.h"
#include "server/engine/engine.h"
#include "storage/shared_log.h"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace forge::cluster {

struct NodeOptions {
  std::string listen;     // HOST:PORT. If empty, any port of the address from which the database is reached.
  std::string advertise;  // What other daemons dial. If empty, where it listens.
  std::chrono::milliseconds lease{};
  size_t request_bytes = 0;
  size_t concurrent_calls = 0;
};

// A daemon's part among those that share a log: it routes the engine's calls, answers those that others relay, and
// passes on the news of their commits.
class Node {
 public:
  // Both must outlive it, and it the engine's calls.
  Node(session::Engine& engine, storage::SharedLog& log);
  ~Node();

  absl::Status Start(const NodeOptions& options);

 private:
  // Returns the address that others should dial.
  absl::StatusOr<std::string> Listen(const NodeOptions& options, const storage::Member& self);

  session::Engine& engine_;
  storage::SharedLog& log_;
  std::optional<Owners> owners_;
  std::unique_ptr<grpc::Service> service_;
  std::unique_ptr<grpc::Server> server_;
  std::optional<Ticker> news_;
};

}  // namespace forge::cluster
