// The log on PostgreSQL. It remembers nothing of any session: the functions of tables-1.sql decide.
#include <fmt/format.h>

#include <filesystem>
#include <random>

#include "server/base/status.h"
#include "server/base/text.h"
#include "server/base/ticker.h"
#include "storage/copy.h"
#include "storage/open.h"
#include "storage/postgres/appender.h"
#include "storage/postgres/lease.h"
#include "storage/postgres/tables.h"
#include "storage/shared_log.h"

namespace forge::storage {
namespace postgres {
namespace {

using namespace std::chrono_literals;

constexpr size_t kReaders = 6;
constexpr size_t kDraftBytes = 1 << 20;  // Sent at a time by Create().
constexpr std::chrono::milliseconds kDraftPatience = 30s;
constexpr Ticker::Pause kBetweenSweeps = 5s;
constexpr Ticker::Pause kWithinSweep = 5ms;

absl::Status NoSuchSession() { return absl::NotFoundError("the session does not exist, or was deleted"); }

absl::Status NameTaken(std::string_view name) {
  return absl::AlreadyExistsError(fmt::format("the session {} exists", Quote(name)));
}

absl::Status DraftExpired() { return absl::UnavailableError("the new session's records stopped coming for too long"); }

std::string NewDaemonId() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

Member MemberIn(const Rows& rows, int row) {
  return {std::string(rows.Bytes(row, 0)), std::string(rows.Bytes(row, 1)), std::string(rows.Bytes(row, 2))};
}

class PostgresLog final : public SharedLog {
 public:
  PostgresLog(const DatabaseOptions& options, std::string local_host, std::string cursor)
      : local_host_(std::move(local_host)),
        lease_(options, daemon_),
        pool_(options.url, kReaders),
        appender_(options.url, daemon_),
        cursor_(std::move(cursor)) {}

  Epoch epoch() const override { return lease_.epoch(); }
  absl::Status Health() const override { return lease_.Health(); }
  const std::string& local_host() const override { return local_host_; }
  absl::Status Join(Member self) override { return lease_.Take(std::move(self)); }
  void Leave() override { lease_.GiveUp(); }
  absl::Status Wait(const Ticket& ticket) override { return appender_.Wait(ticket); }

  absl::StatusOr<Ticket> Append(const SessionEntry& session, uint64_t revision, std::string_view record,
                                const Ticket& after) override {
    FORGE_RETURN_IF_ERROR(Health());
    if (session.epoch != epoch()) return absl::AbortedError("the database has just come back; try again");
    return appender_.Append(session, revision, record, after);
  }

  absl::StatusOr<std::optional<SessionEntry>> Find(std::string_view name) const override {
    FORGE_ASSIGN_OR_RETURN(const std::vector<SessionEntry> found, Entries("SELECT * FROM forge.find($1)", {name}));
    return found.empty() ? std::nullopt : std::optional(found[0]);
  }

  absl::StatusOr<std::vector<SessionEntry>> List(std::string_view prefix, std::string_view after,
                                                 size_t limit) const override {
    return Entries("SELECT * FROM forge.list($1, $2, $3)", {prefix, after, Bigint(limit)});
  }

  absl::StatusOr<std::optional<Member>> Claim(std::string_view name) override {
    FORGE_ASSIGN_OR_RETURN(const Rows owner, Run("SELECT * FROM forge.claim($1, $2)", {daemon_, name}));
    return owner.size() == 0 ? std::nullopt : std::optional(MemberIn(owner, 0));
  }

  absl::StatusOr<std::vector<Member>> Members() const override {
    FORGE_ASSIGN_OR_RETURN(
        const Rows rows,
        Run("SELECT address, certificate, key FROM forge.daemons WHERE expires > now() ORDER BY joined, id", {}));
    std::vector<Member> members;
    members.reserve(rows.size());
    for (int row = 0; row < rows.size(); ++row) members.push_back(MemberIn(rows, row));
    return members;
  }

  absl::StatusOr<std::vector<std::string>> TakeChanges() override;
  absl::Status Read(std::string_view uid, uint64_t first, uint64_t last, RecordVisitor visit) const override;
  absl::StatusOr<SessionEntry> Create(std::string_view name, std::string_view uid,
                                      absl::FunctionRef<absl::Status(RecordSink)> fill) override;
  absl::Status Drop(std::string_view uid, uint64_t seen) override;
  absl::Status Backup(const std::string& directory) override;

