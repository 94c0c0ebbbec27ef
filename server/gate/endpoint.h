#pragma once

#include <sys/socket.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/base/file.h"

namespace forge::gate {

// A place to listen: unix:PATH or HOST:PORT.
class Endpoint {
 public:
  // Resolves the host, and changes nothing.
  static absl::StatusOr<Endpoint> Parse(const std::string& address);

  const std::string& address() const { return address_; }
  bool is_unix() const { return !socket_path_.empty(); }
  const std::filesystem::path& socket_path() const { return socket_path_; }

  // Whether only this machine can reach it.
  bool is_local() const;

  // For TCP: one of the host's addresses with the port, in digits.
  std::string Numeric() const;

  // Fails, saying why, if something else listens here. A Unix socket then stays ours for as long as this object
  // lasts, through PATH.lock; left to itself, gRPC would take over a live socket.
  absl::Status Claim();

  // Stands for the file now at a Unix socket's path. It is 0 for TCP, and when there is no file.
  ino_t SocketFile() const;

 private:
  struct SocketAddress {
    sockaddr_storage storage{};
    socklen_t size = 0;
    const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  };

  absl::Status ParseUnix();
  absl::Status ParseTcp();
  absl::Status ClaimSocket();
  absl::Status CheckPort() const;

  std::string address_;
  std::filesystem::path socket_path_;
  std::vector<SocketAddress> resolved_;
  std::optional<File> lock_;
};

}  // namespace forge::gate
