#pragma once

#include <memory>

#include "absl/status/status.h"
#include "server/gate/listeners.h"
#include "server/gate/options.h"
#include "server/rpc/services.h"

namespace grpc {
class Server;
}

namespace forge::rpc {

// The gRPC listeners. The engine and the gate must outlive them.
class Server {
 public:
  Server(session::Engine& engine, gate::Gate& gate);

  // Stops: finishes the calls, cancels those that remain, and removes the sockets.
  ~Server();

  absl::Status Start(const gate::Options& options, const gate::Listeners& listeners);

  // Ends the watches, refuses new calls, and gives the others a few seconds.
  void FinishCalls();

 private:
  absl::Status StartApi(const gate::Options& options, const gate::Listeners& listeners);
  absl::Status StartHealth(const gate::Endpoint& endpoint);

  session::Engine& engine_;
  gate::Gate& gate_;
  Services services_;
  std::unique_ptr<grpc::Server> api_;
  std::unique_ptr<grpc::Server> health_;  // For probes that cannot speak TLS.
};

}  // namespace forge::rpc
