#include "server/engine/cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/engine/records.h"

namespace forge::session {
namespace {

absl::Status Blame(const State& state, uint64_t revision, const absl::Status& fault) {
  if (fault.ok()) return fault;
  return Error(v1::ERROR_REASON_DAMAGED_DATA,
               fmt::format("the session {} cannot be loaded at revision {}: {}; use a newer Forge, or fork the "
                           "session at an earlier revision",
                           Quote(state.name()), revision, std::string(fault.message())));
}

}  // namespace

Cache::Pin::Pin(Cache& cache, const std::string& name, Tense tense) : cache_(cache) {
  const Key key(name, tense);
  const MutexLock lock(cache_.mutex_);
  slot_ = &cache_.slots_.try_emplace(key, key, cache_.bytes_).first->second;
  ++slot_->users;
}

Cache::Pin::~Pin() {
  const Time now = cache_.clock_();
  const MutexLock lock(cache_.mutex_);
  slot_->last_used = now;
  if (--slot_->users == 0 && !slot_->loaded()) cache_.slots_.erase(cache_.slots_.find(slot_->key()));
}

absl::Status Cache::Load(Resident& resident, const Call& call) {
  if (!resident.state || resident.entry.epoch != log_.epoch() || resident.ticket.lost()) {
    FORGE_RETURN_IF_ERROR(BeginLoad(resident));
  }
  if (!resident.replay) return absl::OkStatus();
  absl::Cleanup discard = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.lock) { resident.Discard(); };
  absl::Status loaded = GoOnLoading(resident, call);
  if (loaded.ok() || DetailsOf(loaded).reason == v1::ERROR_REASON_CANCELLED) std::move(discard).Cancel();
  return loaded;
}

absl::Status Cache::BeginLoad(Resident& resident) {
  resident.Discard();
  // Commits that are still queued belong to the session too. If they fail, they are gone.
  log_.Wait(std::exchange(resident.ticket, {})).IgnoreError();

  // The epoch is read first, so that a fault or a recovery after this point makes the load out of date.
  resident.entry.epoch = log_.epoch();
  resident.fault = log_.Health();
  FORGE_ASSIGN_OR_RETURN(const std::optional<storage::SessionEntry> entry, FromStorageRead(log_.Find(resident.name)));
  if (!entry) return absl::OkStatus();
  resident.entry.uid = entry->uid;
  resident.entry.last_revision = std::min(entry->last_revision, resident.up_to);
  resident.state = std::make_unique<State>(entry->name, entry->uid, vocabulary_);
  resident.replay.emplace(*resident.state);
  return absl::OkStatus();
}

absl::Status Cache::GoOnLoading(Resident& resident, const Call& call) {
  State& state = *resident.state;
  const uint64_t last = resident.entry.last_revision;
  const auto apply = [&](uint64_t revision, log::Record& record) ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.lock) {
    FORGE_RETURN_IF_ERROR(Blame(state, revision, resident.replay->Apply(record, call)));
    if (revision + State::kRecentEvents > last) state.RememberEvents(record);
    resident.Recount();
    MakeRoom(0);
    // A session that is over the limit by itself must still open, but not beside others that are in use.
    if (bytes_ - resident.charge.bytes() > limits_.memory_bytes / 2) {
      FORGE_RETURN_IF_ERROR(CheckLimit(limits_, &Limits::memory_bytes, bytes_));
    }
    return call.Check();
  };
  FORGE_RETURN_IF_ERROR(ReadRecords(log_, state.uid(), state.revision() + 1, last, apply));
  FORGE_RETURN_IF_ERROR(Blame(state, last, resident.replay->Finish()));
  resident.replay.reset();
  ++loads_;
  return absl::OkStatus();
}

void Cache::MakeRoom(size_t more) {
  const size_t capacity = limits_.memory_bytes;
  if (bytes_ + more <= capacity || more > capacity) return;
  // Going a little further than needed saves the next writes from sorting the residents again.
  EvictWhile([&](Time) { return bytes_ + more > capacity - capacity / 16; });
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
  for (Slot* slot : unused) {
    if (!evict(slot->last_used)) break;
    slot->Uncount();
    evicted.push_back(slots_.extract(slot->key()));
  }
  evictions_ += evicted.size();
  return evicted.size();
}

}  // namespace forge::session
