#include "client/run/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "client/process.h"
#include "server/platform/system.h"

namespace forge::run {
namespace {

constexpr int kSignalBase = 128;
constexpr int kNotExecutable = 126;
constexpr int kNotFound = 127;
constexpr std::array kInterrupts = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
constexpr std::array kCaught = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE, SIGCHLD};

// For the handler.
std::atomic<pid_t> running = 0;
std::atomic<int> wake_up = -1;
std::atomic<bool> interrupted = false;

bool IsInterrupt(int number) { return std::ranges::count(kInterrupts, number) > 0; }

void OnSignal(int number, siginfo_t* info, void* /*context*/) {
  const int saved = errno;
  if (IsInterrupt(number)) interrupted = true;
  if (number == SIGCHLD) {
    [[maybe_unused]] const ssize_t written = write(wake_up, "", 1);
  } else if (const pid_t child = running; number != SIGPIPE && child > 0 && platform::SentByProcess(*info)) {
    kill(child, number);
  }
  errno = saved;
}

// Signals are held back until Release(). One that was being ignored stays so, for the command too, as under nohup.
class Handlers {
 public:
  Handlers() {
    struct sigaction action{};
    action.sa_sigaction = OnSignal;
    action.sa_flags = SA_SIGINFO;
    sigemptyset(&action.sa_mask);
    for (const int number : kCaught) sigaddset(&action.sa_mask, number);
    caught_ = action.sa_mask;
    sigprocmask(SIG_BLOCK, &caught_, nullptr);
    for (size_t i = 0; i < kCaught.size(); ++i) {
      sigaction(kCaught[i], nullptr, &before_[i]);
      if (before_[i].sa_handler != SIG_IGN || kCaught[i] == SIGCHLD) sigaction(kCaught[i], &action, nullptr);
    }
  }
  ~Handlers() {
    for (size_t i = 0; i < kCaught.size(); ++i) sigaction(kCaught[i], &before_[i], nullptr);
    Release();
  }
  Handlers(const Handlers&) = delete;
  Handlers& operator=(const Handlers&) = delete;

  void Release() const { sigprocmask(SIG_UNBLOCK, &caught_, nullptr); }

 private:
  sigset_t caught_{};
  std::array<struct sigaction, kCaught.size()> before_{};
};

bool WriteAll(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) return false;
    if (pollfd room{file, POLLOUT}; count < 0) poll(&room, 1, -1);
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

// One of the command's two streams, on its way to ours.
class Stream {
 public:
  Stream(size_t number, const Listener& listen) : number_(number), listen_(listen) {}

  int ours() const { return STDOUT_FILENO + static_cast<int>(number_); }
  client::Conduit& pipe() { return pipe_; }
  bool broken() const { return broken_; }

  // If nobody reads ours any more, the command finds that out as it would have.
  size_t PassOn() {
    std::array<char, 1 << 16> buffer;
    const ssize_t count = read(pipe_.reader.get(), buffer.data(), buffer.size());
    const std::string_view bytes(buffer.data(), std::max<ssize_t>(count, 0));
    broken_ = !WriteAll(ours(), bytes);
    listen_(number_, bytes);
    if (broken_ || count == 0 || (count < 0 && errno != EINTR)) pipe_.reader.Close();
    return bytes.size();
  }

  void Finish() {
    int waiting = 0;
    if (!pipe_.reader.ok() || ioctl(pipe_.reader.get(), FIONREAD, &waiting) != 0) return;
    while (waiting > 0 && pipe_.reader.ok()) waiting -= static_cast<int>(PassOn());
    pollfd state{pipe_.reader.get(), POLLIN};
    poll(&state, 1, 0);
    if (pipe_.reader.ok() && state.revents != POLLHUP) {
      client::Spawn({{"cat"}, {pipe_.reader.get(), ours(), ours()}, "/", /*detached=*/true}).IgnoreError();
    }
  }

 private:
  size_t number_;
  const Listener& listen_;
  client::Conduit pipe_{platform::Pipe()};
  bool broken_ = false;
};

// One pipe for both then keeps their order.
bool OutputsShareAFile() {
  struct stat out{};
  struct stat errors{};
  return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &errors) == 0 && out.st_dev == errors.st_dev &&
         out.st_ino == errors.st_ino;
}

Ending EndingOf(int wait_status, bool disturbed) {
  Ending ending{.signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0};
  ending.exit_status = ending.signal != 0 ? kSignalBase + ending.signal : WEXITSTATUS(wait_status);
  ending.unfinished = interrupted || IsInterrupt(ending.signal) || (disturbed && ending.exit_status != 0) ||
                      ending.exit_status == kNotExecutable || ending.exit_status == kNotFound;
  return ending;
}

}  // namespace

Ending Relay(const std::vector<std::string>& command, const Listener& listen) {
  const bool shared = OutputsShareAFile();
  Stream out(0, listen);
  Stream errors(1, listen);
  const client::Conduit bell(platform::Pipe());
  fcntl(bell.writer.get(), F_SETFL, O_NONBLOCK);
  wake_up = bell.writer.get();

  const Handlers handlers;
  const auto child =
      client::Spawn({command, {STDIN_FILENO, out.pipe().writer.get(), (shared ? out : errors).pipe().writer.get()}});
  if (!child.ok()) {
    return {.exit_status = absl::IsNotFound(child.status()) ? kNotFound : kNotExecutable,
            .unfinished = true,
            .why_not_started = std::string(child.status().message())};
  }
  running = *child;
  handlers.Release();
  for (Stream* stream : {&out, &errors}) stream->pipe().writer.Close();

  int wait_status = 0;
  for (bool ended = false; !ended;) {
    pollfd ready[] = {
        {out.pipe().reader.get(), POLLIN}, {errors.pipe().reader.get(), POLLIN}, {bell.reader.get(), POLLIN}};
    if (poll(ready, std::size(ready), -1) <= 0) continue;
    if (ready[0].revents != 0) out.PassOn();
    if (ready[1].revents != 0) errors.PassOn();
    char ring = 0;
    ended =
        ready[2].revents != 0 && read(bell.reader.get(), &ring, 1) > 0 && waitpid(*child, &wait_status, WNOHANG) != 0;
  }
  running = 0;
  for (Stream* stream : {&out, &errors}) stream->Finish();
  return EndingOf(wait_status, out.broken() || errors.broken());
}

void EndLikewise(const Ending& ending) {
  std::fflush(nullptr);
  if (ending.signal != 0) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(ending.signal, SIG_DFL);
    std::raise(ending.signal);
  }
  std::_Exit(ending.exit_status);
}

}  // namespace forge::run
