#include "storage/copy.h"

#include <fmt/format.h>

#include <map>
#include <string>

#include "server/base/status.h"
#include "server/base/text.h"

namespace forge::storage {
namespace {

constexpr size_t kBytesBetweenWaits = 1 << 20;

absl::StatusOr<std::string> RecordAt(const Log& log, std::string_view uid, uint64_t revision) {
  std::string found;
  FORGE_RETURN_IF_ERROR(log.Read(uid, revision, revision, [&](uint64_t, std::string_view record) {
    found = record;
    return absl::OkStatus();
  }));
  return found;
}

// A record holds its time, so two histories that have parted never have the same one again.
absl::Status CheckIsBeginning(const Log& source, const SessionEntry& whole, const Log& target,
                              const SessionEntry& part) {
  if (part.uid == whole.uid && part.last_revision <= whole.last_revision) {
    FORGE_ASSIGN_OR_RETURN(const std::string ours, RecordAt(source, whole.uid, part.last_revision));
    FORGE_ASSIGN_OR_RETURN(const std::string theirs, RecordAt(target, part.uid, part.last_revision));
    if (ours == theirs) return absl::OkStatus();
  }
  return absl::AlreadyExistsError(
      fmt::format("the target has a session {} with commits that the source lacks; delete one of the two, or choose an "
                  "empty target. Nothing was copied",
                  Quote(whole.name)));
}

absl::Status Complete(const Log& source, const SessionEntry& whole, Log& target, const SessionEntry& part) {
  Ticket last;
  size_t bytes = 0;
  const auto append = [&](uint64_t revision, std::string_view record) -> absl::Status {
    FORGE_ASSIGN_OR_RETURN(last, target.Append(part, revision, record, last));
    bytes += record.size();
    if (bytes < kBytesBetweenWaits) return absl::OkStatus();
    bytes = 0;
    return target.Wait(last);
  };
  FORGE_RETURN_IF_ERROR(source.Read(whole.uid, part.last_revision + 1, whole.last_revision, append));
  return target.Wait(last);
}

absl::Status CopyWhole(const Log& source, const SessionEntry& session, Log& target) {
  const auto fill = [&](Log::RecordSink sink) {
    return source.Read(session.uid, 1, session.last_revision,
                       [&](uint64_t, std::string_view record) { return sink(record); });
  };
  return target.Create(session.name, session.uid, fill).status();
}

}  // namespace

absl::StatusOr<CopyReport> CopySessions(const Log& source, Log& target) {
  FORGE_ASSIGN_OR_RETURN(const std::vector<SessionEntry> sessions, source.ListAll(""));
  FORGE_ASSIGN_OR_RETURN(const std::vector<SessionEntry> present, target.ListAll(""));
  std::map<std::string_view, const SessionEntry*> parts;
  for (const SessionEntry& part : present) parts[part.name] = &part;
  for (const SessionEntry& session : sessions) {
    const auto part = parts.find(session.name);
    if (part != parts.end()) FORGE_RETURN_IF_ERROR(CheckIsBeginning(source, session, target, *part->second));
  }

  CopyReport report;
  for (const SessionEntry& session : sessions) {
    const auto part = parts.extract(session.name);
    const absl::Status copied =
        part ? Complete(source, session, target, *part.mapped()) : CopyWhole(source, session, target);
    if (absl::IsNotFound(copied)) continue;  // It was deleted under a backup.
    FORGE_RETURN_IF_ERROR(copied);
    ++report.sessions;
    report.records += session.last_revision - (part ? part.mapped()->last_revision : 0);
  }
  report.only_in_target = parts.size();
  return report;
}

}  // namespace forge::storage
