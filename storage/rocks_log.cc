// Group commit. Records queue up in one open group. The first thread to wait for it while the disk
// is idle becomes the leader: it closes the group, writes it with one sync, and wakes the others.
// Meanwhile the next group fills. A lone writer thus never changes threads, and many share a sync.

#include "storage/rocks_log.h"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "storage/catalogue.h"
#include "storage/database.h"
#include "storage/disk.h"
#include "storage/keys.h"
#include "storage/status.h"

namespace forge::storage {
namespace {

// Create waits whenever this much is queued, which bounds its memory and the delay to other writers.
constexpr size_t kCreateChunkSize = 256 << 10;

// A reopening that fails holds up readers, so the next attempt waits this many intervals.
constexpr int kIntervalsAfterFailedReopen = 20;

absl::Status NoSuchSession() { return absl::NotFoundError("the session does not exist, or was deleted"); }

class RocksLog final : public Log {
 public:
  RocksLog(LogOptions options, std::unique_ptr<Disk> disk, const Survivors& sessions)
      : options_(std::move(options)), disk_(std::move(disk)), catalogue_(sessions) {}

  ~RocksLog() override {
    std::unique_lock lock(mutex_);
    closing_ = true;
    lock.unlock();
    recovery_wanted_.notify_one();
    recovery_.join();
  }

  Epoch epoch() const override { return epoch_.load(std::memory_order_acquire); }

  absl::Status Health() const override {
    const std::lock_guard lock(mutex_);
    return fault_;
  }

  std::optional<SessionEntry> Find(std::string_view name) const override {
    const std::lock_guard lock(mutex_);
    return catalogue_.Find(name, epoch());
  }

  std::vector<SessionEntry> List(std::string_view prefix, std::string_view after, size_t limit) const override {
    const std::lock_guard lock(mutex_);
    return catalogue_.List(prefix, after, limit, epoch());
  }

  absl::Status Backup(const std::string& directory) override { return disk_->Backup(directory); }

  absl::StatusOr<Ticket> Append(const SessionEntry& entry, uint64_t revision, std::string_view record) override;
  absl::Status Wait(Ticket ticket) override;
  absl::Status Read(std::string_view uid, uint64_t first, uint64_t last, RecordVisitor visit) const override;
  absl::StatusOr<SessionEntry> Create(std::string_view name, std::string_view uid,
                                      absl::FunctionRef<absl::Status(RecordSink)> fill) override;
  absl::Status Drop(std::string_view uid) override;

 private:
  using Session = Catalogue::Session;
  using Lock = std::unique_lock<std::mutex>;

  // Writes that become durable together.
  struct Group {
    rocksdb::WriteBatch batch;
    std::vector<std::pair<Session*, uint64_t>> revisions;  // Where these sessions then stand.
    std::vector<Session*> drops;
  };

  // These need mutex_.
  absl::Status CheckWritable(Epoch expected) const;
  Ticket OpenTicket() const { return {epoch(), open_group_}; }
  absl::Status Await(Lock& lock, Ticket ticket);
  void Lead(Lock& lock);
  void EndEpoch(absl::Status fault);

  // The newest durable revision of a session, or 0 if it has none.
  uint64_t LastRevision(std::string_view uid) const;

  std::condition_variable& Written(uint64_t group) { return written_[group % written_.size()]; }
  void RecoverFromFaults();

  const LogOptions options_;
  const std::unique_ptr<Disk> disk_;
  std::atomic<Epoch> epoch_ = 0;  // Changed under mutex_.

  mutable std::mutex mutex_;  // Guards all that follows, and is never held across disk access.
  Catalogue catalogue_;
  absl::Status fault_;
  Group open_;
  Group closed_;  // The leader's alone while `writing_`. Swapped with open_, so both keep their buffers.
  bool writing_ = false;
  uint64_t open_group_ = 1;
  uint64_t durable_group_ = 0;
  struct PastEpoch {
    uint64_t durable_group;
    absl::Status fault;
  };
  std::vector<PastEpoch> past_epochs_;

  // At most two groups have waiters. Keeping them apart saves waking those whose turn has not come.
  std::array<std::condition_variable, 2> written_;

