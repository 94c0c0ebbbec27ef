#include "server/engine/directory.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "server/api/errors.h"
#include "server/engine/records.h"
#include "server/query/ranked_page.h"
#include "server/state/events.h"
#include "server/state/standings.h"
#include "server/view/views.h"

namespace forge::session {
namespace {

constexpr size_t kMostSimilar = 3;
// A session resembles a goal when it has two of its words, and this share of them by rarity.
constexpr size_t kLeastSharedWords = 2;
constexpr double kLeastSharedWeight = 0.3;

void ViewEntry(const std::string& name, const std::string& uid, uint64_t revision, const Overview& overview,
               v1::Session* view) {
  view->set_name(name);
  view->set_uid(uid);
  view->set_revision(revision);
  overview.View(view);
}

// What the record that added a belief says of it.
void ViewAsAdded(const log::Record& record, const log::Change& change, uint64_t revision, v1::Belief* view) {
  const v1::NewBelief& added = change.belief_added().belief();
  view->set_id(added.id());
  view->set_statement(added.statement());
  view->set_kind(added.kind());
  view->set_sample(added.sample());
  view->set_author(AuthorOf(record, change));
  ViewTime(record.time_micros(), view->mutable_time());
  view->set_revision(revision);
}

}  // namespace

void Directory::NoteChange(const std::string& session) {
  const MutexLock lock(changed_mutex_);
  changed_.insert(session);
}

absl::Status Directory::ViewOverview(const storage::SessionEntry& session, const Call& call, v1::Session* view) {
  const MutexLock lock(mutex_);
  FORGE_ASSIGN_OR_RETURN(const Entry* entry, ReadOn(session, call, Depth::kOverview));
  ViewEntry(session.name, session.uid, std::max(session.last_revision, entry->revision), entry->overview, view);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<v1::Session>> Directory::FindSimilar(std::string_view goal, const std::string& own,
                                                                const Call& call) {
  const std::vector<search::Keyword> words = search::KeywordsOf(goal, vocabulary_).words;
  const MutexLock lock(mutex_);
  FORGE_RETURN_IF_ERROR(CatchUp(call, Depth::kOverview));

  struct Candidate {
    const Entry* entry;
    std::vector<size_t> shared;  // Places in `words`.
    double weight = 0;
  };
  std::vector<Candidate> candidates;
  std::vector<double> holders(words.size());
  double sessions = 1;
  for (const auto& [name, entry] : entries_) {
    if (name == own || !name.starts_with(call.session_prefix) || entry.overview.state() != v1::SESSION_STATE_SOLVED)
      continue;
    ++sessions;
    Candidate candidate{&entry};
    for (const search::Keyword word : entry.subject.words) {
      const auto place = std::ranges::lower_bound(words, word);
      if (place != words.end() && *place == word) ++holders[candidate.shared.emplace_back(place - words.begin())];
    }
    if (candidate.shared.size() >= std::clamp<size_t>(words.size(), 1, kLeastSharedWords))
      candidates.push_back(std::move(candidate));
  }

  const auto rarity = [&](size_t word) { return std::log1p(sessions / std::max(holders[word], 1.0)); };
  double whole = 0;
  for (size_t word = 0; word < words.size(); ++word) whole += rarity(word);
  for (Candidate& candidate : candidates) {
    for (const size_t word : candidate.shared) candidate.weight += rarity(word);
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::weight);
  std::vector<v1::Session> similar;
  for (const auto& [entry, shared, weight] : candidates | std::views::take(kMostSimilar)) {
    if (weight < kLeastSharedWeight * whole) break;
    ViewEntry(entry->name, entry->uid, entry->revision, entry->overview, &similar.emplace_back());
  }
  return similar;
}

absl::Status Directory::Search(const v1::SearchBeliefsRequest& request, const Call& call,
                               v1::SearchBeliefsResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const RankedPage page, RankedPage::For(request, vocabulary_));
  const MutexLock lock(mutex_);
  FORGE_RETURN_IF_ERROR(CatchUp(call, Depth::kBeliefs));
  const uint32_t end = page.End(index_.size());

  // Usually every text counts, and then none need be asked about.
  std::vector<bool> readable;
  size_t admitted = end;
  const auto admits = [&](uint32_t text)
                          ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) -> bool { return readable[places_[text].session]; };
  if (!call.session_prefix.empty() || deleted_texts_ > 0) {
    readable.resize(numbered_.size());
    admitted = 0;
    for (auto next = entries_.lower_bound(call.session_prefix);
         next != entries_.end() && next->first.starts_with(call.session_prefix); ++next) {
      readable[next->second.number] = true;
      admitted += next->second.texts;
    }
    for (uint32_t text = end; text < index_.size(); ++text) admitted -= admits(text) ? 1 : 0;
  }

