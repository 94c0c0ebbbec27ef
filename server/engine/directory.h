// What can be asked of all sessions at once: their overviews, and a search of their beliefs.
//
// Both are caches of the log. They are built from it when first asked for, and afterwards read on in the sessions that
// have changed. So they load no session, cost a writer no more than noting a name, and cannot drift from the log.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "forge/v1/belief_service.pb.h"
#include "server/api/call.h"
#include "server/base/mutex.h"
#include "server/search/text_index.h"
#include "server/state/overview.h"
#include "storage/log.h"

namespace forge::session {

// Thread-safe. Callers take turns, and one that gives up leaves what it has read for the next.
class Directory {
 public:
  Directory(const storage::Log& log, const claims::Vocabulary& vocabulary) : log_(log), vocabulary_(vocabulary) {}

  // Call it once a change to the session, or its deletion, is durable.
  void NoteChange(const std::string& session);

  // Fills in the overview of a session. That of a damaged one is as of its last sound record.
  absl::Status ViewOverview(const storage::SessionEntry& session, const Call& call, v1::Session* view);

  // The few solved sessions whose goal and cause most resemble this goal, other than `own`.
  absl::StatusOr<std::vector<v1::Session>> FindSimilar(std::string_view goal, const std::string& own, const Call& call);

  absl::Status Search(const v1::SearchBeliefsRequest& request, const Call& call, v1::SearchBeliefsResponse* response);

 private:
  // What the log says of a belief after the record that added it.
  struct Marks {
    bool retracted = false;
    v1::Standing standing = v1::STANDING_OPEN;
    v1::AttemptOutcome outcome = v1::ATTEMPT_OUTCOME_UNSPECIFIED;
    std::string outdated_by;
  };

  struct Entry {
    std::string name;
    std::string uid;
    uint32_t number = 0;    // Its place in `numbered_`.
    uint64_t revision = 0;  // That of `overview` and `marks`.
    Overview overview;
    absl::flat_hash_map<std::string, Marks> marks;
    search::Keywords subject;  // Of the goal and the cause.
    uint64_t indexed = 0;      // The last revision whose beliefs are in `index_`.
    uint32_t texts = 0;
  };

  // Where the belief behind a text of `index_` is in the log.
  struct Place {
    uint32_t session = 0;
    uint32_t change = 0;
    uint64_t revision = 0;
    int64_t time_micros = 0;
  };

  // How much of the log a caller needs.
  enum class Depth : uint8_t { kOverview, kBeliefs };

  absl::Status CatchUp(const Call& call, Depth depth) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::StatusOr<Entry*> ReadOn(const storage::SessionEntry& session, const Call& call, Depth depth)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Follow(Entry& entry, const log::Record& record);
  void Forget(const std::string& name) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status ViewMatches(std::span<const search::Match> matches, v1::SearchBeliefsResponse* response) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const storage::Log& log_;
  const claims::Vocabulary& vocabulary_;

  Mutex changed_mutex_;  // Taken last, and by writers, so never held for long.
  std::set<std::string> changed_ ABSL_GUARDED_BY(changed_mutex_);

  Mutex mutex_;
  std::optional<storage::Epoch> listed_ ABSL_GUARDED_BY(mutex_);  // The epoch in which all sessions were last listed.
  std::map<std::string, Entry, std::less<>> entries_ ABSL_GUARDED_BY(mutex_);
  std::set<std::string> unread_ ABSL_GUARDED_BY(mutex_);     // Sessions whose overview may be behind,
  std::set<std::string> unindexed_ ABSL_GUARDED_BY(mutex_);  // and those whose beliefs may be.
  std::vector<Entry*> numbered_ ABSL_GUARDED_BY(mutex_);     // Null for a deleted session.
  search::TextIndex index_ ABSL_GUARDED_BY(mutex_);
  std::vector<Place> places_ ABSL_GUARDED_BY(mutex_);
  size_t deleted_texts_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace forge::session
