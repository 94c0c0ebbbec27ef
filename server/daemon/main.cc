// forge-server's command line.

#include <sys/stat.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <iostream>
#include <map>
#include <span>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "client/defaults.h"
#include "server/base/help_format.h"
#include "server/base/logging.h"
#include "server/base/status.h"
#include "server/daemon/daemon.h"
#include "server/daemon/stores.h"
#include "storage/maintenance.h"

// Read by jemalloc. Without its thread, an idle daemon would keep the pages of the sessions that left memory.
extern "C" {
const char* malloc_conf = "background_thread:true";
}

namespace forge::daemon {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

constexpr char kExamples[] = R"(Examples:
  forge-server                       your own daemon, on a private socket
  forge-server --data-dir /srv/forge --listen 0.0.0.0:7411 --tls-cert cert.pem --tls-key key.pem --tokens tokens
  forge-server --store postgresql://forge@db/forge --listen 127.0.0.1:7411
  forge-server migrate /srv/forge postgresql://forge@db/forge
  forge-server repair --data-dir /srv/forge
  forge-server restore /backups/monday --data-dir /srv/forge)";

// An empty value, as from an unset shell variable, must not pass for an absent flag: that could turn off the tokens.
CLI::Option* AddText(CLI::App& app, const std::string& name, std::string& value, const std::string& type,
                     const std::string& help) {
  const auto not_empty = [](const std::string& text) -> std::string { return text.empty() ? "it is empty" : ""; };
  return app.add_option(name, value, help)->type_name(type)->check(not_empty);
}

// What looks like a database's settings, and so may hold a password.
bool MayHoldPassword(std::string_view text) {
  return text.find("://") != std::string_view::npos || text.find("password=") != std::string_view::npos;
}

// Taken for a folder, such a text would be made one, and logged.
std::string CheckFolder(const std::string& text) {
  return MayHoldPassword(text) ? "that is no folder; a database goes in --store, as postgresql://..." : "";
}

std::string CheckUrl(const std::string& text) {
  return storage::IsDatabaseUrl(text) ? "" : "expected a URL that starts with postgresql://";
}

std::string CheckStore(const std::string& text) { return MayHoldPassword(text) ? CheckUrl(text) : ""; }

std::string CheckHostAndPort(const std::string& text) {
  const size_t colon = text.rfind(':');
  uint32_t port = 0;
  const bool has_host = colon != std::string::npos && colon > 0 && text.find('/') == std::string::npos;
  return has_host && absl::SimpleAtoi(text.substr(colon + 1), &port) && port <= UINT16_MAX ? "" : "expected HOST:PORT";
}

// Turns a number with an optional unit into a plain number, from 1 to `largest`.
CLI::Validator Quantity(const std::map<std::string, int64_t>& units, int64_t largest) {
  return (CLI::AsNumberWithUnit(units) & CLI::Range(int64_t{1}, largest)).description("");
}

