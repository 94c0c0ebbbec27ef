#include "server/engine/sessions.h"

#include <fmt/format.h>

#include <random>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/engine/records.h"
#include "server/write/announce.h"
#include "server/write/run_checks.h"
#include "server/write/validate.h"

namespace forge::session {
namespace {

std::string NewUid() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

absl::Status NameTaken(std::string_view name) {
  return Error(
      v1::ERROR_REASON_ALREADY_EXISTS,
      fmt::format("the session {} exists, or is being made; choose another name, or delete it first", Quote(name)));
}

// A refusal by the log is certain to have changed nothing.
absl::Status FromCommit(const absl::Status& status) {
  return absl::IsAborted(status) ? SessionMoving() : FromStorage(status);
}

}  // namespace

void AttachReceipt(const WriteCall& write, log::Record& record) {
  if (write.options.request_id().empty()) return;
  log::Receipt* receipt = record.mutable_receipt();
  receipt->set_request_id(write.options.request_id());
  receipt->set_fingerprint(write.fingerprint);
  receipt->set_reply(write.response->SerializeAsString());
}

absl::Status CheckRevision(const v1::WriteOptions& options, uint64_t revision) {
  if (!options.has_expected_revision() || options.expected_revision() == revision) return absl::OkStatus();
  return Error(v1::ERROR_REASON_STALE_REVISION,
               fmt::format("the session is at revision {}, not {}; read what has changed, then try again", revision,
                           options.expected_revision()),
               "expected_revision");
}

Sessions::Sessions(storage::Log& log, const claims::Vocabulary& vocabulary, EngineOptions options)
    : log_(log),
      vocabulary_(vocabulary),
      options_(std::move(options)),
      cache_(log, vocabulary, options_.limits, options_.clock),
      feed_(log),
      directory_(log, vocabulary) {}

void Sessions::Publish(const std::string& session) {
  directory_.NoteChange(session);
  watchers_.Notify(session);
}

absl::Status Sessions::HearOfOthers() {
  if (!log_.shared()) return absl::OkStatus();
  const MutexLock lock(hearing_);
  FORGE_ASSIGN_OR_RETURN(const std::vector<std::string> changed, FromStorageRead(log_.TakeChanges()));
  for (const std::string& session : changed) Publish(session);
  return absl::OkStatus();
}

int64_t Sessions::NowMicros() const {
  return std::chrono::duration_cast<std::chrono::microseconds>(options_.clock().time_since_epoch()).count();
}

absl::Status Sessions::Admit(const Call& call) const { return watchers_.closed() ? ShuttingDown() : call.Check(); }

absl::Status Sessions::Admit(const Call& call, std::string_view session, std::string_view field) const {
  FORGE_RETURN_IF_ERROR(Admit(call));
  FORGE_RETURN_IF_ERROR(CheckName(limits(), session, field, Presence::kRequired));
  if (session.starts_with(call.session_prefix)) return absl::OkStatus();
  return Error(v1::ERROR_REASON_ACCESS_DENIED,
               fmt::format("this token is only for sessions whose names start with {}", Quote(call.session_prefix)),
               field);
}

absl::StatusOr<storage::SessionEntry> Sessions::Find(const std::string& session, const Call& call) const {
  FORGE_RETURN_IF_ERROR(Admit(call, session));
  FORGE_ASSIGN_OR_RETURN(std::optional<storage::SessionEntry> entry, FromStorageRead(log_.Find(session)));
  if (!entry) return SessionNotFound(session);
  return *std::move(entry);
}

absl::Status Sessions::Read(const std::string& session, const Call& call,
                            absl::FunctionRef<absl::Status(State&)> read) {
  FORGE_RETURN_IF_ERROR(Admit(call, session));
  std::optional<storage::SessionEntry> latest;
  if (log_.shared()) {
    FORGE_ASSIGN_OR_RETURN(latest, Find(session, call));
  }
  const Cache::Pin pin(cache_, session);
  Resident& resident = pin.resident();
  storage::Ticket ticket;
  const auto look = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.lock) {
    if (latest) resident.DiscardIfBehind(*latest);
    FORGE_RETURN_IF_ERROR(cache_.Load(resident, call));
    if (!resident.state) return SessionNotFound(session);
    ticket = resident.ticket;
    absl::Status status = read(*resident.state);
    resident.Recount();  // A search builds an index.
    return status;
  };
  bool standby_fits = true;
  const auto standby_due = [&] {
    if (!standby_fits || !pin.standby().due()) return false;
    const size_t needed = pin.standby().bytes_needed();
    cache_.MakeRoom(needed);
    return needed == 0 || cache_.bytes() + needed <= limits().memory_bytes;
  };
  while (true) {
    ticket = {};
    std::optional<absl::Status> status = resident.lock.Run(call, standby_due, look);
    if (!status) {
      status = ReadBesideWrite(pin.standby(), call, read);
      standby_fits = !status || !absl::IsResourceExhausted(*status);
      if (!standby_fits) continue;
    }
    if (status && log_.Wait(ticket).ok()) return *status;
    FORGE_RETURN_IF_ERROR(call.Check());
  }
}

