#include "client/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "server/platform/system.h"

namespace forge::client {
namespace {

using namespace std::chrono_literals;

absl::Status Failure(int error) {
  return {error == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kUnavailable, std::strerror(error)};
}

// It runs between fork and exec, so it may not allocate. It returns only on failure, with errno set.
void Become(const Launch& launch, char* const* arguments) {
  // A stream may be at the number that another is to get.
  std::array<int, 3> copies{};
  for (int fd = 0; fd < std::ssize(copies); ++fd) {
    copies[fd] = launch.streams[fd] == fd ? fd : fcntl(launch.streams[fd], F_DUPFD_CLOEXEC, copies.size());
  }
  for (int fd = 0; fd < std::ssize(copies); ++fd) {
    copies[fd] == fd ? fcntl(fd, F_SETFD, 0) : dup2(copies[fd], fd);
  }
  if (!launch.folder.empty() && chdir(launch.folder.c_str()) != 0) return;
  if (launch.detached) {
    setsid();
    platform::CloseOnExecFrom(STDERR_FILENO + 1);
    for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execvp(arguments[0], arguments);
}

int Reap(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

void ReadInto(Descriptor& stream, std::string& text) {
  std::array<char, 1 << 16> buffer;
  const ssize_t count = read(stream.get(), buffer.data(), buffer.size());
  if (count > 0) text.append(buffer.data(), count);
  if (count == 0 || (count < 0 && errno != EINTR)) stream.Close();
}

}  // namespace

absl::StatusOr<pid_t> Spawn(const Launch& launch) {
  std::vector<std::string> words = launch.command;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  Conduit report(platform::Pipe());
  const pid_t child = report.reader.ok() ? fork() : -1;
  if (child < 0) return Failure(errno);
  int error = 0;
  if (child == 0) {
    Become(launch, arguments.data());
    error = errno;
    _exit(write(report.writer.get(), &error, sizeof error) > 0 ? 1 : 2);
  }
  report.writer.Close();
  while (read(report.reader.get(), &error, sizeof error) < 0 && errno == EINTR) {
  }
  if (error == 0) return child;
  Reap(child);
  return Failure(error);
}

absl::StatusOr<Captured> Capture(std::vector<std::string> command, std::string_view input, Deadline deadline) {
  Conduit in(platform::SocketPair());  // Unlike a pipe, it can be written to with no risk of SIGPIPE.
  Conduit out(platform::Pipe());
  Conduit errors(platform::Pipe());
  if (!in.reader.ok() || !out.reader.ok() || !errors.reader.ok()) return Failure(errno);
  const auto child = Spawn({std::move(command), {in.reader.get(), out.writer.get(), errors.writer.get()}});
  if (!child.ok()) return child.status();
  for (Descriptor* theirs : {&in.reader, &out.writer, &errors.writer}) theirs->Close();

  Captured captured;
  while (out.reader.ok() || errors.reader.ok()) {
    if (std::chrono::steady_clock::now() > deadline) {
      kill(*child, SIGKILL);
      Reap(*child);
      return absl::DeadlineExceededError("it took too long");
    }
    if (input.empty()) in.writer.Close();
    pollfd ready[] = {{in.writer.get(), POLLOUT}, {out.reader.get(), POLLIN}, {errors.reader.get(), POLLIN}};
    if (poll(ready, std::size(ready), (50ms).count()) <= 0) continue;
    if (ready[0].revents != 0) {
      const ssize_t sent = send(in.writer.get(), input.data(), input.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (sent >= 0 || errno != EAGAIN) input.remove_prefix(sent < 0 ? input.size() : sent);
    }
    if (ready[1].revents != 0) ReadInto(out.reader, captured.output);
    if (ready[2].revents != 0) ReadInto(errors.reader, captured.errors);
  }
  in.writer.Close();
  captured.succeeded = Reap(*child) == 0;
  return captured;
}

std::string ShellLine(const std::vector<std::string>& command) {
  return absl::StrJoin(command, " ", [](std::string* line, const std::string& word) {
    const bool plain = !word.empty() && std::ranges::all_of(word, [](char c) {
      return absl::ascii_isalnum(c) || absl::StrContains("%+,-./:=@_", c);
    });
    *line += plain ? word : "'" + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + "'";
  });
}

std::string SiblingProgram(const std::string& name) {
  const std::filesystem::path sibling = platform::OwnProgram().replace_filename(name);
  return sibling.is_absolute() && access(sibling.c_str(), X_OK) == 0 ? sibling.string() : name;
}

}  // namespace forge::client
