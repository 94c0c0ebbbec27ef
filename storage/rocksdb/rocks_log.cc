// Group commit. Records queue up in one open group. The first thread to wait for it while the disk
// is idle becomes the leader: it closes the group, writes it with one sync, and wakes the others.
// Meanwhile the next group fills. A lone writer thus never changes threads, and many share a sync.

#include "storage/rocksdb/rocks_log.h"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "server/base/mutex.h"
#include "server/base/status.h"
#include "storage/rocksdb/catalogue.h"
#include "storage/rocksdb/database.h"
#include "storage/rocksdb/disk.h"
#include "storage/rocksdb/keys.h"
#include "storage/rocksdb/reserve.h"

namespace forge::storage {
namespace {

// Create waits whenever this much is queued, which bounds its memory and the delay to other writers.
constexpr size_t kCreateChunkSize = 256 << 10;

// A reopening that fails holds up readers, so the next attempt waits this many intervals.
constexpr int kIntervalsAfterFailedReopen = 20;
constexpr int kIntervalsBetweenFills = 40;

absl::Status NoSuchSession() { return absl::NotFoundError("the session does not exist, or was deleted"); }

absl::Status CannotWrite(const absl::Status& cause) {
  return absl::UnavailableError("storage cannot write: " + std::string(cause.message()));
}

class RocksLog final : public Log {
 public:
  RocksLog(LogOptions options, std::unique_ptr<Disk> disk, const Disk::Opened& opened)
      : options_(std::move(options)),
        disk_(std::move(disk)),
        catalogue_(opened.sessions),
        fault_(opened.fault.ok() ? opened.fault : CannotWrite(opened.fault)) {}

  ~RocksLog() override {
    {
      const MutexLock lock(mutex_);
      closing_ = true;
    }
    recovery_wanted_.WakeOne();
    recovery_.join();
  }

  Epoch epoch() const override { return epoch_.load(std::memory_order_acquire); }

  absl::Status Health() const override {
    const MutexLock lock(mutex_);
    return fault_;
  }

  absl::StatusOr<std::optional<SessionEntry>> Find(std::string_view name) const override {
    const MutexLock lock(mutex_);
    return catalogue_.Find(name, epoch());
  }

  absl::StatusOr<std::vector<SessionEntry>> List(std::string_view prefix, std::string_view after,
                                                 size_t limit) const override {
    const MutexLock lock(mutex_);
    return catalogue_.List(prefix, after, limit, epoch());
  }

  absl::Status Backup(const std::string& directory) override { return disk_->Backup(directory); }

  absl::StatusOr<Ticket> Append(const SessionEntry& entry, uint64_t revision, std::string_view record,
                                const Ticket& after) override;
  absl::Status Wait(const Ticket& ticket) override;
  absl::Status Read(std::string_view uid, uint64_t first, uint64_t last, RecordVisitor visit) const override;
  absl::StatusOr<SessionEntry> Create(std::string_view name, std::string_view uid,
                                      absl::FunctionRef<absl::Status(RecordSink)> fill) override;
  absl::Status Drop(std::string_view uid, uint64_t seen) override;

 private:
  using Session = Catalogue::Session;

  // Writes that become durable together.
  struct Group {
    rocksdb::WriteBatch batch;
    std::vector<std::pair<Session*, uint64_t>> revisions;  // Where these sessions then stand.
    std::vector<Session*> drops;
  };

  absl::Status CheckWritable(Epoch expected) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Ticket OpenTicket() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return {epoch(), open_group_}; }
  void EndEpoch(absl::Status fault) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // These release the lock while they wait.
  absl::Status Await(const Ticket& ticket) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Lead() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // The newest durable revision of a session, or 0 if it has none.
  uint64_t LastRevision(std::string_view uid) const;

  Condition& Written(uint64_t group) { return written_[group % written_.size()]; }
  void RecoverFromFaults();
  // These wait no longer than `time`, and return false if the log closes first.
  bool AwaitFault(std::chrono::milliseconds time);
  bool Pause(std::chrono::milliseconds time);
  // How long to wait before the next attempt, or nothing once the log takes writes again.
  std::optional<std::chrono::milliseconds> TryToRecover();
  absl::Status DropWhileHealthy(std::string_view uid);
  // Empty if there is no fault.
  std::optional<absl::Status> DropDuringFault(std::string_view uid);

