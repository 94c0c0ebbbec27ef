#include "server/cluster/owners.h"

#include <algorithm>
#include <thread>

#include "server/api/errors.h"

namespace forge::cluster {
namespace {

using namespace std::chrono_literals;

constexpr auto kMemory = 10s;
constexpr size_t kMostRemembered = 100'000;
constexpr std::chrono::milliseconds kLongestPause = 100ms;
// Beyond the lease, which a dead owner's sessions must wait out.
constexpr auto kPatience = 2s;

bool IsMoving(const absl::Status& status) {
  return absl::IsUnavailable(status) && DetailsOf(status).reason == v1::ERROR_REASON_SESSION_MOVING;
}

}  // namespace

absl::Status Owners::Route(const Method& method, const std::string& session, const Message& request, const Call& call,
                           Message* response, absl::FunctionRef<absl::Status()> here) {
  const Clock::time_point give_up = Clock::now() + lease_ + kPatience;
  for (std::chrono::milliseconds pause = 0ms;; pause = std::min(2 * pause + 1ms, kLongestPause)) {
    FORGE_ASSIGN_OR_RETURN(const Owner owner, Recall(session));
    const auto still_owns = [&] {
      const absl::StatusOr<Owner> now = Ask(session);
      return now.ok() && *now && (*now)->member() == owner->member();
    };
    absl::Status outcome =
        Heed(session, owner ? owner->Relay(method, session, request, call, response, still_owns) : here());
    if (!IsMoving(outcome) || Clock::now() >= give_up) return outcome;
    std::this_thread::sleep_for(pause);
    FORGE_RETURN_IF_ERROR(call.Check());
    response->Clear();
  }
}

absl::Status Owners::AnswerHere(const std::string& session, absl::FunctionRef<absl::Status()> here) {
  FORGE_ASSIGN_OR_RETURN(const Owner owner, Recall(session));
  return Heed(session, owner ? SessionMoving() : here());
}

absl::Status Owners::Heed(const std::string& session, absl::Status outcome) {
  if (absl::IsUnavailable(outcome) ||
      (absl::IsNotFound(outcome) && DetailsOf(outcome).reason == v1::ERROR_REASON_SESSION_NOT_FOUND)) {
    const MutexLock lock(mutex_);
    by_session_.erase(session);
  }
  return outcome;
}

absl::StatusOr<Owners::Owner> Owners::Recall(const std::string& session) {
  {
    const MutexLock lock(mutex_);
    if (const Clock::time_point now = Clock::now(); now >= forget_at_ || by_session_.size() >= kMostRemembered) {
      std::erase_if(by_address_, [](const auto& known) { return known.second.use_count() == 1; });
      by_session_.clear();
      forget_at_ = now + kMemory;
    }
    if (const auto known = by_session_.find(session); known != by_session_.end()) return known->second;
  }
  return Ask(session);
}

absl::StatusOr<Owners::Owner> Owners::Ask(const std::string& session) {
  std::optional<storage::Member> other;
  if (session.empty()) {
    FORGE_ASSIGN_OR_RETURN(const std::vector<storage::Member> members, FromStorageRead(log_.Members()));
    if (!members.empty() && members[0].certificate != certificate_) other = members[0];
  } else {
    FORGE_ASSIGN_OR_RETURN(other, FromStorageRead(log_.Claim(session)));
  }
  const MutexLock lock(mutex_);
  if (!other) return by_session_[session] = nullptr;
  Owner& peer = by_address_[other->address];
  if (!peer || peer->member() != *other || peer->broken()) peer = std::make_shared<const Peer>(*std::move(other));
  return by_session_[session] = peer;
}

}  // namespace forge::cluster
