#include "tests/support/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <stdexcept>
#include <thread>

namespace forge::testing {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> Environment(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::string name = text.substr(0, text.find('='));
    if (!name.starts_with("FORGE_") && name != "NO_COLOR" && !added.contains(name)) entries.push_back(text);
  }
  for (const auto& [name, value] : added) entries.push_back(name + "=" + value);
  return entries;
}

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t Spawn(std::vector<std::string> command, std::vector<std::string> environment,
            const std::vector<std::string>& streams) {
  const std::vector<char*> argv = Pointers(command);
  const std::vector<char*> envp = Pointers(environment);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child != 0) return child;
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(127);
  for (int fd = 0; fd < 3; ++fd) dup2(open(streams[fd].c_str(), O_RDWR | O_APPEND | O_CLOEXEC), fd);
  execvpe(argv[0], argv.data(), envp.data());
  _exit(127);
}

// Leaves the child unreaped, so that its pid cannot pass to another process while we may still signal it.
int AwaitExit(pid_t child) {
  siginfo_t info{};
  while (waitid(P_PID, child, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

}  // namespace

Process::Process(std::vector<std::string> command, const ProcessOptions& options) {
  const std::vector<std::string> streams = {streams_.Write("in", options.input), streams_.Write("out", ""),
                                            streams_.Write("err", "")};
  // The death signal fires when the forking thread ends, so the child gets a thread that lasts as long as it does.
  std::promise<pid_t> promise;
  std::future<pid_t> spawned = promise.get_future();
  exit_code_ = std::async(std::launch::async, [&, started = std::move(promise)]() mutable {
    const pid_t child = Spawn(command, Environment(options.environment), streams);
    started.set_value(child);
    return child < 0 ? 127 : AwaitExit(child);
  });
  pid_ = spawned.get();
  if (pid_ < 0) throw std::runtime_error("cannot start " + command[0]);
}

Process::~Process() {
  Signal(SIGKILL);
  exit_code_.wait();
  waitpid(pid_, nullptr, 0);
}

bool Process::running() const { return exit_code_.wait_for(0s) != std::future_status::ready; }
std::string Process::out() const { return ReadFile(streams_.path() / "out"); }
std::string Process::err() const { return ReadFile(streams_.path() / "err"); }
void Process::Signal(int number) const { kill(pid_, number); }
ProcessResult Process::Wait() const { return {exit_code_.get(), out(), err()}; }

ProcessResult RunProcess(std::vector<std::string> command, const ProcessOptions& options) {
  return Process(std::move(command), options).Wait();
}

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(5ms);
  }
  return true;
}

}  // namespace forge::testing
