// forge-bench-floor ADDRESS FOLDER serves floor.proto until it is killed.
#include <grpcpp/grpcpp.h>
#include <rocksdb/db.h>

#include <iostream>
#include <memory>

#include "absl/synchronization/mutex.h"
#include "tests/bench/floor.grpc.pb.h"

namespace forge::bench {
namespace {

class FloorService final : public Floor::Service {
 public:
  explicit FloorService(rocksdb::DB* database) : database_(database) {}

  grpc::Status Echo(grpc::ServerContext* /*context*/, const Entry* request, Entry* response) override {
    *response = *request;
    return grpc::Status::OK;
  }

  grpc::Status Put(grpc::ServerContext* /*context*/, const Entry* request, Done* /*response*/) override {
    rocksdb::WriteOptions options;
    options.sync = true;
    const rocksdb::Status status = database_->Put(options, request->key(), request->value());
    return status.ok() ? grpc::Status::OK : grpc::Status(grpc::INTERNAL, status.ToString());
  }

 private:
  std::unique_ptr<rocksdb::DB> database_;
};

int Serve(const char* address, const char* folder) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // As the daemon does.
  rocksdb::Options options;
  options.create_if_missing = true;
#if ROCKSDB_MAJOR >= 10
  std::unique_ptr<rocksdb::DB> database;
#else
  rocksdb::DB* database = nullptr;
#endif
  if (const rocksdb::Status status = rocksdb::DB::Open(options, folder, &database); !status.ok()) {
    std::cerr << status.ToString() << "\n";
    return 1;
  }
  FloorService service(&*database);
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials());
  // By default gRPC starts and ends a thread for most concurrent calls, which would make the floor too easy to reach.
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 32);
  const std::unique_ptr<grpc::Server> server = builder.RegisterService(&service).BuildAndStart();
  if (server == nullptr) return 1;
  server->Wait();
  return 0;
}

}  // namespace
}  // namespace forge::bench

int main(int argc, char** argv) {
  if (argc == 3) return forge::bench::Serve(argv[1], argv[2]);
  std::cerr << "usage: forge-bench-floor ADDRESS FOLDER\n";
  return 2;
}
