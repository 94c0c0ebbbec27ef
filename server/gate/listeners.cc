#include "server/gate/listeners.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "client/defaults.h"
#include "server/api/errors.h"
#include "server/base/logging.h"

namespace forge::gate {
namespace {

absl::Status CheckGuarded(const Endpoint& endpoint, const Options& options) {
  const bool encrypted = !options.tls.certificate.empty();
  const bool authenticated = !options.tokens_file.empty() || !options.tls.client_ca.empty();
  if (endpoint.is_local() || (encrypted && authenticated)) return absl::OkStatus();
  if (options.allow_insecure) {
    Log(LogLevel::kWarning, "insecure",
        {{"address", endpoint.address()}, {"message", "other machines can connect without TLS or authentication"}});
    return absl::OkStatus();
  }
  std::vector<std::string_view> missing;
  if (!encrypted) missing.emplace_back("TLS (--tls-cert and --tls-key)");
  if (!authenticated) missing.emplace_back("authentication (--tokens or --tls-client-ca)");
  return absl::FailedPreconditionError(
      fmt::format("other machines can reach {}, so it needs {}; on a network that you trust, pass --allow-insecure",
                  endpoint.address(), fmt::join(missing, " and ")));
}

absl::Status AddApiEndpoint(const std::string& address, const Options& options, Listeners& listeners) {
  FORGE_ASSIGN_OR_RETURN(Endpoint endpoint, Endpoint::Parse(address));
  FORGE_RETURN_IF_ERROR(CheckGuarded(endpoint, options));
  listeners.api.push_back(std::move(endpoint));
  return absl::OkStatus();
}

absl::Status SetHttpEndpoint(const Options& options, Listeners& listeners) {
  if (options.http_listen.empty()) return absl::OkStatus();
  FORGE_ASSIGN_OR_RETURN(Endpoint endpoint, Endpoint::Parse(options.http_listen));
  if (endpoint.is_unix()) return absl::InvalidArgumentError("--http-listen takes HOST:PORT");
  FORGE_RETURN_IF_ERROR(CheckGuarded(endpoint, options));
  listeners.http.emplace(std::move(endpoint));
  return absl::OkStatus();
}

absl::Status SetMonitoringEndpoint(const std::string& address, const Options& options, std::optional<Endpoint>& slot) {
  if (address.empty()) return absl::OkStatus();
  FORGE_ASSIGN_OR_RETURN(Endpoint endpoint, Endpoint::Parse(address));
  if (endpoint.is_unix()) return absl::InvalidArgumentError("--metrics-listen and --health-listen take HOST:PORT");
  if (!endpoint.is_local() && !options.public_monitoring) {
    return absl::FailedPreconditionError(fmt::format(
        "other machines can reach {}, which has no TLS or authentication; to allow that, pass --public-monitoring",
        address));
  }
  slot.emplace(std::move(endpoint));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Listeners> PrepareListeners(const Options& options) {
  Listeners listeners;
  for (const std::string& address : options.listen) FORGE_RETURN_IF_ERROR(AddApiEndpoint(address, options, listeners));
  if (listeners.api.empty()) {
    FORGE_ASSIGN_OR_RETURN(const std::string address, client::DefaultAddress());
    FORGE_RETURN_IF_ERROR(AddApiEndpoint(address, options, listeners));
  }
  FORGE_RETURN_IF_ERROR(SetHttpEndpoint(options, listeners));
  FORGE_RETURN_IF_ERROR(SetMonitoringEndpoint(options.metrics_listen, options, listeners.metrics));
  FORGE_RETURN_IF_ERROR(SetMonitoringEndpoint(options.health_listen, options, listeners.health));

  if (!options.tls.certificate.empty()) {
    if (!listeners.http && std::all_of(listeners.api.begin(), listeners.api.end(), std::mem_fn(&Endpoint::is_unix))) {
      return absl::InvalidArgumentError("TLS is for TCP; add --listen HOST:PORT");
    }
    FORGE_ASSIGN_OR_RETURN(listeners.tls, LoadTlsKeys(options.tls));
  }
  if (!options.tokens_file.empty()) {
    FORGE_ASSIGN_OR_RETURN(listeners.tokens, LoadTokens(options.tokens_file));
  }

  for (Endpoint& endpoint : listeners.api) FORGE_RETURN_IF_ERROR(endpoint.Claim());
  if (listeners.http) FORGE_RETURN_IF_ERROR(listeners.http->Claim());
  if (listeners.metrics) FORGE_RETURN_IF_ERROR(listeners.metrics->Claim());
  if (listeners.health) FORGE_RETURN_IF_ERROR(listeners.health->Claim());
  return listeners;
}

absl::StatusOr<std::shared_ptr<const Tokens>> LoadTokens(const std::string& path) {
  namespace fs = std::filesystem;
  FORGE_ASSIGN_OR_RETURN(Tokens tokens, Tokens::Load(path));
  Log(LogLevel::kInfo, "tokens_loaded", {{"file", path}, {"count", std::to_string(tokens.size())}});
  std::error_code gone;
  if ((fs::status(path, gone).permissions() & fs::perms::others_all) != fs::perms::none) {
    Log(LogLevel::kWarning, "tokens_exposed", {{"file", path}, {"message", "it is open to every user; chmod 600 it"}});
  }
  return std::make_shared<const Tokens>(std::move(tokens));
}

}  // namespace forge::gate
