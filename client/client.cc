#include "client/client.h"

#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <algorithm>
#include <map>
#include <random>
#include <ranges>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/connection.h"
#include "client/project.h"
#include "client/work_tree.h"
#include "forge/v1/session_service.grpc.pb.h"
#include "server/base/utf8.h"

namespace forge::client {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Channel = std::shared_ptr<grpc::Channel>;

constexpr size_t kImportPieceBytes = 1 << 20;
constexpr std::string_view kDeletionPrefix = "forge-uid:";
constexpr size_t kMostTrees = 4;  // That one call looks at.
constexpr char kNoSession[] = "none";

std::string NewRequestId() {
  std::random_device random;
  std::string id;
  for (int word = 0; word < 4; ++word) absl::StrAppend(&id, absl::Hex(random(), absl::kZeroPad8));
  return id;
}

// The daemon could not even parse such a request, and so could not say what is wrong with it.
absl::Status CheckUtf8(const Message& request) {
  std::vector<const Message*> pending = {&request};
  std::vector<const FieldDescriptor*> fields;
  std::string scratch;
  while (!pending.empty()) {
    const Message& message = *pending.back();
    pending.pop_back();
    const auto& reflection = *message.GetReflection();
    reflection.ListFields(message, &fields);
    for (const FieldDescriptor* field : fields) {
      const bool repeated = field->is_repeated();
      for (int i = 0, count = repeated ? reflection.FieldSize(message, field) : 1; i < count; ++i) {
        if (field->type() == FieldDescriptor::TYPE_MESSAGE) {
          pending.push_back(repeated ? &reflection.GetRepeatedMessage(message, field, i)
                                     : &reflection.GetMessage(message, field));
        } else if (field->type() == FieldDescriptor::TYPE_STRING &&
                   !IsUtf8(repeated ? reflection.GetRepeatedStringReference(message, field, i, &scratch)
                                    : reflection.GetStringReference(message, field, &scratch))) {
          return WithDetails(absl::InvalidArgumentError(absl::StrCat(field->name(), " is not valid UTF-8")),
                             {.reason = v1::ERROR_REASON_INVALID_FIELD, .field = std::string(field->name())});
        }
      }
    }
  }
  return absl::OkStatus();
}

// How far a watch has come in each session, so that a new stream can go on from there.
class WatchCursor {
 public:
  explicit WatchCursor(v1::WatchRequest request) : request_(std::move(request)) {
    for (const v1::WatchPosition& position : request_.after()) seen_[position.session_uid()] = position;
  }

  const v1::WatchRequest& NextRequest() {
    request_.clear_after();
    for (const auto& [uid, position] : seen_) *request_.add_after() = position;
    return request_;
  }

  bool begun() const { return begun_; }

  void Advance(const v1::WatchResponse& whole) {
    if (whole.started()) {
      begun_ = true;
      for (const v1::WatchPosition& position : whole.positions()) seen_[position.session_uid()] = position;
      // "From now on" has been pinned down: a session that is not named by now is new, and wanted from its beginning.
      if (request_.from_revision() == 0) request_.set_from_revision(1);
    } else if (std::ranges::count(whole.events(), v1::EVENT_KIND_SESSION_DELETED, &v1::Event::kind) > 0) {
      // Naming it again would bring its deletion again. A successor is wanted from its beginning.
      seen_.erase(whole.session().uid());
      request_.set_from_revision(1);
    } else {
      v1::WatchPosition& position = seen_[whole.session().uid()];
      position.set_session_uid(whole.session().uid());
      position.set_revision(whole.session().revision());
      position.set_generation(whole.generation());
      // Any other session of this name is a successor, even if the deletion falls in an outage.
      if (!request_.all_sessions()) request_.set_from_revision(1);
    }
  }

 private:
  v1::WatchRequest request_;
  std::map<std::string, v1::WatchPosition> seen_;  // By uid.
  bool begun_ = false;
};

// Reads a stream to its end, or until `receive` returns false, which counts as success.
template <typename Response, typename Receive>
grpc::Status Drain(grpc::ClientReader<Response>& stream, grpc::ClientContext& context, Receive receive) {
  Response message;
  bool wanted = true;
  while (stream.Read(&message)) {
    if (wanted && !receive(message)) {
      wanted = false;
      context.TryCancel();
    }
  }
  const grpc::Status status = stream.Finish();
  return wanted ? status : grpc::Status::OK;
}

}  // namespace

absl::StatusOr<Client> Client::Create(Options options) {
  if (options.session.empty()) {
    absl::StatusOr<std::string> session = ProjectSession(".");
    if (!session.ok()) return session.status();
    options.session = *std::move(session);
  }
  auto connection = Connection::Create(std::move(options));
  if (!connection.ok()) return connection.status();
  return Client(*std::move(connection));
}

const Options& Client::options() const { return connection_->options(); }

std::string Client::CompleteWrite(v1::WriteOptions& write) const {
  if (write.author().empty()) write.set_author(options().author);
  if (write.request_id().empty()) write.set_request_id(NewRequestId());
  return write.request_id();
}

// The request id carries the uid too, for the caller who repeats an unsettled deletion with that id alone.
absl::Status Client::Pin(v1::DeleteSessionRequest& request) const {
  std::string& id = *request.mutable_options()->mutable_request_id();
  if (request.uid().empty() && id.starts_with(kDeletionPrefix)) request.set_uid(id.substr(kDeletionPrefix.size()));
  if (request.uid().empty()) {
    v1::ListSessionsRequest search;
    search.set_prefix(request.session().empty() ? options().session : request.session());
    const auto found = List(search, 1);
    if (!found.ok()) return found.status();
    const bool exists = !found->sessions().empty() && found->sessions(0).name() == search.prefix();
    request.set_uid(exists ? found->sessions(0).uid() : kNoSession);
  }
  if (id.empty()) id = std::string(kDeletionPrefix) + request.uid();
  return absl::OkStatus();
}

