#include "tests/daemon/connection.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/util/json_util.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/security/credentials.h>

#include <filesystem>
#include <sstream>
#include <stdexcept>

#include "absl/status/status.h"
#include "forge/v1/belief_service.pb.h"
#include "forge/v1/contradiction_service.pb.h"
#include "forge/v1/session_service.pb.h"
#include "grpc/health/v1/health.pb.h"
#include "server/base/json_style.h"
#include "tests/support/files.h"

namespace forge::testing {
namespace {

namespace pb = google::protobuf;
using Methods = std::vector<const pb::MethodDescriptor*>;

// It goes by the files in the source tree, so that a new service cannot be overlooked.
Methods FindApiMethods() {
  // Naming a message links its file's descriptors.
  std::ignore = v1::AddBeliefRequest::descriptor();
  std::ignore = v1::CheckBeliefRequest::descriptor();
  std::ignore = v1::WatchRequest::descriptor();
  Methods methods;
  for (const auto& entry : std::filesystem::directory_iterator(FORGE_SOURCE_DIR "/proto/forge/v1")) {
    if (ReadFile(entry.path()).find("\nservice ") == std::string::npos) continue;
    const std::string name = "forge/v1/" + entry.path().filename().string();
    const pb::FileDescriptor* file = pb::DescriptorPool::generated_pool()->FindFileByName(name);
    if (file == nullptr) throw std::logic_error(name + " is not linked; name one of its messages in " __FILE__);
    for (int s = 0; s < file->service_count(); ++s) {
      for (int m = 0; m < file->service(s)->method_count(); ++m) methods.push_back(file->service(s)->method(m));
    }
  }
  return methods;
}

const pb::MethodDescriptor& FindMethod(const std::string& name) {
  const pb::ServiceDescriptor* health = grpc::health::v1::HealthCheckRequest::descriptor()->file()->service(0);
  if (name == "Check") return *health->FindMethodByName("Check");
  if (name == "WatchHealth") return *health->FindMethodByName("Watch");
  static const Methods methods = FindApiMethods();
  for (const pb::MethodDescriptor* method : methods) {
    if (method->name() == name) return *method;
  }
  throw std::logic_error("there is no method " + name);
}

std::string PathOf(const pb::MethodDescriptor& method) {
  return "/" + std::string(method.service()->full_name()) + "/" + std::string(method.name());
}

std::unique_ptr<pb::Message> NewMessage(const pb::Descriptor* type) {
  return std::unique_ptr<pb::Message>(pb::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

class GenericStream : public Stream {
 public:
  GenericStream(const std::shared_ptr<grpc::Channel>& channel, const ConnectionOptions& options,
                const pb::MethodDescriptor& method, const Json& json)
      : method_(method) {
    const std::unique_ptr<pb::Message> request = NewMessage(method.input_type());
    if (const auto parsed = pb::util::JsonStringToMessage(json.dump(), request.get()); !parsed.ok()) {
      throw std::logic_error(std::string(method.name()) + ": " + parsed.ToString());
    }
    if (!options.token.empty()) context_.AddMetadata("authorization", "Bearer " + options.token);
    context_.set_deadline(std::chrono::system_clock::now() + options.timeout);
    call_ =
        grpc::TemplatedGenericStub<pb::Message, pb::Message>(channel).PrepareCall(&context_, PathOf(method), &queue_);
    call_->StartCall(this);
    if (!Await()) return;
    call_->WriteLast(*request, {}, this);
    Await();
  }

  ~GenericStream() override {
    if (finished_) return;
    context_.TryCancel();
    GenericStream::Finish();
  }

  std::optional<Json> Read() override {
    if (drained_) return std::nullopt;
    const std::unique_ptr<pb::Message> response = NewMessage(method_.output_type());
    call_->Read(response.get(), this);
    drained_ = !Await();
    if (drained_) return std::nullopt;
    std::string text;
    if (!pb::util::MessageToJsonString(*response, &text, FullJson()).ok())
      throw std::runtime_error("unprintable reply");
    return Json::parse(text);
  }

  Reply Finish() override {
    Json body;
    while (std::optional<Json> message = GenericStream::Read()) body = *std::move(message);
    grpc::Status status;
    call_->Finish(&status, this);
    Await();
    finished_ = true;
    return {absl::StatusCodeToString(static_cast<absl::StatusCode>(status.error_code())),
            status.error_message(),
            Trailer("forge-error-reason"),
            Trailer("forge-error-item"),
            Trailer("forge-error-field"),
            body};
  }

 private:
  // Whether the one pending operation succeeds.
  bool Await() {
    void* tag = nullptr;
    bool ok = false;
    return queue_.Next(&tag, &ok) && ok;
  }

  std::string Trailer(const char* key) const {
    const auto& trailers = context_.GetServerTrailingMetadata();
    const auto found = trailers.find(key);
    return found == trailers.end() ? "" : std::string(found->second.data(), found->second.size());
  }

  const pb::MethodDescriptor& method_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<pb::Message, pb::Message>> call_;
  bool drained_ = false;
  bool finished_ = false;
};

std::string ReadIfNamed(const std::string& path) { return path.empty() ? "" : ReadFile(path); }

}  // namespace

std::ostream& operator<<(std::ostream& out, const Reply& reply) {
  return out << reply.code << " " << reply.reason << " " << reply.message;
}

Connection::Connection(const std::string& address, ConnectionOptions options) : options_(std::move(options)) {
  grpc_init();  // Never undone, or gRPC would stop and start its threads between connections.
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);  // A new connection does not inherit a back-off.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);            // A stream that is not read soon blocks its sender.
  const auto credentials =
      options_.ca.empty()
          ? grpc::InsecureChannelCredentials()
          : grpc::SslCredentials({ReadFile(options_.ca), ReadIfNamed(options_.key), ReadIfNamed(options_.certificate)});
  channel_ = grpc::CreateCustomChannel(address, credentials, arguments);
}

std::unique_ptr<Stream> Connection::Open(const std::string& method, const Json& request) const {
  return std::make_unique<GenericStream>(channel_, options_, FindMethod(method), request);
}

Json Connection::Call(const std::string& method, const Json& request) const {
  const Reply reply = Try(method, request);
  if (!reply.ok()) throw std::runtime_error((std::ostringstream() << method << ": " << reply).str());
  return reply.body;
}

Reply Connection::Add(const std::string& session, const std::string& statement, const Json& options) const {
  const Json belief = {{"kind", "BELIEF_KIND_ACTION"}, {"statement", statement}};
  return Try("AddBelief", {{"session", session}, {"options", options}, {"belief", belief}});
}

Json Connection::ListAll(const std::string& method, Json request, const std::string& field) const {
  Json all = Json::array();
  request["page_size"] = 1000;
  do {
    const Json page = Call(method, request);
    all.insert(all.end(), page[field].begin(), page[field].end());
    request["page_token"] = page["next_page_token"];
  } while (request["page_token"] != "");
  return all;
}

std::vector<std::string> Connection::Statements(const std::string& session) const {
  std::vector<std::string> statements;
  for (const Json& belief : ListAll("ListBeliefs", {{"session", session}}, "beliefs")) {
    statements.push_back(belief["statement"]);
  }
  return statements;
}

std::string Connection::Health(const std::string& service) const {
  const Reply reply = Try("Check", {{"service", service}});
  return reply.ok() ? reply.body["status"].get<std::string>() : reply.code;
}

std::vector<MethodInfo> ApiMethods() {
  std::vector<MethodInfo> methods;
  for (const pb::MethodDescriptor* method : FindApiMethods()) {
    methods.push_back({std::string(method->name()), method->input_type()->FindFieldByName("options") != nullptr,
                       PathOf(*method), method->client_streaming() || method->server_streaming()});
  }
  return methods;
}

}  // namespace forge::testing
