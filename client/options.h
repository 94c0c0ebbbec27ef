#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace forge::client {

// PEM text, not file names.
struct TlsOptions {
  // The authorities to trust. Empty means the system's.
  std::string authorities;
  // For mutual TLS: both, or neither.
  std::string certificate;
  std::string key;
};

// As `retry_for`: ten seconds for a Unix socket, and two minutes for a host, whose container may have to start anew.
inline constexpr std::chrono::milliseconds kRetryByAddress = std::chrono::milliseconds::min();

struct Options {
  // unix:PATH or HOST:PORT, or a list of daemons that share a database, with commas, which are tried in turn.
  // Empty means the user's private daemon, which is started if it is not running.
  std::string address;
  // For requests that name none. Empty means the one that the project's .forge-session names, or else "default".
  std::string session;
  std::string author;
  // Unless 0, reads answer as of this revision, and calls that cannot are refused.
  uint64_t at_revision = 0;

  std::optional<TlsOptions> tls;
  // A bearer token. Without TLS it is sent to local addresses only, unless `allow_plaintext_token` is set.
  std::string token;
  bool allow_plaintext_token = false;

  // The longest that one attempt at a call may take. Streams have no limit.
  std::chrono::milliseconds timeout = std::chrono::minutes(10);
  // How long a call is retried when the daemon goes away or cannot write.
  std::chrono::milliseconds retry_for = kRetryByAddress;
  // Retry even if this client has never reached the daemon. By default a wrong address fails at once.
  bool wait_for_daemon = false;

  // The program to start as the private daemon. Empty means forge-server, beside this program or else on PATH.
  std::string daemon_program;
};

}  // namespace forge::client