 private:
  // During a fault it fails at once, and only the lease keeps trying.
  absl::StatusOr<Rows> Run(const char* statement, Parameters parameters,
                           std::chrono::milliseconds patience = Connection::kPatience) const {
    FORGE_RETURN_IF_ERROR(Health());
    return pool_.Run(statement, parameters, patience);
  }

  absl::StatusOr<std::vector<SessionEntry>> Entries(const char* statement, Parameters parameters) const;
  absl::Status WriteDraft(SessionEntry& entry, absl::FunctionRef<absl::Status(RecordSink)> fill);

  Ticker::Pause Sweep() {
    const absl::StatusOr<Rows> more = Run("SELECT forge.sweep()", {});
    return more.ok() && more->Truth(0, 0) ? kWithinSweep : kBetweenSweeps;
  }

  const std::string daemon_ = NewDaemonId();
  const std::string local_host_;
  Lease lease_;
  mutable Pool pool_;
  Appender appender_;
  Mutex cursor_mutex_;
  std::string cursor_ ABSL_GUARDED_BY(cursor_mutex_);
  Ticker sweeper_{kWithinSweep, [this] { return Sweep(); }};
};

absl::StatusOr<std::vector<SessionEntry>> PostgresLog::Entries(const char* statement, Parameters parameters) const {
  const Epoch asked_in = epoch();
  FORGE_ASSIGN_OR_RETURN(const Rows rows, Run(statement, parameters));
  std::vector<SessionEntry> entries;
  entries.reserve(rows.size());
  for (int row = 0; row < rows.size(); ++row) {
    entries.push_back(
        {std::string(rows.Bytes(row, 0)), std::string(rows.Bytes(row, 1)), rows.Number(row, 2), asked_in});
  }
  return entries;
}

// NOTIFY would save the polling, but it makes commits take turns, and poolers do not pass it on.
absl::StatusOr<std::vector<std::string>> PostgresLog::TakeChanges() {
  const MutexLock lock(cursor_mutex_);
  FORGE_ASSIGN_OR_RETURN(const Rows rows, Run("SELECT * FROM forge.changes($1)", {cursor_}));
  cursor_ = rows.Bytes(0, 0);
  std::vector<std::string> names;
  for (int row = 1; row < rows.size(); ++row) names.emplace_back(rows.Bytes(row, 0));
  return names;
}

absl::Status PostgresLog::Read(std::string_view uid, uint64_t first, uint64_t last, RecordVisitor visit) const {
  uint64_t next = std::max<uint64_t>(first, 1);
  // Pages grow, since many readers stop after a few records.
  for (uint64_t page = 64;; page = std::min<uint64_t>(4 * page, 1 << 16)) {
    const uint64_t page_end = next > last ? last : next + std::min(last - next, page);
    FORGE_ASSIGN_OR_RETURN(const Rows rows,
                           Run("SELECT * FROM forge.read($1, $2, $3)", {uid, Bigint(next), Bigint(page_end)}));
    if (rows.size() == 0) return NoSuchSession();
    last = std::min(last, rows.Number(0, 0));
    const uint64_t page_start = next;
    for (int row = 1; row < rows.size() && next <= last && rows.Number(row, 0) == next; ++row) {
      FORGE_RETURN_IF_ERROR(visit(next++, rows.Bytes(row, 1)));
    }
    if (next > last) return absl::OkStatus();
    if (next == page_start) {
      return absl::DataLossError(fmt::format("revision {} of the session is missing from the database", next));
    }
  }
}

absl::Status PostgresLog::WriteDraft(SessionEntry& entry, absl::FunctionRef<absl::Status(RecordSink)> fill) {
  Array unsent(Element::kBytea);
  uint64_t sent = 0;
  const auto send = [&]() -> absl::Status {
    FORGE_ASSIGN_OR_RETURN(const Rows added, Run("SELECT forge.draft($1, $2, $3)",
                                                 {entry.uid, Bigint(sent + 1), unsent.bytes()}, kDraftPatience));
    unsent = Array(Element::kBytea);
    sent = entry.last_revision;
    return added.Truth(0, 0) ? absl::OkStatus() : DraftExpired();
  };
  FORGE_RETURN_IF_ERROR(fill([&](std::string_view record) {
    unsent.Add(record);
    ++entry.last_revision;
    return unsent.bytes().size() < kDraftBytes ? absl::OkStatus() : send();
  }));
  if (entry.last_revision == 0) return absl::InvalidArgumentError("a session needs at least one record");
  return sent == entry.last_revision ? absl::OkStatus() : send();
}

absl::StatusOr<SessionEntry> PostgresLog::Create(std::string_view name, std::string_view uid,
                                                 absl::FunctionRef<absl::Status(RecordSink)> fill) {
  SessionEntry entry{.name = std::string(name), .uid = std::string(uid), .epoch = epoch()};
  FORGE_ASSIGN_OR_RETURN(const std::optional<SessionEntry> namesake, Find(name));
  if (namesake) return NameTaken(name);
  absl::Cleanup abandon = [&] {
    Run("UPDATE forge.unnamed SET expires = '-infinity' WHERE uid = $1", {uid}).IgnoreError();
  };
  FORGE_RETURN_IF_ERROR(WriteDraft(entry, fill));
  FORGE_ASSIGN_OR_RETURN(const Rows outcome,
                         Run("SELECT forge.publish($1, $2, $3)", {uid, name, Bigint(entry.last_revision)}));
  if (outcome.Bytes(0, 0) == "taken") return NameTaken(name);
  if (outcome.Bytes(0, 0) == "expired") return DraftExpired();
  std::move(abandon).Cancel();
  return entry;
}

absl::Status PostgresLog::Drop(std::string_view uid, uint64_t seen) {
  appender_.Flush();
  FORGE_ASSIGN_OR_RETURN(const Rows outcome, Run("SELECT forge.drop($1, $2, $3)", {daemon_, uid, Bigint(seen)}));
  if (outcome.Bytes(0, 0) == "fenced") return absl::AbortedError("the session has another owner, or has moved on");
  return outcome.Bytes(0, 0) == "missing" ? NoSuchSession() : absl::OkStatus();
}

// A data folder knows how to make a backup that is whole or absent, so the sessions go by way of one.
absl::Status PostgresLog::Backup(const std::string& directory) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::exists(directory, error)) return absl::AlreadyExistsError("the backup " + directory + " exists");
  const fs::path partial = fs::path(directory).replace_filename(".partial-" + NewDaemonId());
  const absl::Cleanup tidy = [&] { fs::remove_all(partial, error); };
  FORGE_ASSIGN_OR_RETURN(const std::unique_ptr<Log> folder, OpenLog({.directory = partial}));
  FORGE_RETURN_IF_ERROR(CopySessions(*this, *folder).status());
  return folder->Backup(directory);
}

}  // namespace
}  // namespace postgres

