#include "client/connection.h"

#include <arpa/inet.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <sys/un.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/authorities.h"
#include "client/defaults.h"
#include "client/errors.h"
#include "client/private_daemon.h"

namespace forge::client {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kConnectTimeout = 10s;
// With another daemon to turn to, one that has fallen silent is given up sooner.
constexpr std::chrono::milliseconds kConnectTimeoutInList = 3s;
constexpr std::chrono::milliseconds kPingIntervalInList = 10s;
constexpr std::chrono::milliseconds kPingTimeoutInList = 5s;
constexpr auto kFirstPause = 10ms;
constexpr auto kLongestPause = 500ms;
constexpr std::string_view kUnix = "unix:";

bool IsLocal(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  in_addr ip{};
  return address.starts_with(kUnix) || host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &ip) == 1 && ntohl(ip.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

absl::Status CheckAddress(const std::string& address) {
  if (address.starts_with(kUnix)) {
    const size_t length = address.size() - kUnix.size();
    if (address.find(',') != std::string::npos) {
      return absl::InvalidArgumentError("gRPC cannot reach a socket whose path has a comma: " + address);
    }
    if (length > 0 && length < sizeof(sockaddr_un::sun_path)) return absl::OkStatus();
    return absl::InvalidArgumentError("the path of a socket takes 1 to 107 bytes, unlike that of " + address);
  }
  const size_t colon = address.rfind(':');
  if (colon != std::string::npos && colon > 0 && colon + 1 < address.size() &&
      address.find_first_of("/,") == std::string::npos &&
      std::all_of(address.begin() + colon + 1, address.end(), absl::ascii_isdigit)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("\"" + address + "\" is not an address; write unix:PATH or HOST:PORT");
}

absl::StatusOr<std::vector<std::string>> Addresses(const std::string& list) {
  std::vector<std::string> addresses = absl::StrSplit(list, ',');
  for (std::string& address : addresses) {
    if (addresses.size() > 1) absl::StripAsciiWhitespace(&address);
    if (absl::Status status = CheckAddress(address); !status.ok()) {
      return list.starts_with(kUnix) ? CheckAddress(list) : status;
    }
  }
  return addresses;
}

absl::Status CheckCredentials(const Options& options, const std::string& address) {
  if (options.tls && options.tls->certificate.empty() != options.tls->key.empty()) {
    return absl::InvalidArgumentError("mutual TLS takes both a certificate and its key");
  }
  if (!std::all_of(options.token.begin(), options.token.end(), absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("a token is one word of printable ASCII");
  }
  if (!options.token.empty() && !options.tls && !options.allow_plaintext_token && !IsLocal(address)) {
    return absl::InvalidArgumentError("the token would cross the network to " + address + " unencrypted; use TLS");
  }
  return absl::OkStatus();
}

std::shared_ptr<grpc::Channel> NewChannel(const std::string& address, const std::optional<TlsOptions>& tls,
                                          bool in_list) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, IsLocal(address) ? 0 : 1);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // A shared subchannel would hand a new channel the back-off of the one that it replaces.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Lets a quiet watch notice that the daemon's machine is gone. Servers take more frequent pings for abuse.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, (in_list ? kPingIntervalInList : 6min).count());
  if (in_list) arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutInList.count());
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  const auto credentials =
      tls ? grpc::SslCredentials({tls->authorities, tls->key, tls->certificate}) : grpc::InsecureChannelCredentials();
  // gRPC reads its target as a URI.
  const std::string target =
      address.starts_with(kUnix) ? absl::StrReplaceAll(address, {{"%", "%25"}, {"?", "%3F"}, {"#", "%23"}}) : address;
  return grpc::CreateCustomChannel(target, credentials, arguments);
}

// Returns once the channel has connected, has failed to, or has taken too long.
grpc_connectivity_state Connect(grpc::Channel& channel, std::chrono::milliseconds limit) {
  const auto deadline = std::chrono::system_clock::now() + limit;
  grpc_connectivity_state state = channel.GetState(true);
  while ((state == GRPC_CHANNEL_IDLE || state == GRPC_CHANNEL_CONNECTING) &&
         channel.WaitForStateChange(state, deadline)) {
    state = channel.GetState(true);
  }
  return state;
}

ErrorDetails DetailsIn(const grpc::ClientContext& context) {
  ErrorDetails details;
  for (const auto& [key, bytes] : context.GetServerTrailingMetadata()) {
    const std::string value(bytes.data(), bytes.size());
    if (key == "forge-error-reason") std::ignore = v1::ErrorReason_Parse(value, &details.reason);
    if (key == "forge-error-item") details.item = std::strtoull(value.c_str(), nullptr, 10);
    if (key == "forge-error-field") details.field = value;
  }
  return details;
}

// A failure that the daemon did not word gets its address, and loses gRPC's preamble to the cause.
std::string Describe(const grpc::Status& status, const ErrorDetails& details, const std::string& address) {
  std::string message = status.error_message();
  if (details.reason != v1::ERROR_REASON_UNSPECIFIED) return message;
  if (status.error_code() == grpc::DEADLINE_EXCEEDED) return "the daemon at " + address + " did not answer in time";
  if (status.error_code() != grpc::UNAVAILABLE) return "the call to " + address + " failed: " + message;
  if (const size_t cause = message.rfind(": "); cause != std::string::npos) message.erase(0, cause + 2);
  const char* advice =
      address.starts_with(kUnix) ? "is forge-server listening there?" : "check the address, and whether it takes TLS";
  if (absl::AsciiStrToLower(message).find("certificate") != std::string::npos && !address.starts_with(kUnix)) {
    advice = "check the TLS certificates: the names that they cover, and that their authority is trusted";
  }
  return "cannot reach a daemon at " + address + " (" + message + "); " + advice;
}

}  // namespace