  const LogOptions options_;
  const std::unique_ptr<Disk> disk_;
  std::atomic<Epoch> epoch_ = 0;  // Changed under mutex_.

  Mutex repairing_ ABSL_ACQUIRED_BEFORE(mutex_);  // Held to reopen the disk during a fault.
  mutable Mutex mutex_;                           // Never held across disk access.
  Catalogue catalogue_ ABSL_GUARDED_BY(mutex_);
  absl::Status fault_ ABSL_GUARDED_BY(mutex_);
  Group open_ ABSL_GUARDED_BY(mutex_);
  // The leader's alone while `writing_`. It swaps with open_, to keep the buffers.
  Group closed_ ABSL_GUARDED_BY(mutex_);
  bool writing_ ABSL_GUARDED_BY(mutex_) = false;
  uint64_t open_group_ ABSL_GUARDED_BY(mutex_) = 1;
  uint64_t durable_group_ ABSL_GUARDED_BY(mutex_) = 0;
  struct PastEpoch {
    uint64_t durable_group;
    absl::Status fault;
  };
  std::vector<PastEpoch> past_epochs_ ABSL_GUARDED_BY(mutex_);

  // At most two groups have waiters. Keeping them apart saves waking those whose turn has not come.
  std::array<Condition, 2> written_;

  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  Condition recovery_wanted_;
  std::thread recovery_{[this] { RecoverFromFaults(); }};
};

absl::Status RocksLog::CheckWritable(Epoch expected) const {
  if (!fault_.ok()) return fault_;
  if (expected != epoch()) return absl::AbortedError("storage has just recovered from a fault; try again");
  return absl::OkStatus();
}

// A failure ends the epoch, and so takes every later record with it.
absl::StatusOr<Ticket> RocksLog::Append(const SessionEntry& entry, uint64_t revision, std::string_view record,
                                        const Ticket& /*after*/) {
  const std::string key = RecordKey(entry.uid, revision);
  const MutexLock lock(mutex_);
  FORGE_RETURN_IF_ERROR(CheckWritable(entry.epoch));
  Session* session = catalogue_.ByUid(entry.uid);
  if (session == nullptr && revision == 1) {
    const absl::StatusOr<Session*> added = catalogue_.Add(entry.name, entry.uid);
    FORGE_RETURN_IF_ERROR(added.status());
    session = *added;
    FORGE_RETURN_IF_ERROR(ToStatus(open_.batch.Put(SessionKey(entry.uid), entry.name)));
  }
  if (session == nullptr || session->dropping) return NoSuchSession();
  if (revision != session->queued + 1) {
    return absl::AbortedError(fmt::format("revision {} does not follow revision {}", revision, session->queued));
  }
  FORGE_RETURN_IF_ERROR(ToStatus(open_.batch.Put(key, record)));
  session->queued = revision;
  open_.revisions.emplace_back(session, revision);
  return OpenTicket();
}

absl::Status RocksLog::Wait(const Ticket& ticket) {
  if (ticket.group == 0) return absl::OkStatus();
  const MutexLock lock(mutex_);
  return Await(ticket);
}

absl::Status RocksLog::Await(const Ticket& ticket) {
  while (ticket.epoch == epoch()) {
    if (ticket.group <= durable_group_) return absl::OkStatus();
    if (writing_) {
      Written(ticket.group).Wait(mutex_);
    } else {
      Lead();
    }
  }
  const PastEpoch& past = past_epochs_[ticket.epoch];
  return ticket.group <= past.durable_group ? absl::OkStatus() : past.fault;
}

void RocksLog::Lead() {
  const uint64_t group = open_group_++;
  std::swap(open_, closed_);
  writing_ = true;
  const absl::Status written =
      mutex_.Without([&]() ABSL_NO_THREAD_SAFETY_ANALYSIS { return disk_->Write(closed_.batch); });
  writing_ = false;

  if (!written.ok()) {
    open_ = closed_ = Group();
    EndEpoch(CannotWrite(written));
    for (Condition& waiters : written_) waiters.WakeAll();
    recovery_wanted_.WakeOne();
    return;
  }
  durable_group_ = group;
  for (const auto& [session, revision] : closed_.revisions) session->durable = revision;
  for (const Session* session : closed_.drops) catalogue_.Remove(*session);
  if (closed_.batch.GetDataSize() > kCreateChunkSize) closed_ = Group();  // Too large a buffer to keep.
  closed_.batch.Clear();
  closed_.revisions.clear();
  closed_.drops.clear();
  Written(group + 1).WakeOne();
  Written(group).WakeAll();
}

void RocksLog::EndEpoch(absl::Status fault) {
  past_epochs_.push_back({durable_group_, fault});
  fault_ = std::move(fault);
  epoch_.fetch_add(1, std::memory_order_release);
}

void RocksLog::RecoverFromFaults() {
  while (true) {
    const absl::Status fault = Health();
    if (fault.ok()) {
      FillReserve(options_.directory);  // It is short if it was taken from a disk that was nearly full.
      if (!AwaitFault(options_.recovery_interval * kIntervalsBetweenFills)) return;
      continue;
    }
    options_.notify(std::string(fault.message()) + "; reads go on, and writes resume once the fault clears");
    for (std::optional pause = options_.recovery_interval; pause; pause = TryToRecover()) {
      if (!Pause(*pause)) return;
    }
  }
}

bool RocksLog::AwaitFault(std::chrono::milliseconds time) {
  const Condition::Deadline deadline = std::chrono::steady_clock::now() + time;
  const MutexLock lock(mutex_);
  while (!closing_ && fault_.ok() && recovery_wanted_.WaitUntil(mutex_, deadline)) {
  }
  return !closing_;
}

bool RocksLog::Pause(std::chrono::milliseconds time) {
  const Condition::Deadline deadline = std::chrono::steady_clock::now() + time;
  const MutexLock lock(mutex_);
  const Epoch began_in = epoch();
  while (!closing_ && epoch() == began_in && recovery_wanted_.WaitUntil(mutex_, deadline)) {
  }
  return !closing_;
}

std::optional<std::chrono::milliseconds> RocksLog::TryToRecover() {
  const MutexLock repairing(repairing_);
  if (!disk_->Probe()) return options_.recovery_interval;
  const absl::StatusOr<Disk::Opened> opened = disk_->Reopen(options_.notify);
  if (const absl::Status fault = opened.ok() ? opened->fault : opened.status(); !fault.ok()) {
    options_.notify("storage cannot recover yet: " + std::string(fault.message()));
    return options_.recovery_interval * kIntervalsAfterFailedReopen;
  }
  options_.notify("storage has recovered, and takes writes again");
  const MutexLock lock(mutex_);
  catalogue_ = Catalogue(opened->sessions);
  EndEpoch(absl::OkStatus());
  return std::nullopt;
}

uint64_t RocksLog::LastRevision(std::string_view uid) const {
  const MutexLock lock(mutex_);
  const Session* session = catalogue_.ByUid(uid);
  return session == nullptr ? 0 : session->durable;
}

absl::Status RocksLog::Read(std::string_view uid, uint64_t first, uint64_t last, RecordVisitor visit) const {
  const uint64_t durable = LastRevision(uid);
  if (durable == 0) return NoSuchSession();
  last = std::min(last, durable);
  for (uint64_t revision = std::max<uint64_t>(first, 1); revision <= last;) {
    const absl::StatusOr<std::vector<std::string>> records = disk_->ReadSome(uid, revision, last);
    if (!records.ok()) {
      // Records that a concurrent Drop took away are no sign of damage.
      const MutexLock lock(mutex_);
      const Session* session = catalogue_.ByUid(uid);
      return session == nullptr || session->dropping ? NoSuchSession() : records.status();
    }
    for (const std::string& record : *records) FORGE_RETURN_IF_ERROR(visit(revision++, record));
  }
  return absl::OkStatus();
}

// The records go first and the name last. Records without a name are invisible, and are swept away
// when the database is next opened.
absl::StatusOr<SessionEntry> RocksLog::Create(std::string_view name, std::string_view uid,
                                              absl::FunctionRef<absl::Status(RecordSink)> fill) {
  const MutexLock lock(mutex_);
  SessionEntry entry{.name = std::string(name), .uid = std::string(uid), .epoch = epoch()};
  FORGE_RETURN_IF_ERROR(fault_);
  const absl::StatusOr<Session*> session = catalogue_.Add(name, uid);  // Valid while the epoch lasts.
  FORGE_RETURN_IF_ERROR(session.status());
  absl::Cleanup abandon = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (entry.epoch != epoch()) return;
    catalogue_.Remove(**session);
    DeleteRecords(open_.batch, uid).IgnoreError();
  };