absl::StatusOr<storage::SessionEntry> Sessions::FindAt(const std::string& session, uint64_t revision,
                                                       const Call& call) const {
  FORGE_ASSIGN_OR_RETURN(storage::SessionEntry entry, Find(session, call));
  if (revision > entry.last_revision) {
    return InvalidField("at_revision",
                        fmt::format("lies in the future: the session is at revision {}", entry.last_revision));
  }
  if (revision != 0) entry.last_revision = revision;
  return entry;
}

absl::Status Sessions::ReadPast(const std::string& session, uint64_t revision, const Call& call,
                                absl::FunctionRef<absl::Status(State&)> read) {
  FORGE_ASSIGN_OR_RETURN(const storage::SessionEntry entry, FindAt(session, revision, call));
  const Cache::Pin pin(cache_, session, Cache::Tense::kPast);
  Resident& resident = pin.resident();
  return resident.lock.Run(call, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.lock) {
    if (std::exchange(resident.up_to, revision) != revision || resident.entry.uid != entry.uid) resident.Discard();
    FORGE_RETURN_IF_ERROR(cache_.Load(resident, call));
    if (!resident.state || resident.entry.uid != entry.uid) return SessionNotFound(session);
    absl::Status status = read(*resident.state);
    resident.Recount();
    return status;
  });
}

std::optional<absl::Status> Sessions::ReadBesideWrite(Standby& standby, const Call& call,
                                                      absl::FunctionRef<absl::Status(State&)> read) {
  const std::shared_ptr<Resident> held = standby.Get();
  if (!held) return std::nullopt;
  Resident& resident = *held;
  Call while_writing = call;
  while_writing.cancelled = [&] { return !standby.due() || !call.Check().ok(); };
  // Commits from before the write may have been acknowledged since the load began.
  FORGE_ASSIGN_OR_RETURN(const std::optional<storage::SessionEntry> entry, FromStorageRead(log_.Find(resident.name)));
  if (!entry) return SessionNotFound(resident.name);

  std::optional<absl::Status> status;
  const absl::Status loaded = resident.lock.Run(while_writing, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.lock) {
    resident.DiscardIfBehind(*entry);
    FORGE_RETURN_IF_ERROR(cache_.Load(resident, while_writing));
    if (resident.state) status = read(*resident.state);
    return absl::OkStatus();
  });
  const bool given_up = DetailsOf(loaded).reason == v1::ERROR_REASON_CANCELLED;
  return loaded.ok() || given_up ? status : loaded;
}

absl::Status Sessions::Write(const WriteCall& write, absl::FunctionRef<absl::Status(Commit&)> change,
                             absl::FunctionRef<v1::Outcome*(uint64_t revision)> conclude) {
  FORGE_RETURN_IF_ERROR(Admit(write.call, write.session));
  FORGE_RETURN_IF_ERROR(CheckOptions(limits(), write.options));
  const Cache::Pin pin(cache_, write.session);
  Resident& resident = pin.resident();
  Written written;
  storage::Ticket ticket;
  const absl::Status status = resident.lock.Run(write.call, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.lock) {
    absl::Status done = WriteLocked(resident, pin.standby(), write, change, conclude, written);
    ticket = resident.ticket;
    if (log_.shared() && !written.committed) FORGE_RETURN_IF_ERROR(CheckWasCurrent(resident, written));
    return done;
  });
  FORGE_RETURN_IF_ERROR(FromCommit(log_.Wait(ticket)));
  FORGE_RETURN_IF_ERROR(status);
  if (written.answered_at != 0) return AnswerRetry(write, written.uid, written.answered_at);
  if (written.committed) {
    ++commits_;
    beliefs_added_ += written.beliefs;
    contradictions_opened_ += written.contradictions;
    Publish(write.session);
  }
  return absl::OkStatus();
}

