// forge-bench-minimal ADDRESS makes one echo call: the floor for a command-line client.
#include <grpcpp/grpcpp.h>

#include "tests/bench/floor.grpc.pb.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const auto stub = forge::bench::Floor::NewStub(grpc::CreateChannel(argv[1], grpc::InsecureChannelCredentials()));
  grpc::ClientContext context;
  forge::bench::Entry reply;
  return stub->Echo(&context, {}, &reply).ok() ? 0 : 1;
}
