#include "server/engine/cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/engine/records.h"
#include "server/state/replay.h"

namespace forge::session {
namespace {

absl::StatusOr<std::unique_ptr<State>> LoadState(const storage::Log& log, const storage::SessionEntry& entry,
                                                 const claims::Vocabulary& vocabulary) {
  auto state = std::make_unique<State>(entry.name, entry.uid, vocabulary);
  const auto blame = [&](uint64_t revision, const absl::Status& fault) {
    if (fault.ok()) return fault;
    return Error(v1::ERROR_REASON_DAMAGED_DATA,
                 fmt::format("the session {} cannot be loaded at revision {}: {}; use a newer Forge, or fork the "
                             "session at an earlier revision",
                             Quote(entry.name), revision, std::string(fault.message())));
  };
  Replay replay(*state);
  FORGE_RETURN_IF_ERROR(
      ReadRecords(log, entry.uid, 1, entry.last_revision, [&](uint64_t revision, log::Record& record) {
        FORGE_RETURN_IF_ERROR(blame(revision, replay.Apply(record)));
        if (revision + State::kRecentEvents > entry.last_revision) state->RememberEvents(record);
        return absl::OkStatus();
      }));
  FORGE_RETURN_IF_ERROR(blame(entry.last_revision, replay.Finish()));
  return state;
}

}  // namespace

Cache::Pin::Pin(Cache& cache, const std::string& name) : cache_(cache) {
  const MutexLock lock(cache_.mutex_);
  slot_ = &cache_.slots_.try_emplace(name, name).first->second;
  ++slot_->users;
}

Cache::Pin::~Pin() {
  const Time now = cache_.clock_();
  const MutexLock lock(cache_.mutex_);
  slot_->last_used = now;
  if (--slot_->users == 0 && !slot_->loaded()) cache_.slots_.erase(cache_.slots_.find(slot_->resident.name));
}

// A load is not given up when its caller is: with a short deadline, a large session would never come in.
absl::Status Cache::Load(Resident& resident) {
  if (resident.state && resident.entry.epoch == log_.epoch()) return absl::OkStatus();
  Discard(resident);
  // Commits that are still queued belong to the session too. If they fail, the epoch moves and they are gone.
  log_.Wait(std::exchange(resident.ticket, {})).IgnoreError();

  // The epoch is read first, so that a fault or a recovery after this point makes the load out of date.
  resident.entry.epoch = log_.epoch();
  resident.fault = log_.Health();
  const std::optional<storage::SessionEntry> entry = log_.Find(resident.name);
  if (!entry) return absl::OkStatus();
  resident.entry.uid = entry->uid;
  FORGE_ASSIGN_OR_RETURN(resident.state, LoadState(log_, *entry, vocabulary_));
  ++loads_;
  Recount(resident);
  MakeRoom(0);
  return absl::OkStatus();
}

void Cache::Discard(Resident& resident) {
  resident.state.reset();
  bytes_ -= std::exchange(resident.bytes, 0);
}

void Cache::Recount(Resident& resident) {
  const size_t bytes = resident.state->estimated_bytes();
  bytes_ += bytes - std::exchange(resident.bytes, bytes);
}

void Cache::MakeRoom(size_t more) {
  if (bytes_ + more <= capacity_ || more > capacity_) return;
  // Going a little further than needed saves the next writes from sorting the residents again.
  EvictWhile([&](Time) { return bytes_ + more > capacity_ - capacity_ / 16; });
}

size_t Cache::EvictUnusedSince(Time time) {
  return EvictWhile([time](Time last_used) { return last_used < time; });
}

size_t Cache::size() const {
  const MutexLock lock(mutex_);
  return slots_.size();
}

size_t Cache::EvictWhile(const std::function<bool(Time)>& evict) {
  std::vector<Slots::node_type> evicted;  // Declared before the lock, so destroyed after its release.
  const MutexLock lock(mutex_);
  std::vector<Slot*> unused;
  for (auto& [name, slot] : slots_) {
    if (slot.users == 0) unused.push_back(&slot);
  }
  std::ranges::sort(unused, {}, &Slot::last_used);
  for (const Slot* slot : unused) {
    if (!evict(slot->last_used)) break;
    bytes_ -= slot->bytes();
    evicted.push_back(slots_.extract(slot->resident.name));
  }
  evictions_ += evicted.size();
  return evicted.size();
}

}  // namespace forge::session