  const auto sink = [&](std::string_view record) {
    const MutexLock sink_lock(mutex_);
    FORGE_RETURN_IF_ERROR(CheckWritable(entry.epoch));
    FORGE_RETURN_IF_ERROR(ToStatus(open_.batch.Put(RecordKey(uid, ++entry.last_revision), record)));
    return open_.batch.GetDataSize() < kCreateChunkSize ? absl::OkStatus() : Await(OpenTicket());
  };
  FORGE_RETURN_IF_ERROR(mutex_.Without([&] { return fill(sink); }));
  if (entry.last_revision == 0) return absl::InvalidArgumentError("a session needs at least one record");

  FORGE_RETURN_IF_ERROR(CheckWritable(entry.epoch));
  FORGE_RETURN_IF_ERROR(ToStatus(open_.batch.Put(SessionKey(uid), name)));
  std::move(abandon).Cancel();
  (*session)->queued = entry.last_revision;
  open_.revisions.emplace_back(*session, entry.last_revision);
  FORGE_RETURN_IF_ERROR(Await(OpenTicket()));
  return entry;
}

absl::Status RocksLog::Drop(std::string_view uid, uint64_t /*seen*/) {
  if (std::optional<absl::Status> dropped = DropDuringFault(uid)) return *std::move(dropped);
  FORGE_RETURN_IF_ERROR(DropWhileHealthy(uid));
  disk_->Reclaim(uid);
  return absl::OkStatus();
}

