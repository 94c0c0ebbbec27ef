// Engine::Watch: the log as events, as it grows. It reads only what is durable.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/engine/sessions.h"
#include "server/state/names.h"

namespace forge::session {
namespace {

// How often an idle watch looks whether its caller has gone, and whether the log has recovered from a fault.
constexpr std::chrono::milliseconds kPatience{100};

absl::Status CheckWatch(const Sessions& sessions, const v1::WatchRequest& request, const Call& call) {
  if (request.all_sessions() && !request.session().empty()) {
    return InvalidField("session", "must be empty with all_sessions");
  }
  FORGE_RETURN_IF_ERROR(request.all_sessions() ? sessions.Admit(call) : sessions.Admit(call, request.session()));
  if (!v1::Severity_IsValid(request.min_severity())) return InvalidField("min_severity", "is not a severity");
  for (const int kind : request.kinds()) {
    if (kind == 0 || !v1::EventKind_IsValid(kind))
      return InvalidField("kinds", "holds something that is no kind of event");
  }
  return absl::OkStatus();
}

// One open watch. It keeps its place in each session, and reads on from there whenever that session has changed.
class Follower {
 public:
  Follower(Sessions& sessions, const v1::WatchRequest& request, const Call& call, Engine::Sink<v1::WatchResponse> sink)
      : sessions_(sessions),
        log_(sessions.log()),
        request_(request),
        call_(call),
        sink_(sink),
        subscription_(sessions.watchers(), request.all_sessions() ? call.session_prefix : request.session(),
                      request.all_sessions()),
        first_revision_(std::max<uint64_t>(request.from_revision(), 1)) {}

  absl::Status Run() {
    FORGE_RETURN_IF_ERROR(CheckLimit(sessions_.limits(), &Limits::watchers, subscription_.ordinal()));
    FORGE_RETURN_IF_ERROR(Start());
    std::optional<storage::Epoch> listed;
    for (std::set<std::string> changed;; changed = subscription_.Await(kPatience)) {
      FORGE_RETURN_IF_ERROR(sessions_.Admit(call_));
      // Cut off from a shared log, it would hear nothing while others write. Its caller may do better elsewhere.
      if (log_.shared()) FORGE_RETURN_IF_ERROR(FromStorageRead(log_.Health()));
      // A recovery can bring back commits whose writers were told of a failure, and so announced nothing.
      if (const storage::Epoch now = log_.epoch(); std::exchange(listed, now) != now) {
        FORGE_RETURN_IF_ERROR(AddChangedNames(changed));
      }
      for (const std::string& name : changed) FORGE_RETURN_IF_ERROR(CatchUp(name));
    }
  }

 private:
  absl::StatusOr<std::vector<storage::SessionEntry>> Entries() const {
    if (request_.all_sessions()) return FromStorageRead(log_.ListAll(call_.session_prefix));
    FORGE_ASSIGN_OR_RETURN(const auto entry, FromStorageRead(log_.Find(request_.session())));
    return entry ? std::vector{*entry} : std::vector<storage::SessionEntry>();
  }

  // Of the sessions that have come, gone or moved on since they were last sent.
  absl::Status AddChangedNames(std::set<std::string>& names) const {
    FORGE_ASSIGN_OR_RETURN(const std::vector<storage::SessionEntry> entries, Entries());
    std::map<std::string, v1::Session> differing = places_;
    for (const storage::SessionEntry& entry : entries) {
      const v1::Session& place = differing[entry.name];
      if (place.uid() == entry.uid && place.revision() >= entry.last_revision) differing.erase(entry.name);
    }
    for (const auto& [name, place] : differing) names.insert(name);
    return absl::OkStatus();
  }

  absl::Status Start() {
    std::map<std::string, v1::WatchPosition> resumed;
    for (const v1::WatchPosition& position : request_.after()) resumed[position.session_uid()] = position;
    v1::WatchResponse opening;
    opening.set_started(true);
    FORGE_ASSIGN_OR_RETURN(const std::vector<storage::SessionEntry> entries, Entries());
    for (const storage::SessionEntry& entry : entries) {
      FORGE_RETURN_IF_ERROR(sessions_.Admit(call_));
      const auto left = resumed.extract(entry.uid);
      const uint64_t asked = request_.from_revision() == 0 ? entry.last_revision : request_.from_revision() - 1;
      v1::WatchPosition& position = *opening.add_positions();
      position.set_session_uid(entry.uid);
      position.set_revision(left ? left.mapped().revision() : asked);
      FORGE_ASSIGN_OR_RETURN(*position.mutable_generation(), GenerationAt(entry, position.revision()));
      if (left) FORGE_RETURN_IF_ERROR(CheckSameHistory(entry, left.mapped(), position.generation()));
      Follow(entry, position.revision());
    }
    FORGE_RETURN_IF_ERROR(Send(opening));

    // What is left was deleted while the caller was away. Only a watch of one session knows under what name.
    for (const auto& [uid, position] : resumed) {
      v1::Session gone;
      gone.set_name(request_.session());
      gone.set_uid(uid);
      gone.set_revision(position.revision());
      FORGE_RETURN_IF_ERROR(SendDeletion(gone));
    }
    return absl::OkStatus();
  }

  // Empty where there is no commit, or only a damaged one.
  absl::StatusOr<std::string> GenerationAt(storage::SessionEntry entry, uint64_t revision) {
    if (revision == 0 || revision > entry.last_revision) return "";
    entry.last_revision = revision;
    const absl::StatusOr<Feed::Part> part = sessions_.feed().Get(entry, revision, 0, call_);
    if (absl::IsUnavailable(part.status())) return part.status();
    return part.ok() ? (*part)->generation() : "";
  }

