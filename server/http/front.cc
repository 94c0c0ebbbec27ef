#include "server/http/front.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>

#include "server/api/errors.h"
#include "server/base/logging.h"
#include "server/http/site.h"

namespace forge::http {
namespace {

// The first is usually free, so a page that is open finds the daemon again after a restart. 0 is any port.
constexpr std::array kPrivatePorts = {7420, 7421, 7422, 7423, 0};
// Beyond one for each watch.
constexpr size_t kConnectionsForCalls = 256;

}  // namespace

ListenerOptions Front::OptionsFor(std::string address) const {
  return {.address = std::move(address),
          .most_connections = options_.limits.watchers + kConnectionsForCalls,
          .most_body_bytes = options_.request_bytes};
}

absl::Status Front::Start() {
  if (!listeners_.http) return absl::OkStatus();
  const gate::Endpoint& endpoint = *listeners_.http;
  Site site{.engine = &engine_, .gate = &gate_, .any_address = !endpoint.is_local()};
  for (const std::string& name : options_.http_hosts) site.hosts.push_back(HostOf(name));
  site.hosts.push_back(HostOf(endpoint.address()));
  ListenerOptions listening = OptionsFor(endpoint.Numeric());
  listening.tls = listeners_.tls;

  const MutexLock lock(mutex_);
  FORGE_ASSIGN_OR_RETURN(listener_, Listener::Open(listening, site));
  const std::string& name = site.hosts.front();
  page_.set_url(fmt::format("{}://{}:{}/", listeners_.tls ? "https" : "http",
                            name == "0.0.0.0" || name == "[::]" ? "localhost" : name, listener_->port()));
  Log(LogLevel::kInfo, "listening", {{"address", page_.url()}, {"tls", listeners_.tls ? "on" : "off"}});
  return absl::OkStatus();
}

absl::Status Front::OpenPage(v1::OpenPageResponse* response) {
  const MutexLock lock(mutex_);
  if (page_.url().empty()) FORGE_RETURN_IF_ERROR(StartPrivately());
  *response = page_;
  return absl::OkStatus();
}

// Whoever can ask for the secret may do everything already. It is not kept: while the daemon is down, another user
// could take the port and be sent it.
absl::Status Front::StartPrivately() {
  if (listeners_.tokens || listeners_.tls || !std::ranges::all_of(listeners_.api, &gate::Endpoint::is_unix)) {
    return Error(v1::ERROR_REASON_WRONG_STATE, "this daemon serves no page; start it with --http-listen HOST:PORT");
  }
  std::array<unsigned char, 24> random{};
  if (RAND_bytes(random.data(), random.size()) != 1)
    return Error(v1::ERROR_REASON_INTERNAL, "there is no source of randomness");
  const Site site{.engine = &engine_, .gate = &gate_, .secret = fmt::format("{:02x}", fmt::join(random, ""))};
  absl::StatusOr<std::unique_ptr<Listener>> opened;
  for (const int port : kPrivatePorts) {
    if (!opened.ok()) opened = Listener::Open(OptionsFor(fmt::format("127.0.0.1:{}", port)), site);
  }
  FORGE_ASSIGN_OR_RETURN(listener_, std::move(opened));
  page_.set_url(fmt::format("http://127.0.0.1:{}/", listener_->port()));
  page_.set_secret(site.secret);
  Log(LogLevel::kInfo, "listening", {{"address", page_.url()}, {"tls", "off"}});
  return absl::OkStatus();
}

}  // namespace forge::http
