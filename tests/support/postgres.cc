#include "tests/support/postgres.h"

#include <unistd.h>

#include <csignal>
#include <stdexcept>

#include "tests/support/daemon.h"

namespace forge::testing {
namespace {

namespace fs = std::filesystem;

constexpr uid_t kNobody = 65534;

// PostgreSQL refuses to run as root.
std::vector<std::string> Command(const std::string& program, const std::vector<std::string>& arguments) {
  fs::path newest;
  for (const auto& version : fs::directory_iterator("/usr/lib/postgresql")) {
    if (fs::exists(version.path() / "bin/postgres")) newest = std::max(newest, version.path());
  }
  const std::string nobody = std::to_string(kNobody);
  std::vector<std::string> words = {"setpriv", "--pdeathsig=QUIT"};
  if (geteuid() == 0) words.insert(words.end(), {"--reuid=" + nobody, "--regid=" + nobody, "--clear-groups"});
  words.push_back(newest / "bin" / program);
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

std::string Run(const std::string& program, const std::vector<std::string>& arguments) {
  const ProcessResult result = RunProcess(Command(program, arguments), {.environment = {{"HOME", "/nonexistent"}}});
  if (result.exit_code != 0) throw std::runtime_error(program + " failed:\n" + result.err);
  return result.out;
}

}  // namespace

Postgres::Postgres() : port_(FreePort()) {
  if (geteuid() == 0 && chown(folder_.path().c_str(), kNobody, kNobody) != 0) throw std::runtime_error("cannot chown");
}

std::string Postgres::UrlOf(const std::vector<int>& ports) {
  std::string hosts;
  for (const int port : ports) hosts += (hosts.empty() ? "" : ",") + ("127.0.0.1:" + std::to_string(port));
  return std::string("postgresql://forge:") + kPassword + "@" + hosts + "/postgres";
}

void Postgres::Start() {
  if (!fs::exists(data())) {
    const std::string password = folder_.Write("password", kPassword);
    fs::permissions(password, fs::perms::others_read, fs::perm_options::add);
    Run("initdb", {"--no-sync", "--no-locale", "--encoding=UTF8", "--wal-segsize=1", "--username=forge",
                   "--auth=password", "--pwfile=" + password, data()});
  }
  process_ = std::make_unique<Process>(Command(
      "postgres", {"-D", data(), "-h", "127.0.0.1", "-p", std::to_string(port_), "-k", "", "-c", "shared_buffers=32MB",
                   "-c", "wal_keep_size=64MB", "-c", "wal_retrieve_retry_interval=100ms"}));
  const auto ready = [&] { return process_->err().find("system is ready to accept") != std::string::npos; };
  if (!Eventually([&] { return !process_->running() || ready(); }) || !ready()) {
    throw std::runtime_error("PostgreSQL did not come up:\n" + process_->err());
  }
}

void Postgres::Stop() {
  process_->Signal(SIGINT);
  process_->Wait();
}

void Postgres::Crash() {
  if (!process_) return;
  process_->Signal(SIGQUIT);
  process_->Wait();
}

void Postgres::Follow(const Postgres& primary) {
  Crash();
  fs::remove_all(data());
  primary.Query("ALTER SYSTEM SET synchronous_standby_names = '*'");
  primary.Query("SELECT pg_reload_conf()");
  Run("pg_basebackup", {"--dbname", primary.url(), "--pgdata", data(), "--write-recovery-conf", "--checkpoint=fast",
                        "--no-sync", "--no-manifest"});
  Start();
  if (!Eventually([&] { return primary.Query("SELECT sync_state FROM pg_stat_replication") == "sync"; })) {
    throw std::runtime_error("the standby does not follow:\n" + process_->err());
  }
}

std::string Postgres::Query(const std::string& statement) const {
  std::string printed = Run("psql", {"--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "-c", statement, url()});
  if (printed.ends_with('\n')) printed.pop_back();
  return printed;
}

}  // namespace forge::testing
