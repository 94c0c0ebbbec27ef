// What a running command has at hand, and the three ways in which the tables make a handler.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "client/cli/command.h"
#include "client/cli/json.h"
#include "client/cli/screen.h"
#include "client/client.h"

namespace forge::cli {

// Shows a reply to people.
template <typename Request>
using Printer = void (*)(Screen&, const Request&, const client::ResponseTo<Request>&);

class Context {
 public:
  // Checks --color, --limit and --fail-on, before anything is sent.
  static absl::StatusOr<Context> Create(Arguments arguments);

  // Makes the client, from the global options. It sends nothing yet. `timeout` is for when --timeout is not given.
  absl::Status Connect(std::chrono::milliseconds timeout = client::Options().timeout);
  // These two require Connect().
  const client::Client& client() const { return client_.value(); }
  const std::string& session() const { return client().options().session; }

  // From --session or FORGE_SESSION. Empty if neither names one.
  std::string NamedSession() const;
  // For a command whose standard output is another's.
  Screen ErrorScreen() const;
  Screen& screen() { return screen_; }
  bool json() const { return Has("--json"); }

  bool Has(std::string_view name) const { return arguments_.contains(name); }
  std::string Value(std::string_view name, const std::string& otherwise = "") const;
  std::vector<std::string> Values(std::string_view name) const;
  size_t Limit(size_t otherwise) const { return limit_.value_or(otherwise); }

  // Sets the fields that the arguments name.
  absl::Status Fill(google::protobuf::Message& request) const;

  // Holds contradictions against --fail-on.
  void Judge(const google::protobuf::RepeatedPtrField<v1::Contradiction>& contradictions);
  void Alarm() { alarmed_ = true; }
  bool alarmed() const { return alarmed_; }

  template <typename Request>
  absl::Status Show(const Request& request, const absl::StatusOr<client::ResponseTo<Request>>& reply,
                    Printer<Request> print) {
    if (!reply.ok()) return reply.status();
    if constexpr (requires { reply->outcome(); }) Judge(reply->outcome().opened());
    if constexpr (requires { reply->contradictions(); }) Judge(reply->contradictions());
    json() ? PrintJson(*reply) : print(screen_, request, *reply);
    return absl::OkStatus();
  }

 private:
  Context(Arguments arguments, bool color);

  Arguments arguments_;
  absl::StatusOr<client::Client> client_;
  Screen screen_;
  std::optional<size_t> limit_;
  std::optional<v1::Severity> fail_on_;
  bool alarmed_ = false;
};

// Fills a request from the arguments, and hands it to `run`.
template <typename Request, typename Run>
Handler Takes(Run run) {
  return [run](Context& context) -> absl::Status {
    Request request;
    if constexpr (requires { request.set_session(""); }) request.set_session(context.session());
    if (absl::Status status = context.Fill(request); !status.ok()) return status;
    return run(context, request);
  };
}

// Sends the request, and shows the reply.
template <typename Request>
Handler Calls(Printer<Request> print) {
  return Takes<Request>([print](Context& context, const Request& request) {
    return context.Show(request, context.client().Call(request), print);
  });
}

// The same for a list, which is read up to --limit, or else up to `limit`. 0 means all of it.
template <typename Request>
Handler Lists(Printer<Request> print, size_t limit) {
  return Takes<Request>([print, limit](Context& context, const Request& request) {
    return context.Show(request, context.client().List(request, context.Limit(limit)), print);
  });
}

}  // namespace forge::cli
