#pragma once

#include <memory>
#include <vector>

namespace grpc {
class Service;
}
namespace forge::gate {
class Gate;
}
namespace forge::session {
class Engine;
}

namespace forge::rpc {

using Services = std::vector<std::unique_ptr<grpc::Service>>;

// The services of forge.v1. The arguments must outlive them, here and below.
Services MakeApiServices(session::Engine& engine, gate::Gate& gate);

inline constexpr int kMostHealthWatches = 128;  // On one listener. Each holds a thread.

// gRPC's health service, which needs no token. The name "" and those of the API's services are SERVING while writes
// are taken; "liveness" always is.
//
// gRPC's built-in one would have to be told of each change, and reflection cannot describe it.
std::unique_ptr<grpc::Service> MakeHealthService(const session::Engine& engine);

}  // namespace forge::rpc