void AddLimit(CLI::App& app, std::string_view name, std::string_view meaning, size_t& value, int64_t largest) {
  static const std::map<std::string, int64_t> kByteUnits = {{"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}};
  const bool is_size = name.ends_with("bytes");
  app.add_option("--max-" + std::string(name), value, "The most " + std::string(meaning))
      ->transform(is_size ? Quantity(kByteUnits, largest) : CLI::Range(int64_t{1}, largest).description(""))
      ->type_name(is_size ? "SIZE" : "N")
      ->capture_default_str();
}

void AddLimitFlags(CLI::App& app, gate::Options& options) {
  constexpr int64_t kMostThreads = 100'000;
  app.option_defaults()->group("Limits (a SIZE may end in KiB, MiB or GiB)");
  for (const LimitInfo& info : kLimitTable) {
    AddLimit(app, info.name, info.meaning, options.limits.*info.limit,
             info.limit == &Limits::watchers ? kMostThreads : int64_t{1} << 50);
  }
  AddLimit(app, "request-bytes", "bytes in one request", options.request_bytes, 1 << 30);
  AddLimit(app, "concurrent-calls", "calls in progress, besides watches", options.concurrent_calls, kMostThreads);
}

CLI::Option* AddTime(CLI::App& app, const std::string& name, std::chrono::seconds& time, const std::string& help) {
  return app
      .add_option_function<int64_t>(
          name, [&time](int64_t seconds) { time = std::chrono::seconds(seconds); }, help)
      ->transform(Quantity({{"s", 1}, {"m", 60}, {"h", 3'600}}, INT32_MAX))
      ->type_name("TIME");
}

void AddDatabaseFlags(CLI::App& app, gate::Options& options) {
  app.option_defaults()->group("Several daemons");
  CLI::Option* store = AddText(app, "--store", options.store, "URL",
                               "Keep sessions in PostgreSQL, at postgresql://..., which other daemons may share")
                           ->check(CheckUrl)
                           ->excludes("--data-dir");
  AddText(app, "--peer-listen", options.peer_listen, "HOST:PORT",
          "Where those reach this one; by default any port of the address from which it reaches the database")
      ->check(CheckHostAndPort)
      ->needs(store);
  AddText(app, "--peer-advertise", options.peer_advertise, "HOST:PORT", "What they dial instead, as behind a NAT")
      ->check(CheckHostAndPort)
      ->needs(store);
  AddTime(app, "--lease", options.lease, "How long a silent daemon keeps its sessions; by default 3s")->needs(store);
}

void AddStorageFlags(CLI::App& app, gate::Options& options) {
  AddText(app, "--data-dir", options.data_dir, "DIR", "Where sessions are kept; by default the private daemon's folder")
      ->check(CheckFolder);
  AddText(app, "--backup-dir", options.backup_dir, "DIR", "Where backups go; by default backups/ in the data folder");
  AddText(app, "--vocabulary", options.vocabulary_file, "FILE",
          "Units, synonyms and verbs to add to the built-in ones");
  AddTime(app, "--idle-time", options.idle_time,
          "How long an unused session stays in memory, in s, m or h; by default 15m");
}

mode_t ParseMode(const std::string& text) {
  mode_t mode = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), mode, 8);
  if (error != std::errc() || *end != '\0' || mode > 0777) {
    throw CLI::ValidationError("--socket-mode", "expected an octal mode, such as 660");
  }
  return mode;
}

void AddAccessFlags(CLI::App& app, gate::Options& options) {
  app.option_defaults()->group("Access");
  app.add_option("--listen", options.listen, "unix:PATH or HOST:PORT, and may be repeated; by default a private socket")
      ->type_name("ADDR")
      ->allow_extra_args(false);
  CLI::Option* http =
      AddText(app, "--http-listen", options.http_listen, "HOST:PORT", "Serve the page, and the API as JSON");
  app.add_option("--http-host", options.http_hosts,
                 "Another name by which that is reached, as behind a proxy; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->needs(http);
  app.add_option_function<std::string>(
         "--socket-mode", [&](const std::string& text) { options.socket_mode = ParseMode(text); },
         "Who may use a Unix socket; by default 600, the daemon's user alone")
      ->type_name("MODE");
  CLI::Option* certificate =
      AddText(app, "--tls-cert", options.tls.certificate, "FILE", "The PEM chain for TLS on TCP");
  certificate->needs(AddText(app, "--tls-key", options.tls.key, "FILE", "Its private key")->needs(certificate));
  AddText(app, "--tls-client-ca", options.tls.client_ca, "FILE", "Admit only clients with a certificate from this CA")
      ->needs(certificate);
  AddText(app, "--tokens", options.tokens_file, "FILE",
          "Admit only these bearer tokens, one a line: TOKEN AUTHOR read|write [SESSION-PREFIX]");
  app.add_flag("--allow-insecure", options.allow_insecure, "Listen beyond loopback without TLS or authentication");
}

void AddMonitoringFlags(CLI::App& app, gate::Options& options, std::string& log_level, std::string& log_format) {
  app.option_defaults()->group("Monitoring");
  app.add_option("--log-level", log_level, "debug (every call), info, warning or error")
      ->transform(CLI::IsMember({"debug", "info", "warning", "error"}, CLI::ignore_case).description(""))
      ->type_name("LEVEL")
      ->capture_default_str();
  app.add_option("--log-format", log_format, "text (key=value) or json")
      ->transform(CLI::IsMember({"text", "json"}, CLI::ignore_case).description(""))
      ->type_name("FORMAT")
      ->capture_default_str();
  AddText(app, "--metrics-listen", options.metrics_listen, "HOST:PORT", "Serve Prometheus metrics at /metrics");
  AddText(app, "--health-listen", options.health_listen, "HOST:PORT", "Serve gRPC health here too, without TLS");
  app.add_flag("--public-monitoring", options.public_monitoring, "Let those two listen beyond loopback");
}

absl::Status Serve(const gate::Options& options, const std::string& log_level, const std::string& log_format) {
  using enum LogLevel;
  const std::map<std::string, LogLevel> levels = {
      {"debug", kDebug}, {"info", kInfo}, {"warning", kWarning}, {"error", kError}};
  SetUpLogging(levels.at(log_level), log_format == "json" ? LogFormat::kJson : LogFormat::kText);
  return RunDaemon(options);
}

absl::Status Repair(const std::string& data_dir) {
  const absl::StatusOr<storage::RepairReport> report = storage::Repair(data_dir);
  if (!report.ok()) return report.status();
  if (report->damage.empty()) {
    std::cout << data_dir << " is sound; nothing was changed.\n";
    return absl::OkStatus();
  }
  std::cout << "Damage: " << report->damage << "\n";
  for (const std::string& loss : report->dropped) std::cout << "Dropped: " << loss << "\n";
  if (report->dropped.empty()) std::cout << "Dropped: nothing that could be identified\n";
  std::cout << "Sessions kept: " << report->sessions_kept << "\nCommits kept: " << report->records_kept
            << "\nThe damaged files are in " << report->damaged_copy << "; delete them once you are content.\n";
  if (report->sessions_kept > 0) return absl::OkStatus();
  return absl::DataLossError("no session could be kept, and the folder is now empty; restore a backup if you have one");
}

absl::Status Restore(const std::string& backup, const std::string& data_dir) {
  absl::Status restored = storage::Restore(backup, data_dir);
  if (restored.ok()) std::cout << "Restored " << backup << " into " << data_dir << ".\n";
  return restored;
}

absl::Status MigrateAndReport(const std::string& from, const std::string& to) {
  SetUpLogging(LogLevel::kWarning, LogFormat::kText);
  FORGE_ASSIGN_OR_RETURN(const storage::CopyReport report, Migrate(from, to));
  std::cout << "Sessions: " << report.sessions << "\nCommits copied: " << report.records << "\n";
  if (report.only_in_target > 0) std::cout << "Sessions that only the target has: " << report.only_in_target << "\n";
  std::cout << "The source still has its copy. Start no daemon on it, or the two will part.\n";
  return absl::OkStatus();
}

// CLI11 quotes the arguments that it cannot place.
std::string WithoutPasswords(std::string message, std::span<char*> arguments) {
  for (std::string_view argument : arguments) {
    if (!MayHoldPassword(argument)) continue;
    if (argument.starts_with("--")) argument.remove_prefix(argument.find('=') + 1);
    message = absl::StrReplaceAll(message, {{std::string(argument), "(a URL)"}});
  }
  return message;
}

int Fail(std::string_view message, int exit_code) {
  std::cerr << "forge-server: " << message << "\n";
  return exit_code;
}

int Main(int argc, char** argv) {
  CLI::App app("The Forge daemon. It stays in the foreground, and stops on SIGTERM.", "forge-server");
  app.formatter(std::make_shared<HelpFormat>());
  app.set_version_flag("--version", "forge-server " FORGE_VERSION);
  gate::Options options;
  std::string backup;
  CLI::App* repair = app.add_subcommand("repair", "Keep what is sound in a damaged data folder, and say what is not");
  AddText(*repair, "--data-dir", options.data_dir, "DIR", "The data folder, which no daemon may have open")
      ->check(CheckFolder);
  CLI::App* restore = app.add_subcommand("restore", "Check a backup, and copy it into a new data folder");
  AddText(*restore, "backup", backup, "DIR", "The backup's folder")->required()->check(CheckFolder);
  AddText(*restore, "--data-dir", options.data_dir, "DIR", "The data folder, which must hold no data yet")
      ->check(CheckFolder);
  std::string from;
  std::string to;
  CLI::App* migrate = app.add_subcommand("migrate", "Copy every session from a data folder into PostgreSQL, or back");
  AddText(*migrate, "from", from, "DIR|URL", "Where they are, with no daemon running")->required()->check(CheckStore);
  AddText(*migrate, "to", to, "DIR|URL", "Where they go; it may hold other sessions")->required()->check(CheckStore);
  app.require_subcommand(0, 1)->footer(kExamples);

  std::string log_level = "info";
  std::string log_format = "text";
  AddStorageFlags(app, options);
  AddDatabaseFlags(app, options);
  AddAccessFlags(app, options);
  AddMonitoringFlags(app, options, log_level, log_format);
  AddLimitFlags(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return Fail(WithoutPasswords(error.what(), {argv, argv + argc}) + " (see forge-server --help)", kExitUsage);
  }

  if (!options.store.empty() && !app.get_subcommands().empty()) {
    return Fail("--store is for a daemon, not for " + app.get_subcommands()[0]->get_name(), kExitUsage);
  }
  if (options.data_dir.empty() && options.store.empty() && !*migrate) {
    const absl::StatusOr<std::filesystem::path> folder = client::DefaultDataDir();
    if (!folder.ok()) return Fail(std::string(folder.status().message()), kExitFailure);
    options.data_dir = *folder;
  }
  const absl::Status status = *repair    ? Repair(options.data_dir)
                              : *restore ? Restore(backup, options.data_dir)
                              : *migrate ? MigrateAndReport(from, to)
                                         : Serve(options, log_level, log_format);
  return status.ok() ? 0 : Fail(std::string(status.message()), kExitFailure);
}

}  // namespace
}  // namespace forge::daemon

int main(int argc, char** argv) {
  ::umask(S_IRWXG | S_IRWXO);
  try {
    return forge::daemon::Main(argc, argv);
  } catch (const std::exception& error) {
    return forge::daemon::Fail(error.what(), forge::daemon::kExitFailure);
  }
}
