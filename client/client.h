// The C++ client of a Forge daemon.
//
//   absl::StatusOr<forge::client::Client> client = forge::client::Client::Create({.session = "slow-checkout"});
//   forge::v1::AddBeliefRequest request;
//   request.mutable_belief()->set_kind(forge::v1::BELIEF_KIND_OBSERVATION);
//   request.mutable_belief()->set_statement("The p99 latency is 840 ms");
//   absl::StatusOr<forge::v1::AddBeliefResponse> reply = client->Call(request);
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "errors.h"  // These three by their bare names, since they are installed in another folder: forge/client.
#include "methods.h"
#include "options.h"

namespace forge::client {

class Connection;

// Thread-safe, and cheap to copy: copies share one connection. Every call blocks. DetailsOf() explains a failure.
class Client {
 public:
  // Checks the options. The connection is made by the first call.
  static absl::StatusOr<Client> Create(Options options);

  const Options& options() const;

  // Makes any call that is not a stream. An empty session or author is taken from the options. A write without a
  // request id gets a new one, so that it happens once however often it is retried, across restarts too. A
  // deletion without a uid looks it up first, so that no retry can erase a successor of the same name. Where a
  // reply turns on whether a run is stale, it looks at the git work tree.
  template <typename Request>
  absl::StatusOr<ResponseTo<Request>> Call(Request request) const {
    if constexpr (requires { request.at_revision(); } && !requires { request.options(); }) {
      if (request.at_revision() == 0) request.set_at_revision(options().at_revision);
    } else if (options().at_revision != 0) {
      return NotInThePast();
    }
    if constexpr (std::is_same_v<Request, v1::DeleteSessionRequest>) {
      if (absl::Status status = Pin(request); !status.ok()) return status;
    }
    const std::string request_id = Complete(request);
    ResponseTo<Request> response;
    if (absl::Status status = Send(Method<Request>::kPath, request, request_id, response); !status.ok()) return status;
    if constexpr (requires { response.outcome(); }) {
      if (!response.outcome().tree_checks().empty()) CheckTrees(*response.mutable_outcome());
    }
    if constexpr (std::is_same_v<Request, v1::GetSessionStatusRequest>) {
      if (ShowTrees(response, request)) {
        if (absl::Status status = Send(Method<Request>::kPath, request, request_id, response); !status.ok())
          return status;
      }
    }
    return response;
  }

  // Joins the pages of a list into one reply, up to `limit` items; 0 means all. Its token leads to the rest.
  template <typename Request>
  absl::StatusOr<ResponseTo<Request>> List(Request request, size_t limit = 0) const {
    ResponseTo<Request> all;
    do {
      request.set_page_size(limit == 0 ? kLargestPage : std::min(kLargestPage, limit - ItemsIn(all)));
      const auto page = Call(request);
      if (!page.ok()) return page.status();
      all.MergeFrom(*page);
      all.set_next_page_token(page->next_page_token());
      request.set_page_token(page->next_page_token());
    } while (!all.next_page_token().empty() && (limit == 0 || ItemsIn(all) < limit));
    return all;
  }

  // Delivers each commit once, whole and in order, for as long as `receive` returns true and no stop is requested;
  // then it returns OK. Once it has begun it outlasts any outage, and never starts a daemon. A message with
  // `started` marks each connection. It fails with ERROR_REASON_WRONG_STATE if a restore has undone what it delivered.
  absl::Status Watch(v1::WatchRequest request, const std::function<bool(const v1::WatchResponse&)>& receive,
                     const std::stop_token& stop = {}) const;

  // Hands `write` the session's export, piece by piece, and stops at its first failure.
  absl::Status Export(v1::ExportSessionRequest request,
                      const std::function<absl::Status(const v1::ExportSessionResponse&)>& write) const;

  // Creates the request's session from the whole of an export. The request's own `data` is not used.
  absl::StatusOr<v1::ImportSessionResponse> Import(v1::ImportSessionRequest request, std::string_view data) const;

 private:
  static constexpr size_t kLargestPage = 1000;

  explicit Client(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}

  // Fills in what the caller left out. Returns the request id of a write, and nothing for a read.
  template <typename Request>
  std::string Complete(Request& request) const {
    if constexpr (requires { request.all_sessions(); }) {
      if (request.all_sessions()) return {};
    }
    if constexpr (requires { request.session(); }) {
      if (request.session().empty()) request.set_session(options().session);
    }
    if constexpr (requires { request.options(); }) {
      return CompleteWrite(*request.mutable_options());
    } else {
      return {};
    }
  }
  std::string CompleteWrite(v1::WriteOptions& write) const;
  absl::Status Pin(v1::DeleteSessionRequest& request) const;
  static absl::Status NotInThePast();
  static void CheckTrees(v1::Outcome& outcome);
  // Adds the wanted work trees to a request that has none. Returns whether there is reason to ask again.
  static bool ShowTrees(const v1::GetSessionStatusResponse& reply, v1::GetSessionStatusRequest& request);

  absl::Status Send(const char* method, const google::protobuf::Message& request, const std::string& request_id,
                    google::protobuf::Message& response) const;
  static size_t ItemsIn(const google::protobuf::Message& page);

  std::shared_ptr<Connection> connection_;
};

}  // namespace forge::client