  std::vector<search::Match> matches = index_.Find(page.query(), end, admits, admitted);
  const auto lateness = [places = std::span(places_)](uint32_t text) {
    return std::pair(places[text].time_micros, text);
  };
  FORGE_RETURN_IF_ERROR(ViewMatches(page.Select(matches, lateness), response));
  page.Finish(matches.size(), end, response);
  return absl::OkStatus();
}

absl::Status Directory::ViewMatches(std::span<const search::Match> matches, v1::SearchBeliefsResponse* response) const {
  // One record may hold several of them, and is read once.
  std::vector<v1::Belief> beliefs(matches.size());
  std::map<std::pair<uint32_t, uint64_t>, std::vector<size_t>> by_record;
  for (size_t i = 0; i < matches.size(); ++i) {
    const Place& place = places_[matches[i].text];
    by_record[{place.session, place.revision}].push_back(i);
  }
  for (const auto& [where, wanted] : by_record) {
    const Entry& entry = *numbered_[where.first];
    const auto view_all = [&, &indexes = wanted](uint64_t revision,
                                                 const log::Record& record) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
      for (const size_t i : indexes) {
        v1::Belief& view = beliefs[i];
        ViewAsAdded(record, record.changes(static_cast<int>(places_[matches[i].text].change)), revision, &view);
        const auto found = entry.marks.find(view.id());
        const Marks& marks = found == entry.marks.end() ? Marks() : found->second;
        view.set_session(entry.name);
        view.set_state(marks.retracted ? v1::BELIEF_STATE_RETRACTED : v1::BELIEF_STATE_LIVE);
        view.set_standing(marks.standing);
        view.set_outcome(marks.outcome);
        view.set_outdated_by(marks.outdated_by);
        view.set_role(entry.overview.RoleOf(view.id(), IsDeadEnd(static_cast<graph::Kind>(view.kind()), marks.retracted,
                                                                 marks.standing, marks.outcome)));
      }
      return absl::OkStatus();
    };
    // A session may be deleted under a search.
    const absl::Status read = ReadRecords(log_, entry.uid, where.second, where.second, view_all);
    if (!absl::IsNotFound(read)) FORGE_RETURN_IF_ERROR(read);
  }
  Page page(matches.size());
  for (v1::Belief& belief : beliefs) {
    if (page.full()) break;
    if (belief.id().empty()) continue;
    page.Count(belief);
    *response->add_beliefs() = std::move(belief);
  }
  return absl::OkStatus();
}

