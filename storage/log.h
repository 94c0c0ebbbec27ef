#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace forge::storage {

// Counts the times that all that callers believe about the log may have become untrue, as when it recovers from a
// fault: the records of a failed write may prove to be stored after all.
using Epoch = uint64_t;

// A session's entry in the catalogue. Its records are numbered from 1, without gaps.
struct SessionEntry {
  std::string name;
  std::string uid;             // Chosen by the caller, 1 to 64 bytes long, and never used twice.
  uint64_t last_revision = 0;  // The newest durable record.
  Epoch epoch = 0;             // The epoch in which this entry was true.
};

// How the write of one record ended, in a log where one can fail while others succeed.
struct Fate {
  std::optional<absl::Status> outcome;  // The log's own to read and write.
  std::atomic<bool> lost = false;
};

// Stands for a queued record and those that it was built on. A default ticket stands for nothing,
// so waiting for it succeeds at once.
struct Ticket {
  Epoch epoch = 0;
  uint64_t group = 0;
  std::shared_ptr<Fate> fate;

  bool lost() const { return fate && fate->lost; }
};

// The commit log: for each session, a sequence of opaque records. Every method is thread-safe, and
// reads show only what is durable. A read that cannot reach the store fails with UNAVAILABLE, and
// never says that a session is missing.
//
// When a write fails, so does every record that was built on it. State built from the log is good
// for as long as epoch() equals that of the entry it was built from, and its last ticket is not
// lost. In a shared log it may still be behind, which only Find() can tell.
class Log {
 public:
  using RecordVisitor = absl::FunctionRef<absl::Status(uint64_t revision, std::string_view record)>;
  using RecordSink = absl::FunctionRef<absl::Status(std::string_view record)>;

  virtual ~Log() = default;

  // The current epoch. As cheap as an atomic load.
  virtual Epoch epoch() const = 0;

  // Whether other daemons write to it too.
  virtual bool shared() const { return false; }

  // The names of at least those sessions that other daemons have changed or dropped since the last
  // call, or since the epoch began.
  virtual absl::StatusOr<std::vector<std::string>> TakeChanges() { return std::vector<std::string>(); }

  // OK, or UNAVAILABLE with the fault that keeps the log from writing.
  virtual absl::Status Health() const = 0;

  // Queues a record without touching the disk, so it may be called under a lock. The record is
  // written once somebody waits for this ticket or a later one. Revision 1 creates the session;
  // `session.last_revision` is ignored. `after` is the ticket of the record before it, unless that
  // one was read from the log. On an error nothing is queued:
  //   UNAVAILABLE      the log is not healthy
  //   ABORTED          `session.epoch` is over, or `revision` does not follow the last one queued
  //   ALREADY_EXISTS   revision 1, and the name is taken
  //   NOT_FOUND        the session was dropped
  // A shared log can tell only the first two causes here, and leaves the others to Wait().
  virtual absl::StatusOr<Ticket> Append(const SessionEntry& session, uint64_t revision, std::string_view record,
                                        const Ticket& after) = 0;

  // Blocks until the ticket's records are durable. One waiter writes and syncs for all the others, so
  // hold no lock. Any number of threads may wait for a ticket any number of times, and the answer
  // never changes:
  //   UNAVAILABLE      the write failed, and whether it was stored is unknown
  //   ABORTED          a shared log refused it: the session has another owner, or has moved on
  virtual absl::Status Wait(const Ticket& ticket) = 0;

  // The session of that name, if it has a durable record.
  virtual absl::StatusOr<std::optional<SessionEntry>> Find(std::string_view name) const = 0;

  // Up to `limit` sessions whose names start with `prefix` and sort after `after`, by name.
  virtual absl::StatusOr<std::vector<SessionEntry>> List(std::string_view prefix, std::string_view after,
                                                         size_t limit) const = 0;
  absl::StatusOr<std::vector<SessionEntry>> ListAll(std::string_view prefix) const {
    return List(prefix, "", SIZE_MAX);
  }

  // Visits the durable records from `first` to `last` inclusive, in order; `last` may lie past the
  // end. The first error from `visit` ends the read and is returned. No lock is held during a
  // visit. NOT_FOUND for an unknown or dropped uid; DATA_LOSS for a missing or damaged record.
  virtual absl::Status Read(std::string_view uid, uint64_t first, uint64_t last, RecordVisitor visit) const = 0;

  // Creates a session from the records that `fill` hands to its sink, at least one, numbered from
  // 1. They are streamed to disk, and the session appears whole and durable or not at all. `fill`
  // may read the log, and its error is returned. ALREADY_EXISTS if the name is taken.
  virtual absl::StatusOr<SessionEntry> Create(std::string_view name, std::string_view uid,
                                              absl::FunctionRef<absl::Status(RecordSink)> fill) = 0;

  // Durably removes a session, after any of its records that are still queued. Blocks for a sync.
  // A data folder tries it even while writes are refused, since it may be what cures a full disk.
  // NOT_FOUND for an unknown uid; ABORTED if another daemon owns the session, or has taken it beyond revision `seen`.
  virtual absl::Status Drop(std::string_view uid, uint64_t seen) = 0;

  // Makes `directory` a data folder that holds every record now durable, while writes go on. It
  // must not exist (ALREADY_EXISTS), and its parent must.
  virtual absl::Status Backup(const std::string& directory) = 0;
};

}  // namespace forge::storage
