#include "server/cluster/relay_service.h"

#include <fmt/format.h>

#include <map>

#include "absl/cleanup/cleanup.h"
#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/cluster/peer.grpc.pb.h"
#include "server/gate/places.h"

namespace forge::cluster {
namespace {

using session::Engine;
using Invoker = absl::Status (*)(Engine&, const std::string& request, const Call&, std::string* response);

template <typename Request, typename Response, absl::Status (Engine::*Unary)(const Request&, const Call&, Response*)>
absl::Status Invoke(Engine& engine, const std::string& bytes, const Call& call, std::string* answer) {
  Request request;
  Response response;
  if (!request.ParseFromString(bytes)) return InvalidField("request", "is unreadable");
  FORGE_RETURN_IF_ERROR((engine.*Unary)(request, call, &response));
  *answer = response.SerializeAsString();
  return absl::OkStatus();
}

#define FORGE_UNARY(Name) {#Name, Invoke<v1::Name##Request, v1::Name##Response, &Engine::Name>},
#define FORGE_SENDS(Name)
#define FORGE_RECEIVES(Name)
#define FORGE_INVOKER(Name, access, shape) FORGE_##shape(Name)

class RelayService final : public peer::Peer::Service {
 public:
  RelayService(Engine& engine, Owners& owners, size_t most_calls)
      : engine_(engine), owners_(owners), places_(most_calls) {}

  grpc::Status Relay(grpc::ServerContext* context, const peer::RelayRequest* request,
                     peer::RelayResponse* response) override {
    SeldomAsked gone;
    const Call call{.author = request->author(),
                    .session_prefix = request->session_prefix(),
                    .read_only = request->read_only(),
                    .deadline = context->deadline(),
                    .cancelled = [&] { return gone.Ask([&] { return context->IsCancelled(); }); }};
    const absl::Status status = CatchingFaults([&] { return Answer(*request, call, response->mutable_response()); });
    if (status.ok()) return grpc::Status::OK;
    const ErrorDetails details = DetailsOf(status);
    peer::RelayResponse::Failure& failure = *response->mutable_failure();
    failure.set_code(status.raw_code());
    failure.set_message(std::string(status.message()));
    failure.set_reason(details.reason);
    if (details.item) failure.set_item(*details.item);
    failure.set_field(details.field);
    return grpc::Status::OK;
  }

 private:
  absl::Status Answer(const peer::RelayRequest& request, const Call& call, std::string* response) {
    const auto invoker = invokers_.find(request.method());
    if (invoker == invokers_.end()) {
      return Error(v1::ERROR_REASON_WRONG_STATE,
                   fmt::format("the session's owner does not know {}; upgrade it", Quote(request.method())));
    }
    FORGE_RETURN_IF_ERROR(places_.Take(request.session()));
    const absl::Cleanup give_back = [&] { places_.GiveBack(request.session()); };
    return owners_.AnswerHere(request.session(),
                              [&] { return invoker->second(engine_, request.request(), call, response); });
  }

  Engine& engine_;
  Owners& owners_;
  gate::Places places_;
  const std::map<std::string_view, Invoker> invokers_ = {FORGE_METHODS(FORGE_INVOKER)};
};

}  // namespace

std::unique_ptr<grpc::Service> MakeRelayService(Engine& engine, Owners& owners, size_t most_calls) {
  return std::make_unique<RelayService>(engine, owners, most_calls);
}

}  // namespace forge::cluster
