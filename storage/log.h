#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace forge::storage {

// Counts the times that what callers believe about the log may have become untrue. It moves when a
// write fails, because every queued record is then lost, and again when the log recovers, because
// the records of the failed write may prove to be on disk after all.
using Epoch = uint64_t;

// A session's entry in the catalogue. Its records are numbered from 1, without gaps.
struct SessionEntry {
  std::string name;
  std::string uid;             // Chosen by the caller, 1 to 64 bytes long, and never used twice.
  uint64_t last_revision = 0;  // The newest durable record.
  Epoch epoch = 0;             // The epoch in which this entry was true.
};

// Stands for a queued record and all those queued before it. A default ticket stands for nothing,
// so waiting for it succeeds at once.
struct Ticket {
  Epoch epoch = 0;
  uint64_t group = 0;
};

// The commit log: for each session, a sequence of opaque records. Every method is thread-safe, and
// reads show only what is durable.
//
// When a write fails, so does every record queued after it, with UNAVAILABLE; whether they reached
// the disk is unknown. Further writes are refused and reads go on, until the log has recovered by
// itself. State built from the log is good for as long as epoch() equals that of the entry it was
// built from; after that it must be built again.
class Log {
 public:
  using RecordVisitor = absl::FunctionRef<absl::Status(uint64_t revision, std::string_view record)>;
  using RecordSink = absl::FunctionRef<absl::Status(std::string_view record)>;

  virtual ~Log() = default;

  // The current epoch. As cheap as an atomic load.
  virtual Epoch epoch() const = 0;

  // OK, or UNAVAILABLE with the fault that keeps the log from writing.
  virtual absl::Status Health() const = 0;

  // Queues a record without touching the disk, so it may be called under a lock. The record is
  // written once somebody waits for this ticket or a later one. Revision 1 creates the session;
  // `session.last_revision` is ignored. On an error nothing is queued:
  //   UNAVAILABLE      the log is not healthy
  //   ABORTED          `session.epoch` is over, or `revision` does not follow the last one queued
  //   ALREADY_EXISTS   revision 1, and the name is taken
  //   NOT_FOUND        the session was dropped
  virtual absl::StatusOr<Ticket> Append(const SessionEntry& session, uint64_t revision, std::string_view record) = 0;

  // Blocks until the ticket's records are durable, or returns UNAVAILABLE if their write failed.
  // One waiter writes and syncs for all the others, so hold no lock. Any number of threads may wait
  // for a ticket any number of times, and the answer never changes.
  virtual absl::Status Wait(Ticket ticket) = 0;

  // The session of that name, if it has a durable record.
  virtual std::optional<SessionEntry> Find(std::string_view name) const = 0;

  // Up to `limit` sessions whose names start with `prefix` and sort after `after`, by name.
  virtual std::vector<SessionEntry> List(std::string_view prefix, std::string_view after, size_t limit) const = 0;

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
  // It is tried even while writes are refused, since it may be what cures a full disk. NOT_FOUND for an unknown uid.
  virtual absl::Status Drop(std::string_view uid) = 0;

  // Makes `directory` a data folder that holds every record now durable, while writes go on. It
  // must not exist (ALREADY_EXISTS), and its parent must.
  virtual absl::Status Backup(const std::string& directory) = 0;
};

}  // namespace forge::storage
