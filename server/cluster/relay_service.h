#pragma once

#include <memory>

#include "server/cluster/owners.h"
#include "server/engine/engine.h"

namespace grpc {
class Service;
}

namespace forge::cluster {

// The service of peer.proto. It checks no token, so only daemons may reach it. The arguments must outlive it.
std::unique_ptr<grpc::Service> MakeRelayService(session::Engine& engine, Owners& owners, size_t most_calls);

}  // namespace forge::cluster
