// The handlers. Each names the access that it needs, and hands its call to the engine's method of the same name.

#include "server/rpc/services.h"

#include <functional>

#include "forge/v1/belief_service.grpc.pb.h"
#include "forge/v1/contradiction_service.grpc.pb.h"
#include "forge/v1/session_service.grpc.pb.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "server/rpc/gate.h"
#include "server/session/engine.h"

namespace forge::rpc {
namespace {

using grpc::ServerContext;
using session::Call;
using session::Engine;

template <typename Api>
class Handlers : public Api::Service {
 public:
  Handlers(Engine& engine, Gate& gate) : engine_(engine), gate_(gate) {}

 protected:
  Engine& engine_;
  Gate& gate_;
};

#define FORGE_UNARY(Method, access)                                                                               \
  grpc::Status Method(ServerContext* context, const v1::Method##Request* request, v1::Method##Response* response) \
      override {                                                                                                  \
    return gate_.Serve(*context, #Method, Access::access,                                                         \
                       [&](const Call& call) { return engine_.Method(*request, call, response); });               \
  }

class BeliefHandlers final : public Handlers<v1::BeliefService> {
 public:
  using Handlers::Handlers;

  FORGE_UNARY(AddBelief, kWrite)
  FORGE_UNARY(AddBeliefs, kWrite)
  FORGE_UNARY(GetBelief, kRead)
  FORGE_UNARY(ListBeliefs, kRead)
  FORGE_UNARY(SearchBeliefs, kRead)
  FORGE_UNARY(UpdateBelief, kWrite)
  FORGE_UNARY(RetractBelief, kWrite)
  FORGE_UNARY(RestoreBelief, kWrite)
  FORGE_UNARY(ReplaceBelief, kWrite)
  FORGE_UNARY(AddDependencies, kWrite)
  FORGE_UNARY(RemoveDependency, kWrite)
  FORGE_UNARY(TraceBelief, kRead)
  FORGE_UNARY(GetImpact, kRead)
  FORGE_UNARY(FindPaths, kRead)
  FORGE_UNARY(PreviewConfidence, kRead)
  FORGE_UNARY(ListFoundations, kRead)
  FORGE_UNARY(ListWeakPoints, kRead)
  FORGE_UNARY(RenderGraph, kRead)
  FORGE_UNARY(ListClaimNames, kRead)
};

class ContradictionHandlers final : public Handlers<v1::ContradictionService> {
 public:
  using Handlers::Handlers;

  FORGE_UNARY(CheckBelief, kRead)
  FORGE_UNARY(ScanSession, kWrite)
  FORGE_UNARY(ListContradictions, kRead)
  FORGE_UNARY(GetContradiction, kRead)
  FORGE_UNARY(FindRelatedBeliefs, kRead)
  FORGE_UNARY(ReportContradiction, kWrite)
  FORGE_UNARY(InvestigateContradiction, kWrite)
  FORGE_UNARY(ResolveContradiction, kWrite)
  FORGE_UNARY(IgnoreContradiction, kWrite)
  FORGE_UNARY(ReopenContradiction, kWrite)
};

class SessionHandlers final : public Handlers<v1::SessionService> {
 public:
  using Handlers::Handlers;

  FORGE_UNARY(ListSessions, kRead)
  FORGE_UNARY(GetSessionStatus, kRead)
  FORGE_UNARY(UpdateInvestigation, kWrite)
  FORGE_UNARY(UpdateSettings, kWrite)
  FORGE_UNARY(DeleteSession, kWrite)
  FORGE_UNARY(ListHistory, kRead)
  FORGE_UNARY(CreateCheckpoint, kWrite)
  FORGE_UNARY(ListCheckpoints, kRead)
  FORGE_UNARY(ForkSession, kWrite)
  FORGE_UNARY(CreateBackup, kWholeStore)

  grpc::Status Watch(ServerContext* context, const v1::WatchRequest* request,
                     grpc::ServerWriter<v1::WatchResponse>* writer) override {
    return Stream(*context, "Watch", Access::kWatch, &Engine::Watch, *request, *writer);
  }

  grpc::Status ExportSession(ServerContext* context, const v1::ExportSessionRequest* request,
                             grpc::ServerWriter<v1::ExportSessionResponse>* writer) override {
    return Stream(*context, "ExportSession", Access::kRead, &Engine::ExportSession, *request, *writer);
  }

  grpc::Status ImportSession(ServerContext* context, grpc::ServerReader<v1::ImportSessionRequest>* reader,
                             v1::ImportSessionResponse* response) override {
    return gate_.Serve(*context, "ImportSession", Access::kWrite, [&](const Call& call) {
      return engine_.ImportSession([&](v1::ImportSessionRequest* piece) { return reader->Read(piece); }, call,
                                   response);
    });
  }

 private:
  template <typename Method, typename Request, typename Response>
  grpc::Status Stream(ServerContext& context, std::string_view name, Access access, Method method,
                      const Request& request, grpc::ServerWriter<Response>& writer) {
    return gate_.Serve(context, name, access, [&](const Call& call) {
      absl::Status still_allowed;
      // GCC 12 miscompiles a plain `.*` here under UBSan.
      const absl::Status ended = std::invoke(method, engine_, request, call, [&](const Response& message) {
        still_allowed = gate_.Reauthorize(context, call);
        return still_allowed.ok() && writer.Write(message);
      });
      return still_allowed.ok() ? ended : still_allowed;
    });
  }
};

#undef FORGE_UNARY

class HealthHandlers final : public grpc::health::v1::Health::Service {
 public:
  explicit HealthHandlers(const Engine& engine) : engine_(engine) {}

  grpc::Status Check(ServerContext*, const grpc::health::v1::HealthCheckRequest* request,
                     grpc::health::v1::HealthCheckResponse* response) override {
    const std::string& name = request->service();
    const bool is_api = name.empty() || name == v1::BeliefService::service_full_name() ||
                        name == v1::ContradictionService::service_full_name() ||
                        name == v1::SessionService::service_full_name();
    if (!is_api && name != "liveness") return {grpc::StatusCode::NOT_FOUND, "no such service"};
    response->set_status(!is_api || engine_.Health().ok() ? grpc::health::v1::HealthCheckResponse::SERVING
                                                          : grpc::health::v1::HealthCheckResponse::NOT_SERVING);
    return grpc::Status::OK;
  }

 private:
  const Engine& engine_;
};

}  // namespace

Services MakeApiServices(Engine& engine, Gate& gate) {
  Services services;
  services.push_back(std::make_unique<BeliefHandlers>(engine, gate));
  services.push_back(std::make_unique<ContradictionHandlers>(engine, gate));
  services.push_back(std::make_unique<SessionHandlers>(engine, gate));
  return services;
}

std::unique_ptr<grpc::Service> MakeHealthService(const Engine& engine) {
  return std::make_unique<HealthHandlers>(engine);
}

}  // namespace forge::rpc