// Under the lock no other write of this daemon can be queued, so whatever the log has beyond that came from elsewhere.
absl::Status Sessions::CheckWasCurrent(Resident& resident, const Written& written) {
  if (written.seen == 0) return absl::OkStatus();  // The log has just been asked.
  FORGE_RETURN_IF_ERROR(FromCommit(log_.Wait(resident.ticket)));
  FORGE_ASSIGN_OR_RETURN(const std::optional<storage::SessionEntry> entry, FromStorageRead(log_.Find(resident.name)));
  if (entry && entry->uid == written.uid && entry->last_revision <= written.seen) return absl::OkStatus();
  resident.Discard();
  return SessionMoving();
}

absl::Status Sessions::WriteLocked(Resident& resident, Standby& standby, const WriteCall& write,
                                   absl::FunctionRef<absl::Status(Commit&)> change,
                                   absl::FunctionRef<v1::Outcome*(uint64_t revision)> conclude, Written& written) {
  FORGE_RETURN_IF_ERROR(cache_.Load(resident, write.call));
  if (resident.state) written = {.uid = resident.entry.uid, .seen = resident.state->revision()};
  if (resident.state && !write.options.request_id().empty()) {
    if (const std::optional<uint64_t> revision = resident.state->FindRequest(write.options.request_id())) {
      written.answered_at = *revision;
      return absl::OkStatus();
    }
  }
  // While the log is failing, what it holds may yet grow by the failed commits, so not even a refusal would be sure.
  FORGE_RETURN_IF_ERROR(FromStorage(resident.fault));
  FORGE_RETURN_IF_ERROR(CheckRevision(write.options, resident.state ? resident.state->revision() : 0));
  if (write.growth > 0) {
    cache_.MakeRoom(write.growth);
    FORGE_RETURN_IF_ERROR(CheckLimit(limits(), &Limits::memory_bytes, cache_.bytes() + write.growth));
  }
  if (!resident.state) {
    resident.entry.uid = NewUid();
    resident.state = std::make_unique<State>(write.session, resident.entry.uid, vocabulary_);
  }

  State& state = *resident.state;
  Commit commit(state, limits(), write.call, write.author, NowMicros());
  standby.BeginWrite(state);
  const absl::Cleanup end_write = [&] { standby.EndWrite(); };
  // However this ends, memory keeps only what the log has taken.
  absl::Cleanup forget_unrecorded = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.lock) {
    if (!commit.empty() || state.revision() == 0) resident.Discard();
  };
  FORGE_RETURN_IF_ERROR(state.FinishIndex(write.call));
  FORGE_RETURN_IF_ERROR(change(commit));
  FORGE_RETURN_IF_ERROR(commit.abandonment());
  Announce(commit);
  CheckRuns(commit);
  const uint64_t revision = state.revision() + (commit.empty() ? 0 : 1);
  commit.Conclude(write.options, conclude(revision));
  if (commit.empty()) return absl::OkStatus();

  AttachReceipt(write, commit.record());
  const absl::StatusOr<storage::Ticket> ticket =
      log_.Append(resident.entry, revision, commit.record().SerializeAsString(), resident.ticket);
  if (absl::IsAlreadyExists(ticket.status())) {
    return Error(v1::ERROR_REASON_WRONG_STATE,
                 fmt::format("a fork or an import is making the session {}; try again after it", Quote(write.session)));
  }
  FORGE_RETURN_IF_ERROR(FromStorage(ticket.status()));
  resident.ticket = *ticket;
  state.Seal(commit.record());
  state.RememberEvents(commit.record());
  std::move(forget_unrecorded).Cancel();
  resident.Recount();
  written = {.committed = true, .beliefs = commit.beliefs_added(), .contradictions = commit.contradictions_added()};
  return absl::OkStatus();
}

absl::Status Sessions::AnswerRetry(const WriteCall& write, std::string_view uid, uint64_t revision) {
  return ReadRecords(log_, uid, revision, revision, [&](uint64_t, const log::Record& record) {
    const uint64_t stored = record.receipt().fingerprint();
    if ((stored != write.fingerprint && stored != write.older_fingerprint) ||
        !write.response->ParseFromString(record.receipt().reply())) {
      return Error(
          v1::ERROR_REASON_REQUEST_ID_REUSED,
          fmt::format("the request id {} was used for another request, at revision {}; give each write its own",
                      Quote(write.options.request_id()), revision),
          "request_id");
    }
    ++retries_answered_;
    return absl::OkStatus();
  });
}