bool IsDatabaseUrl(std::string_view text) {
  return text.starts_with("postgresql://") || text.starts_with("postgres://");
}

absl::StatusOr<std::unique_ptr<SharedLog>> OpenDatabase(const DatabaseOptions& options) {
  FORGE_RETURN_IF_ERROR(postgres::CheckUrl(options.url));
  FORGE_ASSIGN_OR_RETURN(const auto connection, postgres::Connection::Open(options.url));
  FORGE_RETURN_IF_ERROR(postgres::MigrateTables(*connection));
  FORGE_ASSIGN_OR_RETURN(const postgres::Rows now,
                         connection->Run("SELECT pg_current_snapshot()::text, current_setting('fsync')::boolean, "
                                         "current_setting('transaction_isolation')"));
  if (now.Bytes(0, 2) != "read committed") {
    return absl::FailedPreconditionError(
        "Forge's statements would fail under this default isolation level; run ALTER ROLE ... SET "
        "default_transaction_isolation = 'read committed' for its user");
  }
  if (!now.Truth(0, 1)) options.notify("the database has fsync off, so a power cut can lose acknowledged writes");
  return std::make_unique<postgres::PostgresLog>(options, connection->LocalHost(), std::string(now.Bytes(0, 0)));
}

}  // namespace forge::storage
