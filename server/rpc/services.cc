// A handler for each row of methods.h, which takes its call through the gate to the engine's method of the same name.

#include "server/rpc/services.h"

#include <chrono>

#include "forge/v1/belief_service.grpc.pb.h"
#include "forge/v1/contradiction_service.grpc.pb.h"
#include "forge/v1/session_service.grpc.pb.h"
#include "server/api/errors.h"
#include "server/engine/engine.h"
#include "server/gate/gate.h"

namespace forge::rpc {
namespace {

using gate::Gate;
using grpc::ServerContext;
using session::Engine;

class GrpcCaller final : public gate::Caller {
 public:
  explicit GrpcCaller(const ServerContext& context) : context_(context) {}

  std::string_view authorization() const override {
    const auto header = context_.client_metadata().find("authorization");
    if (header == context_.client_metadata().end()) return {};
    return {header->second.data(), header->second.size()};
  }
  std::chrono::system_clock::time_point deadline() const override { return context_.deadline(); }
  std::string peer() const override { return context_.peer(); }

 private:
  bool LooksGone() override { return context_.IsCancelled(); }

  const ServerContext& context_;
};

grpc::Status ToGrpc(const absl::Status& status, ServerContext& context) {
  if (status.ok()) return grpc::Status::OK;
  for (const auto& [name, value] : MetadataOf(status)) context.AddTrailingMetadata(name, value);
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

template <typename Request>
std::string SessionOf(const Request& request) {
  if constexpr (requires { request.session(); }) return request.session();
  return {};
}

template <typename Api>
class Handlers : public Api::Service {
 public:
  Handlers(Engine& engine, Gate& gate) : engine_(engine), gate_(gate) {}

 protected:
  grpc::Status Serve(const Method& method, const std::string& session, ServerContext& context, Gate::Handler handler) {
    GrpcCaller caller(context);
    return ToGrpc(gate_.Serve(method, session, caller, handler), context);
  }

  template <typename Response, typename Produce>
  grpc::Status Stream(const Method& method, const std::string& session, ServerContext& context,
                      grpc::ServerWriter<Response>& writer, Produce produce) {
    return Serve(method, session, context, [&](const Call& call) {
      absl::Status still_allowed;
      const absl::Status ended = produce(call, [&](const Response& message) {
        still_allowed = gate_.Reauthorize(GrpcCaller(context), call);
        return still_allowed.ok() && writer.Write(message);
      });
      return still_allowed.ok() ? ended : still_allowed;
    });
  }

  Engine& engine_;
  Gate& gate_;
};

#define FORGE_UNARY(Name)                                                                                              \
  grpc::Status Name(ServerContext* context, const v1::Name##Request* request, v1::Name##Response* response) override { \
    return Serve(methods::k##Name, SessionOf(*request), *context, [&](const Call& call) {                              \
      return engine_.Answer(methods::k##Name, &Engine::Name, *request, call, response);                                \
    });                                                                                                                \
  }

#define FORGE_SENDS(Name)                                                                                  \
  grpc::Status Name(ServerContext* context, const v1::Name##Request* request,                              \
                    grpc::ServerWriter<v1::Name##Response>* writer) override {                             \
    return Stream(methods::k##Name, SessionOf(*request), *context, *writer,                                \
                  [&](const Call& call, const auto& sink) { return engine_.Name(*request, call, sink); }); \
  }

#define FORGE_RECEIVES(Name)                                                               \
  grpc::Status Name(ServerContext* context, grpc::ServerReader<v1::Name##Request>* reader, \
                    v1::Name##Response* response) override {                               \
    const auto source = [&](v1::Name##Request* piece) { return reader->Read(piece); };     \
    return Serve(methods::k##Name, {}, *context,                                           \
                 [&](const Call& call) { return engine_.Name(source, call, response); });  \
  }

#define FORGE_HANDLE(Name, access, shape) FORGE_##shape(Name)

class BeliefHandlers final : public Handlers<v1::BeliefService> {
 public:
  using Handlers::Handlers;
  FORGE_BELIEF_METHODS(FORGE_HANDLE)
};

class ContradictionHandlers final : public Handlers<v1::ContradictionService> {
 public:
  using Handlers::Handlers;
  FORGE_CONTRADICTION_METHODS(FORGE_HANDLE)
};

class SessionHandlers final : public Handlers<v1::SessionService> {
 public:
  using Handlers::Handlers;
  FORGE_SESSION_METHODS(FORGE_HANDLE)
};

}  // namespace

Services MakeApiServices(Engine& engine, Gate& gate) {
  Services services;
  services.push_back(std::make_unique<BeliefHandlers>(engine, gate));
  services.push_back(std::make_unique<ContradictionHandlers>(engine, gate));
  services.push_back(std::make_unique<SessionHandlers>(engine, gate));
  return services;
}

}  // namespace forge::rpc