absl::StatusOr<std::shared_ptr<Connection>> Connection::Create(Options options) {
  absl::StatusOr<std::string> address = options.address.empty() ? DefaultAddress() : options.address;
  if (!address.ok()) return address.status();
  absl::StatusOr<std::vector<std::string>> addresses = Addresses(*address);
  if (!addresses.ok()) return addresses.status();
  for (const std::string& each : *addresses) {
    if (absl::Status status = CheckCredentials(options, each); !status.ok()) return status;
  }
  if (options.retry_for == kRetryByAddress) options.retry_for = address->starts_with(kUnix) ? 10s : 120s;
  if (options.tls && options.tls->authorities.empty()) options.tls->authorities = SystemAuthorities();
  return std::make_shared<Connection>(std::move(options), *std::move(addresses));
}

absl::StatusOr<std::shared_ptr<grpc::Channel>> Connection::Channel(bool may_start_daemon) {
  const MutexLock lock(mutex_);
  if (channel_ != nullptr) return channel_;
  if (options_.address.empty() && may_start_daemon) {
    if (absl::Status status = EnsurePrivateDaemon(options_.daemon_program); !status.ok()) return status;
  }
  return channel_ = NewChannel(addresses_[channels_made_++ % addresses_.size()], options_.tls, addresses_.size() > 1);
}

// A failed channel reconnects on gRPC's schedule, and waits 30 seconds before it looks its host's name up again. A new
// one does both at once.
void Connection::Discard(const std::shared_ptr<grpc::Channel>& channel) {
  const MutexLock lock(mutex_);
  if (channel_ == channel) channel_.reset();
}

absl::Status Connection::Run(const Attempt& attempt, const RetryPolicy& policy) {
  std::optional<Clock::time_point> give_up;
  bool sent = false;
  size_t attempts = 0;
  const std::chrono::milliseconds connect_timeout = addresses_.size() > 1 ? kConnectTimeoutInList : kConnectTimeout;
  // A timeout of zero sends the call, and does not wait for its reply.
  const bool hurried = policy.timed && options_.timeout > 0ms && options_.timeout < connect_timeout;
  for (auto pause = kFirstPause;; pause = std::min(2 * pause, kLongestPause)) {
    const auto channel = Channel(!policy.outlast_outages());
    if (!channel.ok()) {
      return WithDetails(channel.status(), {.unsettled_request_id = sent ? policy.request_id : ""});
    }
    const grpc_connectivity_state state = Connect(**channel, hurried ? options_.timeout : connect_timeout);
    if (state == GRPC_CHANNEL_READY) ever_reached_ = sent = true;

    // A channel that has failed refuses the attempt at once, and only so tells why.
    grpc::Status status(hurried ? grpc::DEADLINE_EXCEEDED : grpc::UNAVAILABLE, "no answer");
    ErrorDetails details;
    if (state != GRPC_CHANNEL_CONNECTING) {
      grpc::ClientContext context;
      if (!options_.token.empty()) context.AddMetadata("authorization", "Bearer " + options_.token);
      const std::stop_callback cancel(policy.stop, [&] { context.TryCancel(); });
      status = attempt(*channel, context);
      details = DetailsIn(context);
    }
    if (status.ok() || policy.stop.stop_requested()) return absl::OkStatus();

    // A daemon that stops cancels the calls that it had not begun.
    const bool outage = status.error_code() == grpc::UNAVAILABLE || status.error_code() == grpc::CANCELLED;
    if (outage) Discard(*channel);
    if (!give_up) give_up = Clock::now() + options_.retry_for;
    const bool expected_back = ever_reached_ || options_.wait_for_daemon || options_.address.empty();
    const bool patient =
        ++attempts < addresses_.size() || policy.outlast_outages() || (expected_back && Clock::now() < *give_up);
    if (!outage || !patient || !policy.can_repeat()) {
      if (sent && (outage || status.error_code() == grpc::DEADLINE_EXCEEDED)) {
        details.unsettled_request_id = policy.request_id;
      }
      const auto code = static_cast<absl::StatusCode>(status.error_code());
      return WithDetails({code, Describe(status, details, absl::StrJoin(addresses_, ","))}, details);
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace forge::client
