#include "server/engine/feed.h"

#include <fmt/format.h>

#include <chrono>
#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "server/api/errors.h"
#include "server/base/hash.h"
#include "server/engine/records.h"
#include "server/state/events.h"

namespace forge::session {
namespace {

constexpr size_t kKeptBytes = 16 << 20;
constexpr size_t kReadAheadBytes = 4 << 20;
// What a message or an event takes in memory beyond its size on the wire.
constexpr size_t kOverheadBytes = 400;
constexpr std::chrono::milliseconds kPatience{100};

// Ends a read of the log early.
absl::Status Enough() { return absl::OutOfRangeError("enough"); }

// Two histories of one session share all commits up to some revision. No later one has the same time in both.
std::string GenerationOf(const log::Record& record) {
  return fmt::format("{:016x}", StableHash(fmt::format("{} {}", record.time_micros(), record.author())));
}

}  // namespace

absl::StatusOr<Feed::Part> Feed::Get(const storage::SessionEntry& session, uint64_t revision, size_t part,
                                     const Call& call) {
  const Key key(session.uid, revision, part);
  const MutexLock lock(mutex_);
  while (true) {
    if (const auto kept = parts_.find(key); kept != parts_.end()) return kept->second.part;
    if (being_read_.insert(session.uid).second) break;
    if (!made_.WaitUntil(mutex_, std::chrono::steady_clock::now() + kPatience)) {
      FORGE_RETURN_IF_ERROR(mutex_.Without([&] { return call.Check(); }));
    }
  }
  const absl::Cleanup let_others_read = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    being_read_.erase(session.uid);
    made_.WakeAll();
  };
  FORGE_ASSIGN_OR_RETURN(std::vector<Made> made, mutex_.Without([&] { return Make(session, revision, part, call); }));
  Part wanted = made.at(0).part;
  Keep(std::move(made));
  return wanted;
}

absl::StatusOr<std::vector<Feed::Made>> Feed::Make(const storage::SessionEntry& session, uint64_t first_revision,
                                                   size_t first_part, const Call& call) const {
  std::vector<Made> made;
  size_t made_bytes = 0;
  const auto divide = [&](uint64_t revision, const log::Record& record) {
    v1::WatchResponse message;
    size_t part = 0;
    size_t bytes = 0;
    const auto end_part = [&](bool partial) {
      if (revision > first_revision || part >= first_part) {
        message.mutable_session()->set_name(session.name);
        message.mutable_session()->set_uid(session.uid);
        message.mutable_session()->set_revision(revision);
        message.set_generation(GenerationOf(record));
        message.set_partial(partial);
        bytes += kOverheadBytes * (2 + message.events_size());
        made.push_back({{session.uid, revision, part}, std::make_shared<v1::WatchResponse>(std::move(message)), bytes});
        made_bytes += bytes;
      }
      message = {};
      bytes = 0;
      ++part;
    };
    for (const log::Change& change : record.changes()) {
      call.GiveWay();
      std::optional<v1::Event> event = EventOf(record, change, revision);
      if (!event) continue;
      if (bytes >= kPartBytes) end_part(true);
      if (made_bytes >= kReadAheadBytes) return Enough();
      bytes += event->ByteSizeLong();
      *message.add_events() = *std::move(event);
    }
    end_part(false);
    return made_bytes >= kReadAheadBytes ? Enough() : absl::OkStatus();
  };
  // An error further on will be met again when its turn comes.
  const absl::Status read = ReadRecords(log_, session.uid, first_revision, session.last_revision, divide);
  if (made.empty()) FORGE_RETURN_IF_ERROR(read);
  return made;
}

void Feed::Keep(std::vector<Made> parts) {
  for (Made& made : parts) {
    if (parts_.contains(made.key)) continue;
    bytes_ += made.bytes;
    oldest_first_.push_back(made.key);
    parts_.emplace(oldest_first_.back(), std::move(made));
  }
  for (; bytes_ > kKeptBytes; oldest_first_.pop_front()) bytes_ -= parts_.extract(oldest_first_.front()).mapped().bytes;
}

}  // namespace forge::session