// The fault may be a full disk, and deleting a session is how a user mends that.
std::optional<absl::Status> RocksLog::DropDuringFault(std::string_view uid) {
  const MutexLock repairing(repairing_);
  absl::Status fault = Health();
  if (fault.ok()) return std::nullopt;
  if (LastRevision(uid) == 0) return fault;
  const absl::StatusOr<Survivors> sessions = disk_->DropFromFullDisk(uid, options_.notify);
  if (!sessions.ok()) return fault;
  const MutexLock lock(mutex_);
  catalogue_ = Catalogue(*sessions);
  EndEpoch(fault);
  recovery_wanted_.WakeOne();
  return absl::OkStatus();
}

absl::Status RocksLog::DropWhileHealthy(std::string_view uid) {
  const MutexLock lock(mutex_);
  FORGE_RETURN_IF_ERROR(fault_);
  Session* session = catalogue_.ByUid(uid);
  if (session == nullptr || session->queued == 0 || session->dropping) return NoSuchSession();
  FORGE_RETURN_IF_ERROR(DeleteSession(open_.batch, uid));
  session->dropping = true;
  open_.drops.push_back(session);
  return Await(OpenTicket());
}

}  // namespace

absl::StatusOr<std::unique_ptr<Log>> OpenRocksLog(const LogOptions& options,
                                                  const std::shared_ptr<rocksdb::FileSystem>& file_system) {
  absl::StatusOr<std::unique_ptr<Disk>> disk = Disk::Acquire(options.directory, file_system);
  FORGE_RETURN_IF_ERROR(disk.status());
  FORGE_ASSIGN_OR_RETURN(const Disk::Opened opened, (*disk)->Reopen(options.notify));
  FillReserve(options.directory);
  return std::make_unique<RocksLog>(options, *std::move(disk), opened);
}

absl::StatusOr<std::unique_ptr<Log>> OpenLog(const LogOptions& options) {
  return OpenRocksLog(options, rocksdb::FileSystem::Default());
}

}  // namespace forge::storage
