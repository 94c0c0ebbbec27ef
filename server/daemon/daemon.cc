#include "server/daemon/daemon.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <thread>
#include <vector>

#include "server/api/errors.h"
#include "server/base/logging.h"
#include "server/base/text_file.h"
#include "server/claims/lexicon/vocabulary.h"
#include "server/cluster/node.h"
#include "server/daemon/stores.h"
#include "server/engine/engine.h"
#include "server/gate/gate.h"
#include "server/gate/listeners.h"
#include "server/gate/metrics.h"
#include "server/http/front.h"
#include "server/platform/system.h"
#include "server/rpc/server.h"

namespace forge::daemon {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kLongestStop{8};

// Returns the signals that the main thread waits for. Every later thread inherits their being blocked.
sigset_t PrepareProcess() {
  // A closed log, or a limit on the size of files, is then a failed write and not the end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  // The usual 1,024 descriptors are few for the database's tables and a connection for each agent.
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }

  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, number);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

// Null without a file.
absl::StatusOr<std::unique_ptr<claims::Vocabulary>> LoadVocabulary(const std::string& path) {
  if (path.empty()) return nullptr;
  FORGE_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, "the vocabulary"));
  absl::StatusOr<claims::Vocabulary> vocabulary = claims::Vocabulary::Extended(text);
  if (!vocabulary.ok()) return absl::InvalidArgumentError(path + ", " + std::string(vocabulary.status().message()));
  return std::make_unique<claims::Vocabulary>(*std::move(vocabulary));
}

session::EngineOptions EngineOptionsFrom(const gate::Options& options) {
  session::EngineOptions engine{.limits = options.limits, .idle_time = options.idle_time};
  if (!options.backup_dir.empty()) {
    engine.backup_directory = fs::absolute(options.backup_dir);
  } else if (options.store.empty()) {
    engine.backup_directory = fs::absolute(options.data_dir) / "backups";
  }
  return engine;
}

absl::Status JoinOthers(const gate::Options& options, cluster::Node& node) {
  return node.Start({.listen = options.peer_listen,
                     .advertise = options.peer_advertise,
                     .lease = options.lease,
                     .request_bytes = options.request_bytes,
                     .concurrent_calls = options.concurrent_calls});
}

void ReloadTokens(const std::string& path, gate::Gate& gate) {
  if (path.empty()) return;
  absl::StatusOr<std::shared_ptr<const gate::Tokens>> tokens = gate::LoadTokens(path);
  if (tokens.ok()) {
    gate.ReplaceTokens(*std::move(tokens));
  } else {
    Log(LogLevel::kError, "tokens_kept", {{"message", std::string(tokens.status().message())}});
  }
}

void EvictIdleSessions(session::Engine& engine) {
  const size_t evicted = engine.EvictIdle();
  if (evicted > 0) Log(LogLevel::kInfo, "evicted", {{"sessions", std::to_string(evicted)}});
}

// Tells when no client can connect any more, as after a logout has removed the runtime folder.
class Reachability {
 public:
  explicit Reachability(const std::vector<gate::Endpoint>& endpoints) {
    for (const gate::Endpoint& endpoint : endpoints) sockets_.emplace_back(&endpoint, endpoint.SocketFile());
  }

  bool lost() const {
    return std::ranges::all_of(sockets_, [](const auto& socket) {
      return socket.first->is_unix() && socket.first->SocketFile() != socket.second;
    });
  }

 private:
  std::vector<std::pair<const gate::Endpoint*, ino_t>> sockets_;
};

enum class Ending : uint8_t { kSignal, kUnreachable };

// The main thread's work while the others serve.
Ending KeepHouse(const sigset_t& signals, const gate::Options& options, const Reachability& reachability,
                 session::Engine& engine, gate::Gate& gate) {
  const int64_t seconds_between_evictions = std::clamp<int64_t>(options.idle_time.count() / 4, 1, 60);
  for (int64_t seconds = 1; !reachability.lost(); ++seconds) {
    const int number = platform::AwaitSignal(signals, std::chrono::seconds(1));
    if (number == SIGTERM || number == SIGINT) return Ending::kSignal;
    if (number == SIGHUP) ReloadTokens(options.tokens_file, gate);
    if (seconds % seconds_between_evictions == 0) EvictIdleSessions(engine);
  }
  return Ending::kUnreachable;
}

// All that was acknowledged is on disk, so a stop that cannot be orderly in time loses nothing by being abrupt.
void ExitSoonWhateverHappens() {
  std::thread([] {
    std::this_thread::sleep_for(kLongestStop);
    Log(LogLevel::kWarning, "stopped_abruptly", {{"message", "a call or the disk did not finish in time"}});
    std::_Exit(0);
  }).detach();
}

}  // namespace

absl::Status RunDaemon(const gate::Options& options) {
  const sigset_t signals = PrepareProcess();
  FORGE_ASSIGN_OR_RETURN(const auto extended, LoadVocabulary(options.vocabulary_file));
  FORGE_ASSIGN_OR_RETURN(const gate::Listeners listeners, gate::PrepareListeners(options));
  FORGE_ASSIGN_OR_RETURN(const Store store,
                         OpenStore(options.store.empty() ? options.data_dir : options.store, options.lease));
  http::Front* page = nullptr;  // Set before any call can come.
  session::EngineOptions engine_options = EngineOptionsFrom(options);
  engine_options.open_page = [&page](v1::OpenPageResponse* response) { return page->OpenPage(response); };
  session::Engine engine(*store.log, extended ? *extended : claims::Vocabulary::BuiltIn(), std::move(engine_options));

  std::unique_ptr<gate::Metrics> metrics;
  if (listeners.metrics) {
    FORGE_ASSIGN_OR_RETURN(metrics, gate::Metrics::Serve(listeners.metrics->Numeric(), engine));
  }
  std::optional<cluster::Node> node;
  if (store.shared != nullptr) node.emplace(engine, *store.shared);
  gate::Gate gate(listeners.tokens, options.concurrent_calls, metrics.get());
  http::Front front(engine, gate, options, listeners);
  page = &front;
  rpc::Server server(engine, gate);  // It goes first, and waits for the calls of both.
  if (node) FORGE_RETURN_IF_ERROR(JoinOthers(options, *node));
  FORGE_RETURN_IF_ERROR(front.Start());
  FORGE_RETURN_IF_ERROR(server.Start(options, listeners));
  const Reachability reachability(listeners.api);

  Log(LogLevel::kInfo, "started",
      {{"version", FORGE_VERSION},
       {"pid", std::to_string(::getpid())},
       store.shared != nullptr ? LogField("store", "postgresql") : LogField("data_dir", options.data_dir)});
  const Ending ending = KeepHouse(signals, options, reachability, engine, gate);
  ExitSoonWhateverHappens();
  engine.Shutdown();
  if (store.shared != nullptr) store.shared->Leave();
  if (ending == Ending::kUnreachable) {
    Log(LogLevel::kWarning, "stopping", {{"message", "the socket has been removed, so no client can connect"}});
    server.FinishCalls();
    std::_Exit(0);  // gRPC would remove whatever is at the socket's path, which may be another daemon's by now.
  }
  Log(LogLevel::kInfo, "stopping");
  return absl::OkStatus();
}

}  // namespace forge::daemon
