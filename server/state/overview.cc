#include "server/state/overview.h"

#include <algorithm>

#include "server/state/contradiction_table.h"
#include "server/state/events.h"
#include "server/state/names.h"
#include "server/state/record.pb.h"

namespace forge::session {
namespace {

constexpr size_t kMostAuthors = 20;

}  // namespace

void Overview::Follow(const log::Record& record, const log::Change& change) {
  last_micros_ = record.time_micros();
  if (change.has_belief_added()) {
    ++beliefs_;
    NoteAuthor(AuthorOf(record, change));
  } else if (&change == &record.changes(0)) {
    NoteAuthor(AuthorOf(record, change));
  }
  if (change.has_goal_set()) {
    if (!goal_.empty()) conclusion_.Clear();
    goal_ = change.goal_set();
  }
  if (change.has_concluded()) conclusion_ = change.concluded();
  if (change.has_contradiction_opened()) {
    open_contradictions_.insert(change.contradiction_opened().heading().contradiction_id());
  } else if (change.has_status_changed()) {
    const std::string& id = change.status_changed().heading().contradiction_id();
    IsOpen(change.status_changed().status()) ? (void)open_contradictions_.insert(id)
                                             : (void)open_contradictions_.erase(id);
  }
}

v1::SessionState Overview::state() const {
  if (conclusion_.cause_id().empty()) return v1::SESSION_STATE_OPEN;
  return conclusion_.reopened_because().empty() ? v1::SESSION_STATE_SOLVED : v1::SESSION_STATE_REOPENED;
}

v1::BeliefRole Overview::RoleOf(std::string_view belief_id, bool dead_end) const {
  if (dead_end) return v1::BELIEF_ROLE_DEAD_END;
  if (state() != v1::SESSION_STATE_SOLVED) return v1::BELIEF_ROLE_UNSPECIFIED;
  if (belief_id == conclusion_.cause_id()) return v1::BELIEF_ROLE_CAUSE;
  return belief_id == conclusion_.fix_id() ? v1::BELIEF_ROLE_FIX : v1::BELIEF_ROLE_UNSPECIFIED;
}

void Overview::View(v1::Session* view) const {
  view->set_goal(goal_);
  view->set_state(state());
  if (state() != v1::SESSION_STATE_OPEN) *view->mutable_conclusion() = conclusion_;
  view->mutable_authors()->Add(authors_.begin(), authors_.end());
  ViewTime(last_micros_, view->mutable_last_activity());
  view->set_open_contradictions(open_contradictions_.size());
  view->set_total_beliefs(beliefs_);
}

void Overview::NoteAuthor(const std::string& author) {
  if (!author.empty() && authors_.size() < kMostAuthors && std::ranges::count(authors_, author) == 0) {
    authors_.push_back(author);
  }
}

}  // namespace forge::session
