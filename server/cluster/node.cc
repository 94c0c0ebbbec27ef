#include "server/cluster/node.h"

#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "server/base/logging.h"
#include "server/base/status.h"
#include "server/cluster/identity.h"
#include "server/cluster/relay_service.h"

namespace forge::cluster {
namespace {

using namespace std::chrono_literals;

constexpr Ticker::Pause kBetweenNews = 100ms;
constexpr auto kTimeToFinishCalls = 500ms;
constexpr std::chrono::milliseconds kShortestPingInterval = 5s;
constexpr int kIdleThreads = 32;
// A relayed request has its names and its envelope too, and one that came as JSON may have grown.
constexpr size_t kEnvelopeBytes = 1 << 20;

}  // namespace

Node::Node(session::Engine& engine, storage::SharedLog& log) : engine_(engine), log_(log) {}

Node::~Node() {
  if (server_) server_->Shutdown(std::chrono::system_clock::now() + kTimeToFinishCalls);
}

absl::Status Node::Start(const NodeOptions& options) {
  FORGE_ASSIGN_OR_RETURN(storage::Member self, NewIdentity());
  engine_.set_router(&owners_.emplace(log_, self.certificate, options.lease));
  service_ = MakeRelayService(engine_, *owners_, options.concurrent_calls);
  FORGE_ASSIGN_OR_RETURN(self.address, Listen(options, self));
  FORGE_RETURN_IF_ERROR(log_.Join(self));
  Log(LogLevel::kInfo, "joined", {{"peer_address", self.address}});
  news_.emplace(kBetweenNews, [this] {
    engine_.HearOfOthers().IgnoreError();  // The next turn brings the same news.
    return kBetweenNews;
  });
  return absl::OkStatus();
}

absl::StatusOr<std::string> Node::Listen(const NodeOptions& options, const storage::Member& self) {
  grpc::SslServerCredentialsOptions tls(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  tls.pem_root_certs = self.certificate;
  tls.pem_key_cert_pairs.push_back({self.key, self.certificate});
  const std::string listen = options.listen.empty() ? log_.local_host() + ":0" : options.listen;
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(listen, grpc::SslServerCredentials(tls), &port);
  builder.RegisterService(service_.get());
  builder.SetMaxReceiveMessageSize(static_cast<int>(options.request_bytes + kEnvelopeBytes));
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kIdleThreads);
  builder.SetResourceQuota(
      grpc::ResourceQuota().SetMaxThreads(static_cast<int>(options.concurrent_calls) + kIdleThreads));
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             static_cast<int>(kShortestPingInterval.count()));
  server_ = builder.BuildAndStart();
  if (!server_) return absl::FailedPreconditionError("cannot listen for other daemons on " + listen);

  if (!options.advertise.empty()) return options.advertise;
  const std::string host = listen.substr(0, listen.rfind(':'));
  const bool any = host == "0.0.0.0" || host == "[::]";
  return (any ? log_.local_host() : host) + ":" + std::to_string(port);
}

}  // namespace forge::cluster
