#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/gate/tls.h"
#include "server/http/exchange.h"

namespace forge::http {

struct ListenerOptions {
  std::string address;  // IP:PORT. With port 0 the system chooses.
  std::optional<gate::TlsKeys> tls;
  size_t most_connections = 0;
  size_t most_body_bytes = 0;
};

// Serves HTTP/1.1, with a thread for each connection, until it is destroyed. That waits for the handlers to return.
class Listener {
 public:
  using Handler = std::function<void(Exchange&)>;

  static absl::StatusOr<std::unique_ptr<Listener>> Open(const ListenerOptions& options, Handler handler);
  virtual ~Listener() = default;

  virtual int port() const = 0;
};

}  // namespace forge::http
