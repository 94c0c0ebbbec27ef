// An engine over the real log, called with requests in protobuf's text format.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_replace.h"
#include "google/protobuf/text_format.h"
#include "server/api/errors.h"
#include "server/claims/lexicon/vocabulary.h"
#include "server/engine/engine.h"
#include "tests/faults/faulty_disk.h"
#include "tests/support/files.h"

namespace forge::session {

using Ids = std::vector<std::string>;

template <typename Request, typename Response>
using Method = absl::Status (Engine::*)(const Request&, const Call&, Response*);

// A request for the session "s", unless the text names another.
template <typename Request>
Request Parse(const std::string& text) {
  Request request;
  if constexpr (requires { request.set_session(""); }) request.set_session("s");
  if (!google::protobuf::TextFormat::MergeFromString(text, &request)) throw std::invalid_argument(text);
  return request;
}

template <typename Messages>
Ids IdsOf(const Messages& messages) {
  Ids ids;
  for (const auto& message : messages) ids.push_back(message.id());
  return ids;
}

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename Value>
absl::Status StatusOf(const absl::StatusOr<Value>& result) {
  return result.status();
}

MATCHER_P2(Fails, reason, words, "fails with " + v1::ErrorReason_Name(reason) + " and the words " + words) {
  const absl::Status status = StatusOf(arg);
  *result_listener << "and the status is " << status;
  return !status.ok() && DetailsOf(status).reason == reason && status.message().find(words) != std::string::npos;
}

class EngineTest : public ::testing::Test {
 protected:
  EngineTest() {
    options_.clock = [this] { return std::chrono::system_clock::time_point(std::chrono::seconds(seconds_)); };
    Restart();
  }

  // Keeps nothing but the data folder. It takes up changes to `options_` and `vocabulary_`.
  void Restart() {
    engine_.reset();
    log_.reset();
    log_ = disk_.OpenLog({.directory = folder_.path() / "data"}).value();
    Reload();
  }
  // The same, but quicker, since the log stays open.
  void Reload() { engine_ = std::make_unique<Engine>(*log_, *vocabulary_, options_); }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Send(Method<Request, Response> method, const Request& request, const Call& call = {}) {
    Response response;
    FORGE_RETURN_IF_ERROR((*engine_.*method)(request, call, &response));
    return response;
  }
  template <typename Request, typename Response>
  absl::StatusOr<Response> Try(Method<Request, Response> method, const std::string& text = "", const Call& call = {}) {
    return Send(method, Parse<Request>(text), call);
  }
  // A failure throws, which fails the test.
  template <typename Request, typename Response>
  Response Do(Method<Request, Response> method, const std::string& text = "", const Call& call = {}) {
    return Try(method, text, call).value();
  }

  // `kind` is OBSERVATION, ACTION and so on; `more` holds further fields of the NewBelief.
  static std::string Said(const std::string& kind, const std::string& statement, const std::string& more = "") {
    return "{ kind: BELIEF_KIND_" + kind + " statement: '" + statement + "' " + more + " } ";
  }
  v1::AddBeliefResponse Add(const std::string& kind, const std::string& statement, const std::string& more = "",
                            const std::string& options = "") {
    return Do(&Engine::AddBelief, "belief " + Said(kind, statement, more) + "options {" + options + "}");
  }
  v1::AddBeliefResponse Observe(const std::string& statement, const std::string& more = "") {
    return Add("OBSERVATION", statement, more);
  }
  v1::Outcome Retract(const std::string& id) { return Do(&Engine::RetractBelief, "belief_id: '" + id + "'").outcome(); }
  v1::Outcome Restore(const std::string& id) { return Do(&Engine::RestoreBelief, "belief_id: '" + id + "'").outcome(); }

  v1::Belief Get(const std::string& id) { return Do(&Engine::GetBelief, "belief_id: '" + id + "'").belief(); }
  Ids Beliefs() { return IdsOf(Do(&Engine::ListBeliefs, "page_size: 1000").beliefs()); }
  Ids Open() { return IdsOf(Do(&Engine::ListContradictions, "page_size: 1000").contradictions()); }
  uint64_t Revision() { return Do(&Engine::ListCheckpoints).revision(); }

  // All that callers can see of a small session, apart from its name and uid.
  std::string Snapshot(const std::string& session = "s") {
    const std::string named = "session: '" + session + "' ";
    v1::GetSessionStatusResponse status = Do(&Engine::GetSessionStatus, named);
    status.clear_session();
    status.set_briefing(absl::StrReplaceAll(status.briefing(), {{"Session " + session, "Session"}}));
    return status.DebugString() + Do(&Engine::ListBeliefs, named + "page_size: 1000").DebugString() +
           Do(&Engine::ListContradictions, named + "page_size: 1000 include_closed: true").DebugString() +
           Do(&Engine::ListCheckpoints, named).DebugString();
  }

  testing::TempDir folder_;
  testing::FaultyDisk disk_;
  std::atomic<int64_t> seconds_ = 1'800'000'000;  // The engine's clock.
  EngineOptions options_;
  const claims::Vocabulary* vocabulary_ = &claims::Vocabulary::BuiltIn();
  std::unique_ptr<storage::Log> log_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace forge::session
