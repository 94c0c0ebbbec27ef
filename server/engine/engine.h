// Everything that the daemon does, without the transport.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "forge/v1/belief_service.pb.h"
#include "forge/v1/contradiction_service.pb.h"
#include "forge/v1/session_service.pb.h"
#include "server/api/call.h"
#include "server/api/limits.h"
#include "server/api/methods.h"

namespace forge::claims {
class Vocabulary;
}
namespace forge::storage {
class Log;
}

namespace forge::session {

class Sessions;

struct EngineOptions {
  Limits limits;
  // How long a session stays in memory after its last use.
  std::chrono::seconds idle_time = std::chrono::minutes(15);
  // Where CreateBackup makes its folders. It is created when first needed. Without one, backups are refused.
  std::string backup_directory;
  // Answers OpenPage, from any thread.
  std::function<absl::Status(v1::OpenPageResponse*)> open_page;
  // Stamps commits and measures idleness. It is called from any thread.
  std::function<std::chrono::system_clock::time_point()> clock = [] { return std::chrono::system_clock::now(); };
};

struct EngineStats {
  // Since the engine was made.
  uint64_t commits = 0;
  uint64_t beliefs_added = 0;
  uint64_t contradictions_opened = 0;
  uint64_t retries_answered = 0;
  uint64_t session_loads = 0;
  uint64_t session_evictions = 0;
  // Now.
  size_t sessions_in_memory = 0;
  size_t memory_bytes = 0;  // An estimate.
  size_t watchers = 0;
};

// Takes calls to the daemon that should answer them, where several share a log. Thread-safe.
class Router {
 public:
  using Message = google::protobuf::MessageLite;

  virtual ~Router() = default;

  // Has `here` or another daemon fill in the response. An empty `session` stands for a search of them all.
  virtual absl::Status Route(const Method& method, const std::string& session, const Message& request, const Call& call,
                             Message* response, absl::FunctionRef<absl::Status()> here) = 0;
};

// One method for each row of methods.h; the proto files give the contracts. All are thread-safe, and block until what
// they return is on disk. Failures are those of errors.h; after one, the response holds nothing of use.
class Engine {
 public:
  // Returns false once the caller has gone. It may block; no lock is held meanwhile.
  template <typename Message>
  using Sink = absl::FunctionRef<bool(const Message&)>;
  // Overwrites its argument with the next message, or returns false at the end.
  template <typename Message>
  using Source = absl::FunctionRef<bool(Message*)>;

  // The log and the vocabulary must outlive the engine, and the engine its calls. It starts no thread.
  Engine(storage::Log& log, const claims::Vocabulary& vocabulary, EngineOptions options = {});
  ~Engine();

  // Watch runs until the caller goes or the engine shuts down, and so never returns OK.
#define FORGE_UNARY(Name) absl::Status Name(const v1::Name##Request&, const Call&, v1::Name##Response*);
#define FORGE_SENDS(Name) absl::Status Name(const v1::Name##Request&, const Call&, Sink<v1::Name##Response>);
#define FORGE_RECEIVES(Name) absl::Status Name(Source<v1::Name##Request>, const Call&, v1::Name##Response*);
#define FORGE_DECLARE(Name, access, shape) FORGE_##shape(Name)
  FORGE_METHODS(FORGE_DECLARE)
#undef FORGE_DECLARE
#undef FORGE_RECEIVES
#undef FORGE_SENDS
#undef FORGE_UNARY

  // How a transport calls a unary method: by way of the router, if there is one and the call needs a session in memory.
  template <typename Request, typename Response>
  absl::Status Answer(const Method& method, absl::Status (Engine::*unary)(const Request&, const Call&, Response*),
                      const Request& request, const Call& call, Response* response) {
    const auto here = [&] { return (this->*unary)(request, call, response); };
    if constexpr (requires { request.all_sessions(); }) {
      if (router_ != nullptr && request.all_sessions())
        return router_->Route(method, "", request, call, response, here);
    }
    if constexpr (requires { request.session(); }) {
      if (router_ != nullptr && Admits(call, request.session())) {
        return router_->Route(method, request.session(), request, call, response, here);
      }
    }
    return here();
  }

  // Call it before any call comes. The router must outlast them all.
  void set_router(Router* router) { router_ = router; }

  // Wakes the watchers of what other daemons have committed. With a shared log, call it several times a second.
  absl::Status HearOfOthers();

  // Ends the open watches and refuses new calls, both with ERROR_REASON_SHUTTING_DOWN. Other calls run to their end.
  void Shutdown();

  // Drops from memory the sessions that have been idle too long, and returns how many. Call it every so often.
  size_t EvictIdle();

  // OK, or why writes are being refused.
  absl::Status Health() const;
  EngineStats stats() const;

 private:
  bool Admits(const Call& call, const std::string& session) const;

  std::unique_ptr<Sessions> sessions_;
  Router* router_ = nullptr;
};

}  // namespace forge::session
