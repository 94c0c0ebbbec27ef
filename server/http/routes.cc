#include "server/http/routes.h"

#include <map>
#include <utility>

#include "server/base/status.h"

namespace forge::http {
namespace {

using session::Engine;

template <typename Request, typename Response>
absl::Status Invoke(const Method& method, absl::Status (Engine::*unary)(const Request&, const Call&, Response*),
                    Engine& engine, const Call& call, const Traffic& traffic) {
  Response response;
  FORGE_RETURN_IF_ERROR(engine.Answer(method, unary, static_cast<const Request&>(traffic.first), call, &response));
  traffic.send(response);
  return absl::OkStatus();
}

template <typename Request, typename Response>
absl::Status Invoke(const Method& /*method*/,
                    absl::Status (Engine::*sends)(const Request&, const Call&, Engine::Sink<Response>), Engine& engine,
                    const Call& call, const Traffic& traffic) {
  return (engine.*sends)(static_cast<const Request&>(traffic.first), call,
                         [&](const Response& response) { return traffic.send(response); });
}

template <typename Request, typename Response>
absl::Status Invoke(const Method& /*method*/,
                    absl::Status (Engine::*receives)(Engine::Source<Request>, const Call&, Response*), Engine& engine,
                    const Call& call, const Traffic& traffic) {
  bool begun = false;
  const auto next = [&](Request* request) {
    if (std::exchange(begun, true)) return traffic.receive(request);
    *request = static_cast<const Request&>(traffic.first);
    return true;
  };
  Response response;
  FORGE_RETURN_IF_ERROR((engine.*receives)(next, call, &response));
  traffic.send(response);
  return absl::OkStatus();
}

}  // namespace

#define FORGE_ROUTE(Service, Name, shape)                                                           \
  {"/forge.v1." Service "Service/" #Name,                                                           \
   {&methods::k##Name, &v1::Name##Request::default_instance(), std::string_view(#shape) != "UNARY", \
    [](Engine& engine, const Call& call, const Traffic& traffic) {                                  \
      return Invoke(methods::k##Name, &Engine::Name, engine, call, traffic);                        \
    }}},
#define FORGE_BELIEF(Name, access, shape) FORGE_ROUTE("Belief", Name, shape)
#define FORGE_CONTRADICTION(Name, access, shape) FORGE_ROUTE("Contradiction", Name, shape)
#define FORGE_SESSION(Name, access, shape) FORGE_ROUTE("Session", Name, shape)

const Route* FindRoute(std::string_view path) {
  static const auto& routes = *new std::map<std::string_view, Route>{FORGE_BELIEF_METHODS(
      FORGE_BELIEF) FORGE_CONTRADICTION_METHODS(FORGE_CONTRADICTION) FORGE_SESSION_METHODS(FORGE_SESSION)};
  const auto found = routes.find(path);
  return found == routes.end() ? nullptr : &found->second;
}

}  // namespace forge::http