  absl::Status CheckSameHistory(const storage::SessionEntry& entry, const v1::WatchPosition& left,
                                std::string_view generation) const {
    std::string sign;
    if (left.revision() > entry.last_revision && (left.revision() >= first_revision_ || !left.generation().empty())) {
      sign = fmt::format("is at revision {}, not yet at {}", entry.last_revision, left.revision());
    } else if (!generation.empty() && !left.generation().empty() && generation != left.generation()) {
      sign = fmt::format("has another commit at revision {} than the one that was seen", left.revision());
    } else {
      return absl::OkStatus();
    }
    return Error(v1::ERROR_REASON_WRONG_STATE,
                 fmt::format("the session {} {}, so it was restored or repaired; watch it from the beginning",
                             Quote(entry.name), sign),
                 "after");
  }

  v1::Session& Follow(const storage::SessionEntry& entry, uint64_t seen) {
    v1::Session& place = places_[entry.name];
    place.set_name(entry.name);
    place.set_uid(entry.uid);
    place.set_revision(seen);
    return place;
  }

  absl::Status CatchUp(const std::string& name) {
    FORGE_ASSIGN_OR_RETURN(const std::optional<storage::SessionEntry> entry, FromStorageRead(log_.Find(name)));
    auto known = places_.find(name);
    if (known != places_.end() && (!entry || entry->uid != known->second.uid())) {
      FORGE_RETURN_IF_ERROR(SendDeletion(known->second));
      places_.erase(std::exchange(known, places_.end()));
      first_revision_ = 1;
    }
    if (!entry) return absl::OkStatus();
    v1::Session& place = known != places_.end() ? known->second : Follow(*entry, first_revision_ - 1);
    while (place.revision() < entry->last_revision) {
      absl::Status sent = SendCommit(*entry, place.revision() + 1);
      // If it was deleted meanwhile, word of that is on its way.
      if (!sent.ok()) return absl::IsNotFound(sent) ? absl::OkStatus() : sent;
      place.set_revision(place.revision() + 1);
    }
    return absl::OkStatus();
  }

  bool Wanted(const v1::Event& event) const {
    return event.severity() >= request_.min_severity() &&
           (request_.kinds().empty() || std::ranges::count(request_.kinds(), event.kind()) > 0);
  }

  absl::Status SendCommit(const storage::SessionEntry& entry, uint64_t revision) {
    const bool filtered = !request_.kinds().empty() || request_.min_severity() != 0;
    v1::WatchResponse chosen;  // Held back until it is known whether more follows.
    for (size_t number = 0;; ++number) {
      FORGE_RETURN_IF_ERROR(sessions_.Admit(call_));
      FORGE_ASSIGN_OR_RETURN(const Feed::Part part, sessions_.feed().Get(entry, revision, number, call_));
      if (filtered) {
        FORGE_RETURN_IF_ERROR(Choose(*part, chosen));
      } else if (!part->events().empty()) {
        FORGE_RETURN_IF_ERROR(Send(*part));
      }
      if (!part->partial()) break;
    }
    chosen.set_partial(false);
    return chosen.events().empty() ? absl::OkStatus() : Send(chosen);
  }

  // Puts the wanted events of a part, if there are any, in the place of those chosen before, which it sends.
  absl::Status Choose(const v1::WatchResponse& part, v1::WatchResponse& chosen) {
    const auto wanted = [&](const v1::Event& event) { return Wanted(event); };
    if (std::ranges::none_of(part.events(), wanted)) return absl::OkStatus();
    if (!chosen.events().empty()) FORGE_RETURN_IF_ERROR(Send(chosen));
    chosen = part;
    auto& events = *chosen.mutable_events();
    events.erase(std::remove_if(events.begin(), events.end(), std::not_fn(wanted)), events.end());
    return absl::OkStatus();
  }

  absl::Status SendDeletion(const v1::Session& session) {
    v1::WatchResponse message;
    *message.mutable_session() = session;
    v1::Event* event = message.add_events();
    event->set_kind(v1::EVENT_KIND_SESSION_DELETED);
    event->set_revision(session.revision());
    event->set_summary("the session was deleted");
    ViewTime(sessions_.NowMicros(), event->mutable_time());
    return Wanted(*event) ? Send(message) : absl::OkStatus();
  }

  absl::Status Send(const v1::WatchResponse& message) {
    return sink_(message) ? absl::OkStatus() : Error(v1::ERROR_REASON_CANCELLED, "the watcher has gone");
  }

  Sessions& sessions_;
  const storage::Log& log_;
  const v1::WatchRequest& request_;
  const Call& call_;
  Engine::Sink<v1::WatchResponse> sink_;
  Watchers::Subscription subscription_;        // Made before the log is first read, so that nothing falls between.
  uint64_t first_revision_;                    // Where a session that appears later is taken up.
  std::map<std::string, v1::Session> places_;  // By name: the last revision that has been sent.
};

}  // namespace

absl::Status Engine::Watch(const v1::WatchRequest& request, const Call& call, Sink<v1::WatchResponse> sink) {
  FORGE_RETURN_IF_ERROR(CheckWatch(*sessions_, request, call));
  return Follower(*sessions_, request, call, sink).Run();
}

}  // namespace forge::session
