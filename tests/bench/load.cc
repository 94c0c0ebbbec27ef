// The load generator: forge-bench-load ADDRESS CLIENTS FILE DEADLINE_MS PAUSE_MS
//
// Each line of the file is a method's short name, a space, and its request as JSON. Once all are parsed and every
// client has its own connection, it prints "ready" and waits for a line of input. The clients then share out the calls,
// each waiting for one reply, and then for the pause, before its next. The output is one line, "START END" in seconds
// on the monotonic clock, for each call, and then the reply to the last one as JSON. Any failed call ends the run,
// unless it has passed its deadline; 0 is none. A Watch is read until the daemon goes, and a StalledWatch never is.
//
// Forge, the floors and etcd are all measured by this one program, so its own cost is the same for each.
#include <google/protobuf/util/json_util.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/sync_stream.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "forge/v1/belief_service.pb.h"
#include "forge/v1/contradiction_service.pb.h"
#include "forge/v1/session_service.pb.h"
#include "server/base/json_style.h"
#include "tests/bench/floor.pb.h"

namespace forge::bench {
namespace {

namespace pb = google::protobuf;

struct Method {
  std::string path;
  const pb::Message* request = nullptr;  // Prototypes.
  const pb::Message* response = nullptr;
  bool streams = false;
  bool stalls = false;
};

struct Call {
  const Method* method = nullptr;
  std::unique_ptr<pb::Message> request;
  double start = 0;
  double end = 0;
};

[[noreturn]] void Fail(const std::string& message) {
  std::cerr << "forge-bench-load: " << message << "\n";
  std::_Exit(1);
}

double Now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

std::map<std::string, Method> Methods() {
  std::map<std::string, Method> methods;
  pb::MessageFactory* factory = pb::MessageFactory::generated_factory();
  for (const pb::Descriptor* message : {v1::AddBeliefRequest::descriptor(), v1::ScanSessionRequest::descriptor(),
                                        v1::ListSessionsRequest::descriptor(), Entry::descriptor()}) {
    const pb::ServiceDescriptor* service = message->file()->service(0);
    for (int i = 0; i < service->method_count(); ++i) {
      const pb::MethodDescriptor* method = service->method(i);
      methods[std::string(method->name())] = {
          "/" + std::string(service->full_name()) + "/" + std::string(method->name()),
          factory->GetPrototype(method->input_type()), factory->GetPrototype(method->output_type()),
          method->server_streaming()};
    }
  }
  methods["EtcdPut"] = {"/etcdserverpb.KV/Put", &Entry::default_instance(), &Done::default_instance()};
  (methods["StalledWatch"] = methods["Watch"]).stalls = true;
  return methods;
}

std::vector<Call> ReadCalls(const char* path, const std::map<std::string, Method>& methods) {
  std::vector<Call> calls;
  std::ifstream file(path);
  for (std::string name, json; file >> name && std::getline(file, json);) {
    const auto method = methods.find(name);
    if (method == methods.end()) Fail("no method is called " + name);
    calls.push_back({&method->second, std::unique_ptr<pb::Message>(method->second.request->New())});
    const auto parsed = pb::util::JsonStringToMessage(json, calls.back().request.get());
    if (!parsed.ok()) Fail(name + ": " + parsed.ToString());
  }
  if (calls.empty()) Fail(std::string("no calls in ") + path);
  return calls;
}

std::shared_ptr<grpc::Channel> Connect(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  auto channel = grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
  if (!channel->WaitForConnected(std::chrono::system_clock::now() + std::chrono::seconds(30))) {
    Fail("nothing answers at " + address);
  }
  return channel;
}

void Follow(grpc::Channel& channel, const Call& call, pb::Message& reply) {
  const grpc::internal::RpcMethod method(call.method->path.c_str(), grpc::internal::RpcMethod::SERVER_STREAMING);
  grpc::ClientContext context;
  const std::unique_ptr<grpc::ClientReader<pb::MessageLite>> reader(
      grpc::internal::ClientReaderFactory<pb::MessageLite>::Create<pb::MessageLite>(&channel, method, &context,
                                                                                    *call.request));
  while (reader->Read(&reply)) {
    if (call.method->stalls) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

// The way a generated stub makes a call, for a method that is known only at run time.
std::unique_ptr<pb::Message> Send(grpc::Channel& channel, Call& call, std::chrono::milliseconds deadline) {
  const grpc::internal::RpcMethod method(call.method->path.c_str(), grpc::internal::RpcMethod::NORMAL_RPC);
  std::unique_ptr<pb::Message> reply(call.method->response->New());
  if (call.method->streams) {
    Follow(channel, call, *reply);
    return reply;
  }
  call.start = Now();
  grpc::ClientContext context;
  if (deadline.count() > 0) context.set_deadline(std::chrono::system_clock::now() + deadline);
  const grpc::Status status = grpc::internal::BlockingUnaryCall<pb::MessageLite, pb::MessageLite>(
      &channel, method, &context, *call.request, reply.get());
  call.end = Now();
  if (!status.ok() && status.error_code() != grpc::DEADLINE_EXCEEDED)
    Fail(call.method->path + ": " + status.error_message());
  return reply;
}

void Run(const std::string& address, int clients, const char* path, std::chrono::milliseconds deadline,
         std::chrono::milliseconds pause) {
  const std::map<std::string, Method> methods = Methods();
  std::vector<Call> calls = ReadCalls(path, methods);
  std::vector<std::shared_ptr<grpc::Channel>> channels(clients);
  for (auto& channel : channels) channel = Connect(address);
  std::cout << "ready" << std::endl;
  std::cin.get();

  std::atomic<size_t> next = 0;
  std::unique_ptr<pb::Message> last_reply;
  std::vector<std::jthread> threads;
  for (const auto& channel : channels) {
    threads.emplace_back([&, offset = pause * threads.size() / clients] {
      std::this_thread::sleep_for(offset);
      for (size_t i = next++; i < calls.size(); i = next++) {
        std::unique_ptr<pb::Message> reply = Send(*channel, calls[i], deadline);
        if (i + 1 == calls.size()) last_reply = std::move(reply);
        std::this_thread::sleep_for(pause);
      }
    });
  }
  threads.clear();

  for (const Call& call : calls) std::printf("%.7f %.7f\n", call.start, call.end);
  std::string json;
  if (!pb::util::MessageToJsonString(*last_reply, &json, forge::FullJson()).ok())
    Fail("the last reply is not printable");
  std::puts(json.c_str());
}

}  // namespace
}  // namespace forge::bench

int main(int argc, char** argv) {
  if (argc != 6 || std::atoi(argv[2]) < 1) {
    forge::bench::Fail("usage: forge-bench-load ADDRESS CLIENTS FILE DEADLINE_MS PAUSE_MS");
  }
  forge::bench::Run(argv[1], std::atoi(argv[2]), argv[3], std::chrono::milliseconds(std::atoi(argv[4])),
                    std::chrono::milliseconds(std::atoi(argv[5])));
}
