// The one way to read a session and the one way to write it.
//
// Both work under the session's lock, release it, and only then wait until the revision that they saw is on disk. So
// writers share a sync, and no reply, not even an error, shows what a crash could take back.
//
// In a shared log, memory may be behind. A commit is then refused by the log, and any other answer is checked against
// it.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/engine/cache.h"
#include "server/engine/directory.h"
#include "server/engine/engine.h"
#include "server/engine/feed.h"
#include "server/engine/receipt.h"
#include "server/engine/watchers.h"
#include "server/write/commit.h"

namespace forge::session {

// What the write path needs to know of any write.
struct WriteCall {
  template <typename Request>
  WriteCall(const Request& request, const Call& caller, google::protobuf::MessageLite* reply)
      : session(request.session()),
        options(request.options()),
        call(caller),
        author(call.author.empty() ? options.author() : call.author),
        fingerprint(Fingerprint(request, author)),
        response(reply) {}

  const std::string& session;
  const v1::WriteOptions& options;
  const Call& call;
  const std::string& author;
  uint64_t fingerprint;
  // What an earlier release would have stored for this write, where that differs.
  uint64_t older_fingerprint = fingerprint;
  google::protobuf::MessageLite* response;
  // The memory that it may add. Writes that add no beliefs are let through, so that a full daemon can be tidied.
  size_t growth = 0;
};

// Thread-safe.
class Sessions {
 public:
  Sessions(storage::Log& log, const claims::Vocabulary& vocabulary, EngineOptions options);

  storage::Log& log() const { return log_; }
  const claims::Vocabulary& vocabulary() const { return vocabulary_; }
  const EngineOptions& options() const { return options_; }
  const Limits& limits() const { return options_.limits; }
  Watchers& watchers() { return watchers_; }
  Feed& feed() { return feed_; }
  Cache& cache() { return cache_; }
  Directory& directory() { return directory_; }
  int64_t NowMicros() const;  // Since the Unix epoch.

  // Whether the call may go ahead at all, and on a session of this name. Read(), Write() and Delete() ask themselves.
  absl::Status Admit(const Call& call) const;
  absl::Status Admit(const Call& call, std::string_view session, std::string_view field = "session") const;
  // The session as the log has it, without loading it.
  absl::StatusOr<storage::SessionEntry> Find(const std::string& session, const Call& call) const;
  // The same, cut off at a revision that it has reached. 0 means its latest.
  absl::StatusOr<storage::SessionEntry> FindAt(const std::string& session, uint64_t revision, const Call& call) const;

  // `read` runs again if the revision that it saw fails to reach the disk. It does not wait out a long write.
  absl::Status Read(const std::string& session, const Call& call, absl::FunctionRef<absl::Status(State&)> read);

  // Reads the session as it was at a revision, which is loaded from the log unless it was the last to be asked for.
  absl::Status ReadPast(const std::string& session, uint64_t revision, const Call& call,
                        absl::FunctionRef<absl::Status(State&)> read);

  // Runs `change`, unless the write is a retry. `conclude` puts the revision in the response, and returns its outcome.
  absl::Status Write(const WriteCall& write, absl::FunctionRef<absl::Status(Commit&)> change,
                     absl::FunctionRef<v1::Outcome*(uint64_t revision)> conclude);

  // Creates the session `name` whole, from the records that `fill` gives to its sink under the uid that it is told.
  // The last takes the receipt. If the session was made under this request id, `before_retry` may complete the write's
  // fingerprint, and the response is that of the time.
  absl::Status Create(
      const std::string& name, const WriteCall& write,
      absl::FunctionRef<absl::Status(const std::string& uid, storage::Log::RecordSink)> fill,
      absl::FunctionRef<absl::Status()> before_retry = [] { return absl::OkStatus(); });

  absl::Status Delete(const v1::DeleteSessionRequest& request, const Call& call, v1::DeleteSessionResponse* response);

  // Tells the directory and the watchers of all that other daemons have committed by now.
  absl::Status HearOfOthers();

  size_t EvictIdle() { return cache_.EvictUnusedSince(options_.clock() - options_.idle_time); }
  EngineStats stats() const;

 private:
  // What a write has done by the time it releases the lock.
  struct Written {
    bool committed = false;
    uint64_t answered_at = 0;  // For a retry: the revision whose record has the reply.
    std::string uid;           // Of the session that it found.
    uint64_t seen = 0;         // The revision that it found, or 0 if it found no session.
    size_t beliefs = 0;
    size_t contradictions = 0;
  };

  // Empty if the write or the call ends first.
  std::optional<absl::Status> ReadBesideWrite(Standby& standby, const Call& call,
                                              absl::FunctionRef<absl::Status(State&)> read);
  absl::Status WriteLocked(Resident& resident, Standby& standby, const WriteCall& write,
                           absl::FunctionRef<absl::Status(Commit&)> change,
                           absl::FunctionRef<v1::Outcome*(uint64_t revision)> conclude, Written& written)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.lock);
  // For a write that has committed nothing: fails, and drops the state, if its answer came from one that was behind.
  absl::Status CheckWasCurrent(Resident& resident, const Written& written) ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.lock);
  absl::Status DeleteLocked(Resident& resident, const v1::DeleteSessionRequest& request,
                            v1::DeleteSessionResponse* response) ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.lock);
  absl::Status AnswerRetry(const WriteCall& write, std::string_view uid, uint64_t revision);
  // Call it once a change to the session is durable.
  void Publish(const std::string& session);

  storage::Log& log_;
  const claims::Vocabulary& vocabulary_;
  const EngineOptions options_;
  Cache cache_;
  Watchers watchers_;
  Feed feed_;
  Directory directory_;
  Mutex hearing_;  // So that nobody finds no news while another is still passing it on.

  std::atomic<uint64_t> commits_ = 0;
  std::atomic<uint64_t> beliefs_added_ = 0;
  std::atomic<uint64_t> contradictions_opened_ = 0;
  std::atomic<uint64_t> retries_answered_ = 0;
};

// Leaves in the record what a retry of the write needs, if it has a request id. Its response must be complete.
void AttachReceipt(const WriteCall& write, log::Record& record);

// ABORTED unless the session is at the revision that the write expects, if any.
absl::Status CheckRevision(const v1::WriteOptions& options, uint64_t revision);

}  // namespace forge::session
