#include "server/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "absl/strings/str_replace.h"
#include "absl/synchronization/mutex.h"
#include "server/api/errors.h"
#include "server/base/logging.h"
#include "server/engine/engine.h"
#include "server/gate/gate.h"
#include "server/rpc/library_logs.h"

namespace forge::rpc {
namespace {

using namespace std::chrono_literals;

// Handlers block for the sync, so each call has a thread. This many are kept for the next calls; with gRPC's two,
// concurrent writers would start a thread for nearly every call.
constexpr int kIdleThreads = 32;
constexpr int kHealthThreads = 8;
// Beyond those for calls and watches: they answer health checks, and refuse calls by the name of their limit.
constexpr int kSpareThreads = 64;

constexpr auto kTimeToFinishCalls = 5s;
// gRPC also waits for idle clients to acknowledge the goodbye, which they may not do for seconds.
constexpr auto kTimeToFlushReplies = 200ms;

// A peer that vanishes must not keep its watch for ever. Clients may ping too.
constexpr std::chrono::milliseconds kPingInterval = 60s;
constexpr std::chrono::milliseconds kShortestClientPingInterval = 5s;

std::shared_ptr<grpc::ServerCredentials> TcpCredentials(const std::optional<gate::TlsKeys>& tls) {
  if (!tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(tls->client_ca.empty()
                                                ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                                : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls->client_ca;
  options.pem_key_cert_pairs.push_back({tls->key, tls->certificate});
  return grpc::SslServerCredentials(options);
}

absl::StatusOr<std::unique_ptr<grpc::Server>> Launch(grpc::ServerBuilder& builder, int threads) {
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(threads));
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) return absl::FailedPreconditionError("cannot listen; the log above says why");
  return server;
}

}  // namespace

Server::Server(session::Engine& engine, gate::Gate& gate)
    : engine_(engine), gate_(gate), services_(MakeApiServices(engine, gate)) {
  CaptureLibraryLogs();
  // Debian builds Abseil with its debugging on, and gRPC would pay for that at every lock.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

absl::Status Server::Start(const gate::Options& options, const gate::Listeners& listeners) {
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  FORGE_RETURN_IF_ERROR(StartApi(options, listeners));
  return listeners.health ? StartHealth(*listeners.health) : absl::OkStatus();
}

absl::Status Server::StartApi(const gate::Options& options, const gate::Listeners& listeners) {
  grpc::ServerBuilder builder;
  services_.push_back(MakeHealthService(engine_));
  for (const auto& service : services_) builder.RegisterService(service.get());
  for (const gate::Endpoint& endpoint : listeners.api) {
    if (endpoint.is_unix()) {
      builder.AddListeningPort("unix:" + absl::StrReplaceAll(endpoint.socket_path().string(), {{"%", "%25"}}),
                               grpc::InsecureServerCredentials());
    } else {
      builder.AddListeningPort(endpoint.address(), TcpCredentials(listeners.tls));
    }
  }
  builder.SetMaxReceiveMessageSize(static_cast<int>(options.request_bytes));
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kIdleThreads);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, static_cast<int>(kPingInterval.count()));
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             static_cast<int>(kShortestClientPingInterval.count()));
  const int threads =
      static_cast<int>(options.concurrent_calls + options.limits.watchers) + kMostHealthWatches + kSpareThreads;
  FORGE_ASSIGN_OR_RETURN(api_, Launch(builder, threads));

  for (const gate::Endpoint& endpoint : listeners.api) {
    if (endpoint.is_unix() && ::chmod(endpoint.socket_path().c_str(), options.socket_mode) != 0) {
      return FileError(errno, "set the mode of", endpoint.socket_path());
    }
    Log(LogLevel::kInfo, "listening",
        {{"address", endpoint.address()}, {"tls", listeners.tls && !endpoint.is_unix() ? "on" : "off"}});
  }
  return absl::OkStatus();
}

absl::Status Server::StartHealth(const gate::Endpoint& endpoint) {
  grpc::ServerBuilder builder;
  builder.RegisterService(services_.emplace_back(MakeHealthService(engine_)).get());
  builder.AddListeningPort(endpoint.address(), grpc::InsecureServerCredentials());
  FORGE_ASSIGN_OR_RETURN(health_, Launch(builder, kMostHealthWatches + kHealthThreads));
  return absl::OkStatus();
}

void Server::FinishCalls() {
  engine_.Shutdown();
  const auto give_up = std::chrono::steady_clock::now() + kTimeToFinishCalls;
  while (gate_.calls_in_progress() > 0 && std::chrono::steady_clock::now() < give_up) std::this_thread::sleep_for(2ms);
}

Server::~Server() {
  FinishCalls();
  for (grpc::Server* server : {api_.get(), health_.get()}) {
    if (server != nullptr) server->Shutdown(std::chrono::system_clock::now() + kTimeToFlushReplies);
  }
}

}  // namespace forge::rpc
