// What an HTTP request may be for, and whom it may be from, before it reaches the gate.
#pragma once

#include <string>
#include <vector>

#include "server/engine/engine.h"
#include "server/gate/gate.h"
#include "server/http/exchange.h"

namespace forge::http {

struct Site {
  // Serves the page's files, and the API. Thread-safe.
  void operator()(Exchange& exchange) const;

  session::Engine* engine = nullptr;
  gate::Gate* gate = nullptr;
  // A request must name one of these, or loopback. Otherwise another site could have its own name resolve to us.
  std::vector<std::string> hosts;
  // Whether it may name an IP address too, which is no site's name.
  bool any_address = false;
  // Unless empty, the bearer token that every call must have.
  std::string secret;
};

// "example.org" of "Example.org:80", and "[::1]" of "[::1]:80".
std::string HostOf(std::string_view authority);

}  // namespace forge::http