absl::Status Sessions::Create(const std::string& name, const WriteCall& write,
                              absl::FunctionRef<absl::Status(const std::string& uid, storage::Log::RecordSink)> fill,
                              absl::FunctionRef<absl::Status()> before_retry) {
  FORGE_RETURN_IF_ERROR(CheckOptions(limits(), write.options));
  FORGE_ASSIGN_OR_RETURN(const std::optional<storage::SessionEntry> entry, FromStorageRead(log_.Find(name)));
  if (entry) {
    if (write.options.request_id().empty()) return NameTaken(name);
    std::optional<uint64_t> revision;
    FORGE_RETURN_IF_ERROR(Read(name, write.call, [&](const State& state) {
      revision = state.FindRequest(write.options.request_id());
      return absl::OkStatus();
    }));
    if (!revision) return NameTaken(name);
    FORGE_RETURN_IF_ERROR(before_retry());
    return AnswerRetry(write, entry->uid, *revision);
  }
  const std::string uid = NewUid();
  const absl::Status created =
      log_.Create(name, uid, [&](storage::Log::RecordSink sink) { return fill(uid, sink); }).status();
  if (absl::IsAlreadyExists(created) && log_.shared() && !write.options.request_id().empty()) {
    // The maker may be an earlier try of this very request, which the next one will recognise.
    return FromStorage(absl::UnavailableError(fmt::format("the session {} was made meanwhile", Quote(name))));
  }
  if (absl::IsAlreadyExists(created)) return NameTaken(name);
  FORGE_RETURN_IF_ERROR(FromStorage(created));
  Publish(name);
  return absl::OkStatus();
}

absl::Status Sessions::Delete(const v1::DeleteSessionRequest& request, const Call& call,
                              v1::DeleteSessionResponse* response) {
  FORGE_RETURN_IF_ERROR(Admit(call, request.session()));
  FORGE_RETURN_IF_ERROR(CheckOptions(limits(), request.options()));
  const Cache::Pin pin(cache_, request.session());
  Resident& resident = pin.resident();
  return resident.lock.Run(
      call, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.lock) { return DeleteLocked(resident, request, response); });
}

// The lock is held across the syncs, so that no write slips in between the checks and the end of the session. The
// session is not loaded, and so a damaged one can be deleted.
absl::Status Sessions::DeleteLocked(Resident& resident, const v1::DeleteSessionRequest& request,
                                    v1::DeleteSessionResponse* response) {
  log_.Wait(resident.ticket).IgnoreError();
  // A failing log may yet grow by the failed commits, so only a deletion that depends on nothing goes ahead.
  const absl::Status health = FromStorage(log_.Health());
  FORGE_ASSIGN_OR_RETURN(const std::optional<storage::SessionEntry> entry,
                         FromStorageRead(log_.Find(request.session())));
  if (!entry || request.options().has_expected_revision()) FORGE_RETURN_IF_ERROR(health);
  if (!entry || (!request.uid().empty() && request.uid() != entry->uid)) {
    if (!request.options().request_id().empty()) return absl::OkStatus();
    if (!entry) return SessionNotFound(request.session());
    return Error(v1::ERROR_REASON_SESSION_NOT_FOUND,
                 fmt::format("the session with that uid is gone; {} now names another", Quote(request.session())),
                 "uid");
  }
  FORGE_RETURN_IF_ERROR(CheckRevision(request.options(), entry->last_revision));
  resident.Discard();
  FORGE_RETURN_IF_ERROR(FromCommit(log_.Drop(entry->uid, entry->last_revision)));
  Publish(request.session());
  response->set_revision(entry->last_revision);
  return absl::OkStatus();
}

EngineStats Sessions::stats() const {
  return {.commits = commits_,
          .beliefs_added = beliefs_added_,
          .contradictions_opened = contradictions_opened_,
          .retries_answered = retries_answered_,
          .session_loads = cache_.loads(),
          .session_evictions = cache_.evictions(),
          .sessions_in_memory = cache_.size(),
          .memory_bytes = cache_.bytes(),
          .watchers = watchers_.size()};
}

}  // namespace forge::session
