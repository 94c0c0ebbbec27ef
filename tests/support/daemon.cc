#include "tests/support/daemon.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

namespace forge::testing {
namespace {

struct Socket {
  explicit Socket(int family) : fd(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0)) {}
  ~Socket() { close(fd); }

  template <typename Address>
  bool Connect(const Address& address) const {
    return connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  }

  const int fd;
};

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

int FreePort() {
  const Socket probe(AF_INET);
  sockaddr_in address = Loopback(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(probe.fd, generic, size) != 0 || getsockname(probe.fd, generic, &size) != 0) {
    throw std::runtime_error("no port is free");
  }
  return ntohs(address.sin_port);
}

pid_t ListenerOf(const std::filesystem::path& socket_path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  socket_path.string().copy(address.sun_path, sizeof address.sun_path - 1);
  const Socket probe(AF_UNIX);
  ucred peer{};
  socklen_t size = sizeof peer;
  return probe.Connect(address) && getsockopt(probe.fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.pid : 0;
}

Daemon::Daemon(DaemonOptions options) : options_(std::move(options)), port_(options_.tcp ? FreePort() : 0) {
  address_ = options_.tcp ? "127.0.0.1:" + std::to_string(port_) : "unix:" + (scratch_dir() / "socket").string();
  if (options_.start) Start();
}

std::vector<std::string> Daemon::command() const {
  std::vector<std::string> words = {kServerBinary, "--data-dir", data_dir(), "--listen", address_};
  if (!options_.store.empty()) words = {kServerBinary, "--store", options_.store, "--listen", address_};
  words.insert(words.end(), options_.flags.begin(), options_.flags.end());
  return words;
}

bool Daemon::Accepts() const {
  return options_.tcp ? Socket(AF_INET).Connect(Loopback(port_)) : ListenerOf(scratch_dir() / "socket") == pid();
}

void Daemon::Start() {
  process_ = std::make_unique<Process>(command());
  if (!Eventually([&] { return !process_->running() || Accepts(); }) || !process_->running()) {
    throw std::runtime_error("forge-server did not come up:\n" + log());
  }
}

int Daemon::Stop() {
  process_->Signal(SIGTERM);
  return process_->Wait().exit_code;
}

void Daemon::Kill() {
  process_->Signal(SIGKILL);
  process_->Wait();
}

void Daemon::Restart() {
  Kill();
  Start();
}

}  // namespace forge::testing
