#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "server/gate/endpoint.h"
#include "server/gate/options.h"
#include "server/gate/tls.h"
#include "server/gate/tokens.h"

namespace forge::gate {

// Where the daemon listens, and whom it lets in.
struct Listeners {
  std::vector<Endpoint> api;
  std::optional<Endpoint> http;
  std::optional<Endpoint> metrics;
  std::optional<Endpoint> health;
  std::optional<TlsKeys> tls;            // For the API's TCP endpoints, and for HTTP.
  std::shared_ptr<const Tokens> tokens;  // Null if none are needed.
};

// Reads the files that the options name, refuses what would be open to other machines unasked, and only then claims
// the endpoints.
absl::StatusOr<Listeners> PrepareListeners(const Options& options);

// Tokens::Load, with a line in the log, and a warning if the file is not private.
absl::StatusOr<std::shared_ptr<const Tokens>> LoadTokens(const std::string& path);

}  // namespace forge::gate