  bool closing_ = false;
  std::condition_variable recovery_wanted_;
  std::thread recovery_{[this] { RecoverFromFaults(); }};
};

absl::Status RocksLog::CheckWritable(Epoch expected) const {
  if (!fault_.ok()) return fault_;
  if (expected != epoch()) return absl::AbortedError("storage has just recovered from a fault; try again");
  return absl::OkStatus();
}

absl::StatusOr<Ticket> RocksLog::Append(const SessionEntry& entry, uint64_t revision, std::string_view record) {
  const std::string key = RecordKey(entry.uid, revision);
  const std::lock_guard lock(mutex_);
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

absl::Status RocksLog::Wait(Ticket ticket) {
  if (ticket.group == 0) return absl::OkStatus();
  Lock lock(mutex_);
  return Await(lock, ticket);
}

absl::Status RocksLog::Await(Lock& lock, Ticket ticket) {
  while (ticket.epoch == epoch()) {
    if (ticket.group <= durable_group_) return absl::OkStatus();
    if (writing_) {
      Written(ticket.group).wait(lock);
    } else {
      Lead(lock);
    }
  }
  const PastEpoch& past = past_epochs_[ticket.epoch];
  return ticket.group <= past.durable_group ? absl::OkStatus() : past.fault;
}

void RocksLog::Lead(Lock& lock) {
  const uint64_t group = open_group_++;
  std::swap(open_, closed_);
  writing_ = true;
  lock.unlock();
  const absl::Status written = disk_->Write(closed_.batch);
  lock.lock();
  writing_ = false;

  if (!written.ok()) {
    open_ = closed_ = Group();
    EndEpoch(absl::UnavailableError("storage cannot write: " + std::string(written.message())));
    for (std::condition_variable& waiters : written_) waiters.notify_all();
    recovery_wanted_.notify_one();
    return;
  }
  durable_group_ = group;
  for (const auto& [session, revision] : closed_.revisions) session->durable = revision;
  for (const Session* session : closed_.drops) catalogue_.Remove(*session);
  if (closed_.batch.GetDataSize() > kCreateChunkSize) closed_ = Group();  // Too large a buffer to keep.
  closed_.batch.Clear();
  closed_.revisions.clear();
  closed_.drops.clear();
  Written(group + 1).notify_one();
  Written(group).notify_all();
}

void RocksLog::EndEpoch(absl::Status fault) {
  past_epochs_.push_back({durable_group_, fault});
  fault_ = std::move(fault);
  epoch_.fetch_add(1, std::memory_order_release);
}

void RocksLog::RecoverFromFaults() {
  Lock lock(mutex_);
  while (true) {
    recovery_wanted_.wait(lock, [this] { return closing_ || !fault_.ok(); });
    if (closing_) return;
    const std::string fault(fault_.message());
    lock.unlock();
    options_.notify(fault + "; reads go on, and writes resume once the fault clears");

    absl::StatusOr<Survivors> sessions = absl::UnavailableError(fault);
    for (auto pause = options_.recovery_interval; !sessions.ok();) {
      lock.lock();
      if (recovery_wanted_.wait_for(lock, pause, [this] { return closing_; })) return;
      lock.unlock();
      if (!disk_->Probe()) continue;
      sessions = disk_->Reopen(options_.notify);
      if (sessions.ok()) break;
      options_.notify("storage cannot recover yet: " + std::string(sessions.status().message()));
      pause = options_.recovery_interval * kIntervalsAfterFailedReopen;
    }
    options_.notify("storage has recovered, and takes writes again");

    lock.lock();
    catalogue_ = Catalogue(*sessions);
    EndEpoch(absl::OkStatus());
  }
}

uint64_t RocksLog::LastRevision(std::string_view uid) const {
  const std::lock_guard lock(mutex_);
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
      const std::lock_guard lock(mutex_);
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
  Lock lock(mutex_);
  SessionEntry entry{.name = std::string(name), .uid = std::string(uid), .epoch = epoch()};
  FORGE_RETURN_IF_ERROR(fault_);
  const absl::StatusOr<Session*> session = catalogue_.Add(name, uid);  // Valid while the epoch lasts.
  FORGE_RETURN_IF_ERROR(session.status());
  absl::Cleanup abandon = [&] {
    if (!lock.owns_lock()) lock.lock();
    if (entry.epoch != epoch()) return;
    catalogue_.Remove(**session);
    DeleteRecords(open_.batch, uid).IgnoreError();
  };

  lock.unlock();
  FORGE_RETURN_IF_ERROR(fill([&](std::string_view record) {
    Lock sink_lock(mutex_);
    FORGE_RETURN_IF_ERROR(CheckWritable(entry.epoch));
    FORGE_RETURN_IF_ERROR(ToStatus(open_.batch.Put(RecordKey(uid, ++entry.last_revision), record)));
    return open_.batch.GetDataSize() < kCreateChunkSize ? absl::OkStatus() : Await(sink_lock, OpenTicket());
  }));
  if (entry.last_revision == 0) return absl::InvalidArgumentError("a session needs at least one record");

  lock.lock();
  FORGE_RETURN_IF_ERROR(CheckWritable(entry.epoch));
  FORGE_RETURN_IF_ERROR(ToStatus(open_.batch.Put(SessionKey(uid), name)));
  std::move(abandon).Cancel();
  (*session)->queued = entry.last_revision;
  open_.revisions.emplace_back(*session, entry.last_revision);
  FORGE_RETURN_IF_ERROR(Await(lock, OpenTicket()));
  return entry;
}

absl::Status RocksLog::Drop(std::string_view uid) {
  Lock lock(mutex_);
  FORGE_RETURN_IF_ERROR(fault_);
  Session* session = catalogue_.ByUid(uid);
  if (session == nullptr || session->queued == 0 || session->dropping) return NoSuchSession();
  FORGE_RETURN_IF_ERROR(ToStatus(open_.batch.Delete(SessionKey(uid))));
  FORGE_RETURN_IF_ERROR(DeleteRecords(open_.batch, uid));
  session->dropping = true;
  open_.drops.push_back(session);
  return Await(lock, OpenTicket());
}

}  // namespace

absl::StatusOr<std::unique_ptr<Log>> OpenRocksLog(const LogOptions& options,
                                                  const std::shared_ptr<rocksdb::FileSystem>& file_system) {
  absl::StatusOr<std::unique_ptr<Disk>> disk = Disk::Acquire(options.directory, file_system);
  FORGE_RETURN_IF_ERROR(disk.status());
  const absl::StatusOr<Survivors> sessions = (*disk)->Reopen(options.notify);
  FORGE_RETURN_IF_ERROR(sessions.status());
  return std::make_unique<RocksLog>(options, *std::move(disk), *sessions);
}

absl::StatusOr<std::unique_ptr<Log>> OpenLog(const LogOptions& options) {
  return OpenRocksLog(options, rocksdb::FileSystem::Default());
}

}  // namespace forge::storage
