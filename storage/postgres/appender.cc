#include "storage/postgres/appender.h"

#include <algorithm>
#include <span>
#include <utility>

namespace forge::storage::postgres {
namespace {

// A group ends with the record that takes it past this size.
constexpr size_t kGroupBytes = 8 << 20;
// The server is silent while it stores a statement's records, and is given a second for each so many bytes.
constexpr size_t kBytesASecond = 2 << 20;

void Settle(const Ticket& ticket, const absl::Status& outcome) {
  ticket.fate->outcome = outcome;
  ticket.fate->lost = !outcome.ok();
}

}  // namespace

Ticket Appender::Append(const SessionEntry& session, uint64_t revision, std::string_view record, const Ticket& after) {
  Queued queued{session.name, session.uid, revision, std::string(record), after, {.fate = std::make_shared<Fate>()}};
  const MutexLock lock(mutex_);
  last_ = queued.ticket;
  queue_.push_back(std::move(queued));
  return last_;
}

absl::Status Appender::Wait(const Ticket& ticket) {
  if (!ticket.fate) return absl::OkStatus();
  const MutexLock lock(mutex_);
  while (!ticket.fate->outcome) {
    if (writing_) {
      written_.Wait(mutex_);
    } else {
      Lead();
    }
  }
  return *ticket.fate->outcome;
}

void Appender::Flush() {
  Ticket last;
  {
    const MutexLock lock(mutex_);
    last = last_;
  }
  Wait(last).IgnoreError();
}

void Appender::Lead() {
  std::vector<Queued> group = TakeGroup();
  if (!group.empty()) {
    writing_ = true;
    const std::vector<absl::Status> outcomes = mutex_.Without([&] { return Send(group); });
    writing_ = false;
    for (size_t place = 0; place < group.size(); ++place) Settle(group[place].ticket, outcomes[place]);
  }
  written_.WakeAll();
}

// A record that was built on a lost one is never sent. The database could not tell it from one built on the record that
// has taken the lost one's revision.
std::vector<Appender::Queued> Appender::TakeGroup() {
  std::vector<Queued> group;
  for (size_t bytes = 0; !queue_.empty() && bytes < kGroupBytes; queue_.pop_front()) {
    Queued& next = queue_.front();
    if (next.after.lost()) {
      Settle(next.ticket, *next.after.fate->outcome);
    } else {
      bytes += next.record.size();
      group.push_back(std::move(next));
    }
  }
  return group;
}

std::vector<absl::Status> Appender::Send(std::vector<Queued>& group) {
  // Every daemon locks sessions in the order of their names, so none waits for another in a circle.
  std::ranges::stable_sort(group, {}, &Queued::name);
  Array names(Element::kBytea);
  Array uids(Element::kText);
  Array firsts(Element::kBigint);
  Array lasts(Element::kBigint);
  Array records(Element::kBytea);
  std::vector<size_t> starts = {0};  // Of each run in the group, and then its end.
  for (size_t end = 1; end <= group.size(); ++end) {
    const Queued& last = group[end - 1];
    records.Add(last.record);
    if (end < group.size() && group[end].uid == last.uid && group[end].revision == last.revision + 1) continue;
    names.Add(last.name);
    uids.Add(last.uid);
    firsts.Add(Bigint(group[starts.back()].revision));
    lasts.Add(Bigint(last.revision));
    starts.push_back(end);
  }

  const absl::StatusOr<Rows> refused =
      pool_.Run("SELECT forge.append($1, $2, $3, $4, $5, $6)",
                {daemon_, names.bytes(), uids.bytes(), firsts.bytes(), lasts.bytes(), records.bytes()},
                Connection::kPatience + std::chrono::seconds(records.bytes().size() / kBytesASecond));
  std::vector<absl::Status> outcomes(group.size(), refused.status());
  for (int row = 0; refused.ok() && row < refused->size(); ++row) {
    const size_t run = refused->Number(row, 0);
    std::ranges::fill(std::span(outcomes).first(starts[run]).subspan(starts[run - 1]),
                      absl::AbortedError("the session has another owner, or has moved on"));
  }
  return outcomes;
}

}  // namespace forge::storage::postgres
