#pragma once

#include <memory>

#include "absl/status/status.h"
#include "server/rpc/exposure.h"
#include "server/rpc/options.h"
#include "server/rpc/services.h"

namespace grpc {
class Server;
}

namespace forge::rpc {

// The gRPC listeners. The engine and the gate must outlive them.
class Server {
 public:
  Server(session::Engine& engine, Gate& gate);

  // Stops: ends the watches, refuses new calls, gives the others a few seconds, and removes the sockets.
  ~Server();

  absl::Status Start(const Options& options, const Exposure& exposure);

 private:
  absl::Status StartApi(const Options& options, const Exposure& exposure);
  absl::Status StartHealth(const Endpoint& endpoint);

  session::Engine& engine_;
  Gate& gate_;
  Services services_;
  std::unique_ptr<grpc::Server> api_;
  std::unique_ptr<grpc::Server> health_;  // For probes that cannot speak TLS.
};

}  // namespace forge::rpc
