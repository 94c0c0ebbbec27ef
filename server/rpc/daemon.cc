#include "server/rpc/daemon.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "server/claims/vocabulary.h"
#include "server/rpc/exposure.h"
#include "server/rpc/gate.h"
#include "server/rpc/logging.h"
#include "server/rpc/metrics.h"
#include "server/rpc/server.h"
#include "server/rpc/text_file.h"
#include "server/session/engine.h"
#include "server/session/errors.h"
#include "storage/open.h"

namespace forge::rpc {
namespace {

namespace fs = std::filesystem;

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

absl::StatusOr<std::unique_ptr<storage::Log>> OpenDataFolder(const std::string& directory) {
  const auto notify = [](const std::string& notice) { Log(LogLevel::kWarning, "storage", {{"message", notice}}); };
  return storage::OpenLog({.directory = directory, .notify = notify});
}

session::EngineOptions EngineOptionsFrom(const Options& options) {
  const fs::path backups =
      options.backup_dir.empty() ? fs::path(options.data_dir) / "backups" : fs::path(options.backup_dir);
  return {.limits = options.limits, .idle_time = options.idle_time, .backup_directory = fs::absolute(backups)};
}

void ReloadTokens(const std::string& path, Gate& gate) {
  if (path.empty()) return;
  absl::StatusOr<std::shared_ptr<const Tokens>> tokens = LoadTokens(path);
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

// The main thread's work while the others serve.
void KeepHouseUntilStopped(const sigset_t& signals, const Options& options, session::Engine& engine, Gate& gate) {
  const timespec interval{.tv_sec = std::clamp<time_t>(options.idle_time.count() / 4, 1, 60)};
  while (true) {
    const int number = ::sigtimedwait(&signals, nullptr, &interval);
    if (number == SIGTERM || number == SIGINT) return;
    if (number == SIGHUP) ReloadTokens(options.tokens_file, gate);
    EvictIdleSessions(engine);
  }
}

}  // namespace

absl::Status RunDaemon(const Options& options) {
  const sigset_t signals = PrepareProcess();
  FORGE_ASSIGN_OR_RETURN(const auto extended, LoadVocabulary(options.vocabulary_file));
  FORGE_ASSIGN_OR_RETURN(const Exposure exposure, PrepareExposure(options));
  FORGE_ASSIGN_OR_RETURN(const auto log, OpenDataFolder(options.data_dir));
  session::Engine engine(*log, extended ? *extended : claims::Vocabulary::BuiltIn(), EngineOptionsFrom(options));

  std::unique_ptr<Metrics> metrics;
  if (exposure.metrics) {
    FORGE_ASSIGN_OR_RETURN(metrics, Metrics::Serve(exposure.metrics->Numeric(), engine));
  }
  Gate gate(exposure.tokens, options.concurrent_calls, metrics.get());
  Server server(engine, gate);
  FORGE_RETURN_IF_ERROR(server.Start(options, exposure));

  Log(LogLevel::kInfo, "started",
      {{"version", FORGE_VERSION}, {"pid", std::to_string(::getpid())}, {"data_dir", options.data_dir}});
  KeepHouseUntilStopped(signals, options, engine, gate);
  Log(LogLevel::kInfo, "stopping");
  return absl::OkStatus();
}

}  // namespace forge::rpc
