#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include "server/api/limits.h"

namespace forge::gate {

// Paths of PEM files. All are empty without TLS.
struct TlsFiles {
  std::string certificate;
  std::string key;
  std::string client_ca;  // With it, every client must show a certificate that it signed.
};

// The daemon's command line, whose help says what each of these means. An empty string stands for an absent flag.
struct Options {
  std::string data_dir;
  std::string store;
  std::string peer_listen;
  std::string peer_advertise;
  std::chrono::seconds lease{3};
  std::string backup_dir;
  std::string vocabulary_file;

  std::vector<std::string> listen;
  std::string http_listen;
  std::vector<std::string> http_hosts;
  mode_t socket_mode = 0600;
  TlsFiles tls;
  std::string tokens_file;
  bool allow_insecure = false;

  std::string metrics_listen;
  std::string health_listen;
  bool public_monitoring = false;

  std::chrono::seconds idle_time = std::chrono::minutes(15);
  Limits limits;
  size_t request_bytes = 32 << 20;
  size_t concurrent_calls = 1'024;
};

}  // namespace forge::gate
