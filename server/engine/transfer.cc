// Engine's calls that copy one session's log: fork, export and import.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "google/protobuf/util/json_util.h"
#include "server/api/errors.h"
#include "server/base/hash.h"
#include "server/base/text.h"
#include "server/claims/model/packing.h"
#include "server/engine/records.h"
#include "server/engine/sessions.h"
#include "server/state/replay.h"
#include "server/view/views.h"
#include "server/write/validate.h"

namespace forge::session {
namespace {

namespace json = google::protobuf::util;

constexpr uint32_t kExportVersion = 2;
constexpr size_t kPieceBytes = 256 << 10;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

absl::StatusOr<uint64_t> ForkPoint(Sessions& sessions, const v1::ForkSessionRequest& request, const Call& call,
                                   uint64_t last) {
  if (request.has_at_revision()) {
    if (request.at_revision() >= 1 && request.at_revision() <= last) return request.at_revision();
    return InvalidField("at_revision", fmt::format("must be from 1 to the session's revision, {}", last));
  }
  if (!request.has_checkpoint()) return last;
  uint64_t revision = 0;
  FORGE_RETURN_IF_ERROR(sessions.Read(request.session(), call, [&](const State& state) {
    const Checkpoint* checkpoint = state.FindCheckpoint(request.checkpoint());
    if (checkpoint == nullptr) {
      return Error(v1::ERROR_REASON_CHECKPOINT_NOT_FOUND,
                   fmt::format("there is no checkpoint {} in this session; list them for their names",
                               Quote(request.checkpoint())),
                   "checkpoint");
    }
    revision = checkpoint->stamp.revision;
    return absl::OkStatus();
  }));
  return revision;
}

absl::Status AppendLine(const google::protobuf::Message& message, std::string& file) {
  json::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string line;
  const auto printed = json::MessageToJsonString(message, &line, options);
  if (!printed.ok()) return Error(v1::ERROR_REASON_INTERNAL, printed.ToString());
  file.append(line).push_back('\n');
  return absl::OkStatus();
}

// Applying a record shows that it is sound. This holds its names, beliefs and readings to the rules for a caller's own.
absl::Status CheckImported(const Limits& limits, const log::Record& record) {
  FORGE_RETURN_IF_ERROR(CheckName(limits, record.author(), "author", Presence::kOptional));
  for (const log::Change& change : record.changes()) {
    if (!claims::Unpack(change.has_belief_added() ? change.belief_added().reading()
                                                  : change.belief_updated().reading())) {
      return Error(v1::ERROR_REASON_DAMAGED_DATA, "a reading is malformed");
    }
    if (change.has_belief_added()) FORGE_RETURN_IF_ERROR(CheckNewBelief(limits, change.belief_added().belief()));
    if (change.has_dependency_added())
      FORGE_RETURN_IF_ERROR(CheckDependency(limits, change.dependency_added().depends_on()));
    if (change.has_belief_updated()) {
      FORGE_RETURN_IF_ERROR(CheckTexts(limits, change.belief_updated().claims().claims(), "claims"));
    }
    for (const std::string* text : {&change.goal_set(), &change.concluded().cause(), &change.concluded().fix(),
                                    &change.concluded().remaining(), &change.concluded().reopened_because()}) {
      FORGE_RETURN_IF_ERROR(CheckText(limits, *text, "goal or conclusion", Presence::kOptional));
    }
    FORGE_RETURN_IF_ERROR(CheckName(limits, change.belief_confirmed().author(), "author", Presence::kOptional));
    if (change.has_checkpoint_created()) {
      FORGE_RETURN_IF_ERROR(CheckName(limits, change.checkpoint_created().name(), "name", Presence::kRequired));
    }
  }
  return absl::OkStatus();
}

// Reads an export as its pieces arrive, one message a line.
class ExportReader {
 public:
  ExportReader(std::string first_piece, Engine::Source<v1::ImportSessionRequest> source, const Limits& limits)
      : buffer_(std::move(first_piece)), source_(source), limits_(limits) {}

  // False at the end of the file. Blank lines are passed over.
  absl::StatusOr<bool> Next(google::protobuf::Message* message) {
    FORGE_ASSIGN_OR_RETURN(const absl::string_view text, NextText());
    if (text.empty()) return false;
    if (!IsUtf8({text.data(), text.size()})) return Fault("it is not valid UTF-8");
    message->Clear();
    const auto parsed = json::JsonStringToMessage({text.data(), text.size()}, message);
    if (!parsed.ok()) return Fault(OneLine(std::string(parsed.message()), 200));
    return true;
  }