absl::Status Directory::CatchUp(const Call& call, Depth depth) {
  std::set<std::string> changed;
  // After a fault, the log may hold records that no writer told of.
  if (const storage::Epoch epoch = log_.epoch(); listed_ != epoch) {
    FORGE_ASSIGN_OR_RETURN(std::vector<storage::SessionEntry> sessions, FromStorageRead(log_.ListAll("")));
    for (const auto& [name, entry] : entries_) changed.insert(name);
    for (storage::SessionEntry& session : sessions) {
      const auto held = entries_.find(session.name);
      if (held != entries_.end() && held->second.uid == session.uid && held->second.indexed >= session.last_revision) {
        changed.erase(session.name);
      } else {
        changed.insert(std::move(session.name));
      }
    }
    listed_ = epoch;
  }
  {
    const MutexLock lock(changed_mutex_);
    changed.merge(changed_);
    changed_.clear();
  }
  unread_.insert(changed.begin(), changed.end());
  unindexed_.merge(changed);

  // An index that is mostly of deleted sessions starts afresh.
  if (depth == Depth::kBeliefs && 2 * deleted_texts_ > index_.size()) {
    index_ = {};
    places_ = {};
    deleted_texts_ = 0;
    numbered_.clear();
    for (auto& [name, entry] : entries_) {
      entry.indexed = entry.texts = 0;
      entry.number = numbered_.size();
      numbered_.push_back(&entry);
      unindexed_.insert(name);
    }
  }

  std::set<std::string>& behind = depth == Depth::kBeliefs ? unindexed_ : unread_;
  for (auto next = behind.lower_bound(call.session_prefix);
       next != behind.end() && next->starts_with(call.session_prefix);) {
    FORGE_RETURN_IF_ERROR(call.Check());
    FORGE_ASSIGN_OR_RETURN(const std::optional<storage::SessionEntry> session, FromStorageRead(log_.Find(*next)));
    if (session) {
      FORGE_RETURN_IF_ERROR(ReadOn(*session, call, depth).status());
    } else {
      Forget(*next);
    }
    next = behind.erase(next);
  }
  return absl::OkStatus();
}

absl::StatusOr<Directory::Entry*> Directory::ReadOn(const storage::SessionEntry& session, const Call& call,
                                                    Depth depth) {
  if (const auto held = entries_.find(session.name); held != entries_.end() && held->second.uid != session.uid) {
    Forget(session.name);
    NoteChange(session.name);
  }
  const auto [place, added] = entries_.try_emplace(session.name);
  Entry& entry = place->second;
  if (added) {
    entry.name = session.name;
    entry.uid = session.uid;
    entry.number = numbered_.size();
    numbered_.push_back(&entry);
  }
  const uint64_t reached = depth == Depth::kBeliefs ? entry.indexed : entry.revision;
  if (reached >= session.last_revision) return &entry;

  const auto take = [&](uint64_t revision, const log::Record& record) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    FORGE_RETURN_IF_ERROR(call.Check());
    if (revision > entry.revision) Follow(entry, record);
    if (depth == Depth::kOverview) return absl::OkStatus();
    for (uint32_t change = 0; std::cmp_less(change, record.changes_size()); ++change) {
      const log::Change& held = record.changes(static_cast<int>(change));
      if (!held.has_belief_added()) continue;
      index_.Add(search::KeywordsOf(held.belief_added().belief().statement(), vocabulary_));
      places_.push_back({entry.number, change, revision, record.time_micros()});
      ++entry.texts;
    }
    entry.indexed = revision;
    return absl::OkStatus();
  };
  // One session that is damaged, or has just been deleted, must not keep the others from being listed or searched.
  const absl::Status read = ReadRecords(log_, entry.uid, reached + 1, session.last_revision, take);
  if (!absl::IsDataLoss(read) && !absl::IsNotFound(read)) FORGE_RETURN_IF_ERROR(read);
  return &entry;
}

void Directory::Follow(Entry& entry, const log::Record& record) {
  ++entry.revision;
  for (const log::Change& change : record.changes()) {
    entry.overview.Follow(record, change);
    if (change.has_belief_retracted()) entry.marks[change.belief_retracted().belief_id()].retracted = true;
    if (change.has_belief_restored()) entry.marks[change.belief_restored().belief_id()].retracted = false;
    if (change.has_belief_outdated()) {
      entry.marks[change.belief_outdated().belief_id()].outdated_by = change.belief_outdated().action_id();
    }
    if (change.has_belief_settled()) {
      Marks& marks = entry.marks[change.belief_settled().belief_id()];
      marks.standing = change.belief_settled().standing();
      marks.outcome = change.belief_settled().outcome();
    }
    if (change.has_goal_set() || change.has_concluded()) {
      entry.subject =
          search::KeywordsOf(entry.overview.goal() + "\n" + entry.overview.conclusion().cause(), vocabulary_);
    }
  }
}

void Directory::Forget(const std::string& name) {
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) return;
  deleted_texts_ += entry->second.texts;
  numbered_[entry->second.number] = nullptr;
  entries_.erase(entry);
}

}  // namespace forge::session
