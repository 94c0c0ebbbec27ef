#include "server/cluster/peer.h"

#include <fmt/format.h>
#include <grpcpp/channel.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "server/api/errors.h"
#include "server/cluster/identity.h"
#include "server/cluster/peer.grpc.pb.h"

namespace forge::cluster {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::system_clock;

constexpr auto kBetweenLooks = 250ms;
// A cut between two daemons that both keep their leases is noticed by pings.
constexpr std::chrono::milliseconds kPingInterval = 10s;
constexpr std::chrono::milliseconds kPingPatience = 5s;

std::shared_ptr<grpc::Channel> NewChannel(const storage::Member& member) {
  grpc::ChannelArguments arguments;
  arguments.SetSslTargetNameOverride(kPeerName);
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_CHANNELZ, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, static_cast<int>(kPingInterval.count()));
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, static_cast<int>(kPingPatience.count()));
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return grpc::CreateCustomChannel(
      member.address, grpc::SslCredentials({member.certificate, member.key, member.certificate}), arguments);
}

absl::Status FailureIn(const peer::RelayResponse::Failure& failure) {
  ErrorDetails details{.reason = static_cast<v1::ErrorReason>(failure.reason()), .field = failure.field()};
  // An owner that has lost the database loses its lease too. If all have, asking for the next owner says so.
  if (details.reason == v1::ERROR_REASON_SHUTTING_DOWN || details.reason == v1::ERROR_REASON_STORE_AWAY) {
    return SessionMoving();
  }
  if (failure.has_item()) details.item = failure.item();
  return FailureFrom(static_cast<absl::StatusCode>(failure.code()), failure.message(), details);
}

}  // namespace

Peer::Peer(storage::Member member) : member_(std::move(member)), channel_(NewChannel(member_)) {}

bool Peer::broken() const { return channel_->GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE; }

bool Peer::Connect() const {
  grpc_connectivity_state state = channel_->GetState(true);
  const Clock::time_point deadline = Clock::now() + kBetweenLooks;
  while ((state == GRPC_CHANNEL_IDLE || state == GRPC_CHANNEL_CONNECTING) &&
         channel_->WaitForStateChange(state, deadline)) {
    state = channel_->GetState(true);
  }
  return state == GRPC_CHANNEL_READY;
}

absl::Status Peer::Silent(bool may_have_written) const {
  const std::string problem = fmt::format("the session's owner, the daemon at {}, does not answer", member_.address);
  if (may_have_written) return FromStorage(absl::UnavailableError(problem));
  return Error(v1::ERROR_REASON_SESSION_MOVING,
               problem + "; retry, and if this lasts, see that the daemons can reach each other's --peer-listen");
}

absl::Status Peer::Relay(const Method& method, const std::string& session, const Message& request, const Call& call,
                         Message* response, absl::FunctionRef<bool()> still_owns) const {
  if (!Connect()) return Silent(false);
  peer::RelayRequest relayed;
  relayed.set_method(std::string(method.name));
  relayed.set_session(session);
  relayed.set_request(request.SerializeAsString());
  relayed.set_author(call.author);
  relayed.set_session_prefix(call.session_prefix);
  relayed.set_read_only(call.read_only);

  grpc::ClientContext context;
  context.set_deadline(call.deadline);
  grpc::CompletionQueue queue;
  peer::RelayResponse answer;
  grpc::Status ended;
  const auto pending = peer::Peer::Stub(channel_).AsyncRelay(&context, relayed, &queue);
  pending->Finish(&answer, &ended, &ended);
  void* tag = nullptr;
  bool ok = false;
  while (queue.AsyncNext(&tag, &ok, Clock::now() + kBetweenLooks) == grpc::CompletionQueue::TIMEOUT) {
    if (!call.Check().ok() || !still_owns()) context.TryCancel();
  }

  if (!ended.ok()) {
    FORGE_RETURN_IF_ERROR(call.Check());
    return Silent(method.access != Access::kRead);
  }
  if (answer.has_failure()) return FailureIn(answer.failure());
  if (response->ParseFromString(answer.response())) return absl::OkStatus();
  return Error(v1::ERROR_REASON_INTERNAL, "the answer of the session's owner is unreadable");
}

}  // namespace forge::cluster