  absl::Status SkipToEnd() {
    absl::StatusOr<absl::string_view> text = NextText();
    while (text.ok() && !text->empty()) text = NextText();
    return text.status();
  }

  // Of what has been read, however it was cut into pieces and whatever its line ends.
  uint64_t hash() const { return hash_; }

  absl::Status Fault(std::string_view problem) const {
    return Error(v1::ERROR_REASON_INVALID_FIELD,
                 fmt::format("line {} is not as an export has it: {}; nothing was imported", line_, problem), "data");
  }

 private:
  // The next line that is not blank, or nothing at the end.
  absl::StatusOr<absl::string_view> NextText() {
    while (!ended_ || start_ < buffer_.size()) {
      FORGE_ASSIGN_OR_RETURN(std::string_view line, NextLine());
      if (line_ == 1 && line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
      const absl::string_view text = absl::StripAsciiWhitespace({line.data(), line.size()});
      if (text.empty()) continue;
      hash_ = StableHash({text.data(), text.size()}, hash_);
      return text;
    }
    return absl::string_view();
  }

  absl::StatusOr<std::string_view> NextLine() {
    ++line_;
    size_t end = buffer_.find('\n', start_);
    for (v1::ImportSessionRequest piece; end == std::string::npos && !ended_;) {
      buffer_.erase(0, std::exchange(start_, 0));
      const size_t searched = buffer_.size();
      FORGE_RETURN_IF_ERROR(CheckLimit(limits_, &Limits::export_line_bytes, searched, "data"));
      ended_ = !source_(&piece);
      if (!ended_) buffer_ += piece.data();
      end = buffer_.find('\n', searched);
    }
    const std::string_view line = std::string_view(buffer_).substr(start_, end - start_);
    FORGE_RETURN_IF_ERROR(CheckLimit(limits_, &Limits::export_line_bytes, line.size(), "data"));
    start_ += line.size() + 1;
    return line;
  }

  std::string buffer_;
  size_t start_ = 0;  // Of what has not been read.
  size_t line_ = 0;
  uint64_t hash_ = kEmptyHash;
  bool ended_ = false;
  Engine::Source<v1::ImportSessionRequest> source_;
  const Limits& limits_;
};

// Replays an export into `state`, handing on each record once it has proved sound, and saying which is the last.
absl::Status ReplayExport(ExportReader& reader, State& state, const Limits& limits, const Call& call,
                          absl::FunctionRef<absl::Status(log::Record&, bool last)> keep) {
  log::ExportHeader header;
  FORGE_RETURN_IF_ERROR(reader.Next(&header).status());
  if (header.forge_export() == 0 || header.revision() == 0) return reader.Fault("the header is missing");
  if (header.forge_export() > kExportVersion) {
    return reader.Fault(fmt::format("its format, version {}, needs a newer Forge", header.forge_export()));
  }
  const auto blame = [&](const absl::Status& status) {
    if (status.ok() || absl::IsResourceExhausted(status)) return status;
    return reader.Fault(std::string(status.message()));
  };
  Replay replay(state);
  log::Record record;
  while (state.revision() < header.revision()) {
    FORGE_ASSIGN_OR_RETURN(const bool found, reader.Next(&record));
    if (!found)
      return reader.Fault(fmt::format("the file ends after {} of {} commits", state.revision(), header.revision()));
    record.clear_receipt();
    FORGE_RETURN_IF_ERROR(blame(CheckImported(limits, record)));
    FORGE_RETURN_IF_ERROR(blame(replay.Apply(record, call)));
    FORGE_RETURN_IF_ERROR(CheckLimit(limits, &Limits::beliefs_per_session, state.size()));
    FORGE_RETURN_IF_ERROR(keep(record, state.revision() == header.revision()));
  }
  FORGE_ASSIGN_OR_RETURN(const bool more, reader.Next(&record));
  if (more) return reader.Fault(fmt::format("the header promises only {} commits", header.revision()));
  return blame(replay.Finish());
}

}  // namespace

absl::Status Engine::ForkSession(const v1::ForkSessionRequest& request, const Call& call,
                                 v1::ForkSessionResponse* response) {
  FORGE_RETURN_IF_ERROR(sessions_->Admit(call, request.session()));
  FORGE_RETURN_IF_ERROR(sessions_->Admit(call, request.new_session(), "new_session"));
  const WriteCall write(request, call, response);
  return sessions_->Create(
      request.new_session(), write, [&](const std::string& uid, storage::Log::RecordSink sink) -> absl::Status {
        FORGE_ASSIGN_OR_RETURN(const storage::SessionEntry source, sessions_->Find(request.session(), call));
        FORGE_RETURN_IF_ERROR(CheckRevision(request.options(), source.last_revision));
        FORGE_ASSIGN_OR_RETURN(const uint64_t last, ForkPoint(*sessions_, request, call, source.last_revision));
        response->set_revision(last);
        response->mutable_session()->set_name(request.new_session());
        response->mutable_session()->set_uid(uid);
        response->mutable_session()->set_revision(last);
        return ReadRecords(sessions_->log(), source.uid, 1, last, [&](uint64_t revision, log::Record& record) {
          FORGE_RETURN_IF_ERROR(call.Check());
          record.clear_receipt();
          if (revision == last) AttachReceipt(write, record);
          return sink(record.SerializeAsString());
        });
      });
}

absl::Status Engine::ExportSession(const v1::ExportSessionRequest& request, const Call& call,
                                   Sink<v1::ExportSessionResponse> sink) {
  FORGE_ASSIGN_OR_RETURN(const storage::SessionEntry entry, sessions_->Find(request.session(), call));
  std::string unsent;
  const auto send = [&] {
    v1::ExportSessionResponse piece;
    piece.set_revision(entry.last_revision);
    for (size_t sent = 0; sent < unsent.size(); sent += kPieceBytes) {
      piece.set_data(unsent.substr(sent, kPieceBytes));
      if (!sink(piece)) return Error(v1::ERROR_REASON_CANCELLED, "the caller has gone");
    }
    unsent.clear();
    return call.Check();
  };

  log::ExportHeader header;
  header.set_forge_export(kExportVersion);
  header.set_session(entry.name);
  header.set_revision(entry.last_revision);
  FORGE_RETURN_IF_ERROR(AppendLine(header, unsent));
  FORGE_RETURN_IF_ERROR(
      ReadRecords(sessions_->log(), entry.uid, 1, entry.last_revision, [&](uint64_t, log::Record& record) {
        record.clear_receipt();
        FORGE_RETURN_IF_ERROR(AppendLine(record, unsent));
        return unsent.size() < kPieceBytes ? absl::OkStatus() : send();
      }));
  return send();
}

absl::Status Engine::ImportSession(Source<v1::ImportSessionRequest> source, const Call& call,
                                   v1::ImportSessionResponse* response) {
  v1::ImportSessionRequest first;
  if (!source(&first)) first.Clear();
  FORGE_RETURN_IF_ERROR(sessions_->Admit(call, first.session()));
  ExportReader reader(std::exchange(*first.mutable_data(), {}), source, sessions_->limits());
  WriteCall write(first, call, response);
  const auto add_data_to_fingerprint = [&] { write.fingerprint ^= reader.hash(); };
  const auto fill = [&](const std::string& uid, storage::Log::RecordSink sink) {
    FORGE_RETURN_IF_ERROR(CheckRevision(first.options(), 0));
    State state(first.session(), uid, sessions_->vocabulary());
    Cache& cache = sessions_->cache();
    Charge charge = cache.NewCharge();
    return ReplayExport(reader, state, sessions_->limits(), call, [&](log::Record& record, bool last) {
      FORGE_RETURN_IF_ERROR(call.Check());
      charge.Set(state.estimated_bytes());
      cache.MakeRoom(0);
      FORGE_RETURN_IF_ERROR(CheckLimit(sessions_->limits(), &Limits::memory_bytes, cache.bytes()));
      if (last) {
        response->set_revision(state.revision());
        ViewSession(state, response->mutable_session());
        response->set_total_beliefs(state.size());
        add_data_to_fingerprint();
        AttachReceipt(write, record);
      }
      return sink(record.SerializeAsString());
    });
  };
  return sessions_->Create(first.session(), write, fill, [&] {
    FORGE_RETURN_IF_ERROR(reader.SkipToEnd());
    add_data_to_fingerprint();
    return absl::OkStatus();
  });
}

}  // namespace forge::session