absl::Status Client::NotInThePast() {
  return absl::InvalidArgumentError("only a read of one session can be made at an earlier revision");
}

void Client::CheckTrees(v1::Outcome& outcome) {
  std::map<std::string, absl::StatusOr<Fingerprints>> seen;
  for (const v1::TreeCheck& check : outcome.tree_checks()) {
    if (!seen.contains(check.root()) && seen.size() < kMostTrees) seen[check.root()] = Fingerprint(check.root());
    const auto now = seen.find(check.root());
    const bool visible = now != seen.end() && now->second.ok();
    if (visible ? std::ranges::count(check.fingerprints(), now->second->all) == 0 : check.change_recorded()) {
      outcome.add_advice(check.warning());
    }
  }
  outcome.clear_tree_checks();
}

bool Client::ShowTrees(const v1::GetSessionStatusResponse& reply, v1::GetSessionStatusRequest& request) {
  if (!request.work_trees().empty()) return false;
  for (const std::string& root : reply.wanted_work_trees() | std::views::take(kMostTrees)) {
    const absl::StatusOr<Fingerprints> now = Fingerprint(root);
    if (!now.ok()) continue;
    v1::WorkTree& tree = *request.add_work_trees();
    tree.set_root(root);
    tree.set_fingerprint(now->all);
  }
  return !request.work_trees().empty();
}

size_t Client::ItemsIn(const Message& page) {
  const auto& type = *page.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    if (type.field(i)->is_repeated()) return page.GetReflection()->FieldSize(page, type.field(i));
  }
  return 0;
}

absl::Status Client::Send(const char* method, const Message& request, const std::string& request_id,
                          Message& response) const {
  if (absl::Status status = CheckUtf8(request); !status.ok()) return status;
  const auto attempt = [&](const Channel& channel, grpc::ClientContext& context) {
    context.set_deadline(std::chrono::system_clock::now() + options().timeout);
    const std::string path = method;
    grpc::CompletionQueue queue;
    grpc::Status status;
    const auto call =
        grpc::TemplatedGenericStub<Message, Message>(channel).PrepareUnaryCall(&context, path, request, &queue);
    call->StartCall();
    call->Finish(&response, &status, &status);
    void* tag = nullptr;
    bool ok = false;
    queue.Next(&tag, &ok);
    return status;
  };
  return connection_->Run(attempt, {.request_id = request_id, .timed = true});
}

absl::Status Client::Watch(v1::WatchRequest request, const std::function<bool(const v1::WatchResponse&)>& receive,
                           const std::stop_token& stop) const {
  if (options().at_revision != 0) return NotInThePast();
  Complete(request);
  if (absl::Status status = CheckUtf8(request); !status.ok()) return status;
  WatchCursor cursor(std::move(request));
  const auto attempt = [&](const Channel& channel, grpc::ClientContext& context) {
    // The parts of a large commit are held back until the last, for a new stream would begin the commit again.
    v1::WatchResponse whole;
    v1::SessionService::Stub stub(channel);
    const auto stream = stub.Watch(&context, cursor.NextRequest());
    return Drain(*stream, context, [&](const v1::WatchResponse& part) {
      whole.MergeFrom(part);
      if (part.partial()) return true;
      whole.set_partial(false);
      cursor.Advance(whole);
      return receive(std::exchange(whole, {}));
    });
  };
  return connection_->Run(attempt, {.outlast_outages = [&] { return cursor.begun(); }, .stop = stop});
}

absl::Status Client::Export(v1::ExportSessionRequest request,
                            const std::function<absl::Status(const v1::ExportSessionResponse&)>& write) const {
  if (options().at_revision != 0) return NotInThePast();
  Complete(request);
  if (absl::Status status = CheckUtf8(request); !status.ok()) return status;
  bool begun = false;
  absl::Status written;
  const auto attempt = [&](const Channel& channel, grpc::ClientContext& context) {
    v1::SessionService::Stub stub(channel);
    const auto stream = stub.ExportSession(&context, request);
    return Drain(*stream, context, [&](const v1::ExportSessionResponse& piece) {
      begun = true;
      written = write(piece);
      return written.ok();
    });
  };
  const absl::Status status = connection_->Run(attempt, {.can_repeat = [&] { return !begun; }});
  return written.ok() ? status : written;
}

absl::StatusOr<v1::ImportSessionResponse> Client::Import(v1::ImportSessionRequest request,
                                                         std::string_view data) const {
  if (options().at_revision != 0) return NotInThePast();
  const std::string request_id = Complete(request);
  if (absl::Status status = CheckUtf8(request); !status.ok()) return status;
  v1::ImportSessionResponse response;
  const auto attempt = [&](const Channel& channel, grpc::ClientContext& context) {
    v1::SessionService::Stub stub(channel);
    const auto stream = stub.ImportSession(&context, &response);
    v1::ImportSessionRequest piece = request;
    for (size_t offset = 0; offset == 0 || offset < data.size(); offset += kImportPieceBytes) {
      piece.set_data(std::string(data.substr(offset, kImportPieceBytes)));
      if (!stream->Write(piece)) break;
      piece.Clear();
    }
    stream->WritesDone();
    return stream->Finish();
  };
  if (absl::Status status = connection_->Run(attempt, {.request_id = request_id}); !status.ok()) return status;
  return response;
}

}  // namespace forge::client
