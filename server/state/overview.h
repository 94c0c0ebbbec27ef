// A session at a glance. It follows from the records alone, so a list of sessions needs none of them in memory.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "forge/v1/session_service.pb.h"

namespace forge::log {
class Change;
class Record;
}  // namespace forge::log

namespace forge::session {

class Overview {
 public:
  void Follow(const log::Record& record, const log::Change& change);

  const std::string& goal() const { return goal_; }
  const v1::Conclusion& conclusion() const { return conclusion_; }
  v1::SessionState state() const;
  const std::vector<std::string>& authors() const { return authors_; }
  v1::BeliefRole RoleOf(std::string_view belief_id, bool dead_end) const;

  // Fills in all but the name, the uid and the revision.
  void View(v1::Session* view) const;

 private:
  void NoteAuthor(const std::string& author);

  std::string goal_;
  v1::Conclusion conclusion_;
  std::vector<std::string> authors_;
  int64_t last_micros_ = 0;
  uint32_t beliefs_ = 0;
  absl::flat_hash_set<std::string> open_contradictions_;
};

}  // namespace forge::session
