#include "client/private_daemon.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>

#include "client/defaults.h"
#include "client/descriptor.h"
#include "client/process.h"
#include "server/platform/system.h"

namespace forge::client {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

constexpr char kProgram[] = "forge-server";
// A daemon whose socket is gone, as after a logout, takes this long at most to notice and let go of the data folder.
constexpr auto kTimeToHandOver = 15s;
constexpr auto kHandOverPause = 250ms;
constexpr char kInUse[] = "is in use by another forge-server";
constexpr char kInUseAdvice[] = " (`forge-client daemon stop` stops a private daemon)";

// Polls until the condition holds, or gives up after a minute.
template <typename Condition>
bool Await(Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + 1min;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(2ms);
  }
  return true;
}

bool Listening() { return FindPrivateDaemon().value_or(0) != 0; }

absl::StatusOr<pid_t> SpawnDetached(std::string program, const Descriptor& log) {
  if (program.find('/') != std::string::npos) program = fs::absolute(program);
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  auto child = Spawn({{program}, {nothing.get(), log.get(), log.get()}, "/", /*detached=*/true});
  if (child.ok()) return child;
  return absl::UnavailableError("no daemon is running, and " + program + " cannot be started (" +
                                std::string(child.status().message()) +
                                "); install it, or give the address of a daemon");
}

absl::Status CannotOpen(const fs::path& file) {
  const std::string cause = std::strerror(errno);
  return absl::UnavailableError("cannot open " + file.string() + " (" + cause + ")");
}

// What lies before `offset` is from earlier daemons.
std::string LastLine(const fs::path& log, off_t offset) {
  std::ifstream in(log);
  in.seekg(offset);
  std::string last;
  for (std::string line; std::getline(in, line);) {
    if (!line.empty()) last = line;
  }
  return last;
}

absl::Status Start(const std::string& program, const fs::path& log) {
  const Descriptor output(open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!output.ok()) return CannotOpen(log);
  const off_t offset = lseek(output.get(), 0, SEEK_END);
  const auto child = SpawnDetached(program, output);
  if (!child.ok()) return child.status();
  bool exited = false;
  Await([&] {
    exited = waitpid(*child, nullptr, WNOHANG) != 0;
    return exited || Listening();
  });
  if (!exited) std::thread([pid = *child] { waitpid(pid, nullptr, 0); }).detach();
  if (Listening()) return absl::OkStatus();
  return absl::UnavailableError("the daemon did not start; " + log.string() + " ends with: " + LastLine(log, offset));
}

}  // namespace

absl::StatusOr<pid_t> FindPrivateDaemon() {
  const auto address = DefaultAddress();
  if (!address.ok()) return address.status();
  sockaddr_un name{.sun_family = AF_UNIX};
  address->copy(name.sun_path, sizeof name.sun_path - 1, std::strlen("unix:"));
  const Descriptor probe(platform::StreamSocket(AF_UNIX));
  if (connect(probe.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0) {
    if (errno != EPERM) return 0;
    return absl::UnavailableError("a sandbox forbids connecting to the daemon at " + *address +
                                  "; run this outside it, or let it reach that socket");
  }
  const pid_t process = platform::PeerProcess(probe.get());
  return process != 0 ? process : kHiddenProcess;
}

absl::Status EnsurePrivateDaemon(const std::string& program) {
  if (const absl::StatusOr<pid_t> daemon = FindPrivateDaemon(); !daemon.ok() || *daemon != 0) return daemon.status();
  const auto folder = PrivateRuntimeDir();
  if (!folder.ok()) return folder.status();

  const fs::path lock_file = *folder / "start.lock";
  const Descriptor lock(open(lock_file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock.ok()) return CannotOpen(lock_file);
  if (!Await([&] { return flock(lock.get(), LOCK_EX | LOCK_NB) == 0; })) {
    return absl::UnavailableError("another client is stuck starting the daemon; it holds " + lock_file.string());
  }
  if (Listening()) return absl::OkStatus();

  const auto give_up = std::chrono::steady_clock::now() + kTimeToHandOver;
  while (true) {
    absl::Status status = Start(program.empty() ? SiblingProgram(kProgram) : program, *folder / "forge.log");
    const std::string message(status.message());
    if (message.find(kInUse) == std::string::npos) return status;
    if (std::chrono::steady_clock::now() > give_up) return absl::UnavailableError(message + kInUseAdvice);
    std::this_thread::sleep_for(kHandOverPause);
  }
}

absl::StatusOr<pid_t> FindStrandedDaemon() {
  const auto folders = FindDataDirs();
  if (!folders.ok() || !DataDirInUse(folders->chosen)) return 0;
  const fs::path lock = folders->chosen / kDataLockFile;
  pid_t process = 0;
  std::ifstream(lock) >> process;

  // The id may be from another PID namespace, and a daemon that was given an address of its own is not ours to stop.
  bool holds_lock = false;
  bool is_private = false;
  for (const fs::path& file : platform::FilesOpenIn(process)) {
    std::error_code gone;
    holds_lock = holds_lock || fs::equivalent(file, lock, gone);
    is_private = is_private || file.filename().string().starts_with("forge.sock.lock");
  }
  if (holds_lock && is_private) return process;
  if (!DataDirInUse(folders->chosen)) return 0;
  return absl::FailedPreconditionError(folders->chosen.string() + " is in use by a forge-server that is not your " +
                                       "private daemon" + (holds_lock ? ", process " + std::to_string(process) : "") +
                                       "; stop it where it was started");
}

absl::StatusOr<pid_t> StopPrivateDaemon() {
  auto daemon = FindPrivateDaemon();
  if (daemon.ok() && *daemon == 0) daemon = FindStrandedDaemon();
  if (!daemon.ok() || *daemon == 0) return daemon;
  if (*daemon == kHiddenProcess)
    return absl::FailedPreconditionError("the daemon runs in another container; stop it there");
  const std::string name = "the daemon, process " + std::to_string(*daemon);
  if (kill(*daemon, SIGTERM) != 0 && errno != ESRCH) return absl::ErrnoToStatus(errno, "cannot stop " + name);
  if (!Await([&] { return platform::HasEnded(*daemon); }))
    return absl::DeadlineExceededError(name + ", is still stopping");
  return daemon;
}

}  // namespace forge::client
