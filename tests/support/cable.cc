#include "tests/support/cable.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <future>
#include <list>
#include <stdexcept>

namespace forge::testing {
namespace {

using namespace std::chrono_literals;

constexpr int kLookMillis = 20;

int NewSocket() { return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0); }

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// False once either end has closed.
bool Pass(int from, int to) {
  std::array<char, 1 << 16> buffer;
  const ssize_t size = recv(from, buffer.data(), buffer.size(), 0);
  return size > 0 && send(to, buffer.data(), size, MSG_NOSIGNAL) == size;
}

}  // namespace

Cable::Cable(int target_port) : target_port_(target_port), listener_(NewSocket()) {
  sockaddr_in address = Loopback(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::runtime_error("the cable cannot listen");
  }
  port_ = ntohs(address.sin_port);
  acceptor_ = std::jthread([this](const std::stop_token& stop) { Accept(stop); });
}

Cable::~Cable() {
  acceptor_ = {};
  close(listener_);
}

void Cable::Accept(const std::stop_token& stop) {
  std::list<std::future<void>> carriers;
  while (!stop.stop_requested()) {
    carriers.remove_if([](const auto& carrier) { return carrier.wait_for(0s) == std::future_status::ready; });
    pollfd waiting{.fd = listener_, .events = POLLIN};
    if (poll(&waiting, 1, kLookMillis) <= 0) continue;
    const int near = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
    if (near >= 0) carriers.push_back(std::async(std::launch::async, &Cable::Carry, this, stop, near));
  }
}

void Cable::Carry(const std::stop_token& stop, int near) const {
  const int far = NewSocket();
  const sockaddr_in target = Loopback(target_port_);
  const int on = 1;
  for (const int end : {near, far}) setsockopt(end, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  bool open = connect(far, reinterpret_cast<const sockaddr*>(&target), sizeof target) == 0;
  while (open && !stop.stop_requested()) {
    std::array<pollfd, 2> ends = {{{.fd = near, .events = POLLIN}, {.fd = far, .events = POLLIN}}};
    poll(ends.data(), ends.size(), kLookMillis);
    if (cut_) {
      std::this_thread::sleep_for(1ms * kLookMillis);
    } else {
      open = (ends[0].revents == 0 || Pass(near, far)) && (ends[1].revents == 0 || Pass(far, near));
    }
  }
  close(near);
  close(far);
}

}  // namespace forge::testing
