#include "server/gate/endpoint.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "server/api/errors.h"
#include "server/platform/system.h"

namespace forge::gate {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kUnixScheme = "unix:";

absl::Status CannotListen(const std::string& address, std::string_view why) {
  return absl::FailedPreconditionError(fmt::format("cannot listen on {}: {}", address, why));
}

// The errno with which `operation` fails on a new socket, or 0.
int Try(int (*operation)(int, const sockaddr*, socklen_t), const sockaddr* address, socklen_t size) {
  const int probe = platform::StreamSocket(address->sa_family);
  if (probe < 0) return errno;
  const absl::Cleanup close = [probe] { ::close(probe); };
  ::fcntl(probe, F_SETFL, O_NONBLOCK);
  const int on = 1;
  ::setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  return operation(probe, address, size) == 0 ? 0 : errno;
}

bool IsLoopback(const sockaddr* address) {
  if (address->sa_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr);
  }
  return ntohl(reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

}  // namespace

absl::StatusOr<Endpoint> Endpoint::Parse(const std::string& address) {
  Endpoint endpoint;
  endpoint.address_ = address;
  FORGE_RETURN_IF_ERROR(address.starts_with(kUnixScheme) ? endpoint.ParseUnix() : endpoint.ParseTcp());
  return endpoint;
}

absl::Status Endpoint::ParseUnix() {
  std::string path = address_.substr(kUnixScheme.size());
  if (path.starts_with("///")) path.erase(0, 2);
  sockaddr_un name{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof name.sun_path) {
    return CannotListen(address_, fmt::format("a socket's path is 1 to {} bytes long", sizeof name.sun_path - 1));
  }
  path.copy(name.sun_path, path.size());
  std::memcpy(&resolved_.emplace_back(SocketAddress{.size = sizeof name}).storage, &name, sizeof name);
  socket_path_ = path;
  return absl::OkStatus();
}

absl::Status Endpoint::ParseTcp() {
  const size_t colon = address_.rfind(':');
  std::string host = address_.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  uint32_t port = 0;
  if (colon == std::string::npos || host.empty() || (!bracketed && host.find_first_of(":/") != std::string::npos) ||
      !absl::SimpleAtoi(address_.substr(colon + 1), &port) || port == 0 || port > UINT16_MAX) {
    return CannotListen(address_, "write unix:PATH or HOST:PORT, such as 127.0.0.1:7411 or [::1]:7411");
  }
  if (bracketed) host = host.substr(1, host.size() - 2);

  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found); error != 0) {
    return CannotListen(address_, ::gai_strerror(error));
  }
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    std::memcpy(&resolved_.emplace_back(SocketAddress{.size = entry->ai_addrlen}).storage, entry->ai_addr,
                entry->ai_addrlen);
  }
  ::freeaddrinfo(found);
  return absl::OkStatus();
}

bool Endpoint::is_local() const {
  return is_unix() ||
         std::all_of(resolved_.begin(), resolved_.end(), [](const auto& entry) { return IsLoopback(entry.get()); });
}

std::string Endpoint::Numeric() const {
  // IPv4 first, since a machine may know an IPv6 address for localhost and have no IPv6.
  const auto lower_family = [](const auto& a, const auto& b) { return a.storage.ss_family < b.storage.ss_family; };
  const SocketAddress& first = *std::min_element(resolved_.begin(), resolved_.end(), lower_family);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  ::getnameinfo(first.get(), first.size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
  return first.storage.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host.data(), port.data())
                                             : fmt::format("{}:{}", host.data(), port.data());
}

ino_t Endpoint::SocketFile() const {
  struct stat file{};
  return ::stat(socket_path_.c_str(), &file) == 0 ? file.st_ino : 0;
}

absl::Status Endpoint::Claim() { return is_unix() ? ClaimSocket() : CheckPort(); }

absl::Status Endpoint::ClaimSocket() {
  std::error_code missing;
  const fs::file_status present = fs::symlink_status(socket_path_, missing);
  if (fs::exists(present) && !fs::is_socket(present)) return CannotListen(address_, "it exists, and is not a socket");
  if (socket_path_.has_parent_path()) FORGE_RETURN_IF_ERROR(CreatePrivateFolder(socket_path_.parent_path()));
  FORGE_ASSIGN_OR_RETURN(File lock, File::Lock(socket_path_.string() + ".lock", "the socket " + socket_path_.string()));
  // A socket that refuses is what a killed daemon left behind, and gRPC replaces it.
  const int error = Try(::connect, resolved_[0].get(), resolved_[0].size);
  if (error != ENOENT && error != ECONNREFUSED) {
    return CannotListen(address_, error == 0 ? "it is in use by another program" : std::strerror(error));
  }
  lock_.emplace(std::move(lock));
  return absl::OkStatus();
}

// gRPC is content with some of a host's addresses, so two daemons could split "localhost" between them.
absl::Status Endpoint::CheckPort() const {
  int error = 0;
  bool usable = false;
  for (const SocketAddress& entry : resolved_) {
    error = Try(::bind, entry.get(), entry.size);
    if (error == EADDRINUSE) return CannotListen(address_, "the port is in use; stop what holds it, or choose another");
    usable = usable || error == 0;
  }
  return usable ? absl::OkStatus() : CannotListen(address_, std::strerror(error));
}

}  // namespace forge::gate
