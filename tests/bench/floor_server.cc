// forge-bench-floor ADDRESS FOLDER|URL serves floor.proto until it is killed.
#include <grpcpp/grpcpp.h>
#include <libpq-fe.h>
#include <rocksdb/db.h>

#include <array>
#include <functional>
#include <iostream>
#include <memory>
#include <mutex>

#include "absl/synchronization/mutex.h"
#include "tests/bench/floor.grpc.pb.h"

namespace forge::bench {
namespace {

using Store = std::function<grpc::Status(const Entry&)>;

class FloorService final : public Floor::Service {
 public:
  explicit FloorService(Store store) : store_(std::move(store)) {}

  grpc::Status Echo(grpc::ServerContext* /*context*/, const Entry* request, Entry* response) override {
    *response = *request;
    return grpc::Status::OK;
  }

  grpc::Status Put(grpc::ServerContext* /*context*/, const Entry* request, Done* /*response*/) override {
    return store_(*request);
  }

 private:
  const Store store_;
};

// These two return nothing on a failure.
Store OpenFolder(const char* folder) {
  rocksdb::Options options;
  options.create_if_missing = true;
#if ROCKSDB_MAJOR >= 10
  std::unique_ptr<rocksdb::DB> opened;
#else
  rocksdb::DB* opened = nullptr;
#endif
  if (const rocksdb::Status status = rocksdb::DB::Open(options, folder, &opened); !status.ok()) {
    std::cerr << status.ToString() << "\n";
    return nullptr;
  }
  return [database = std::shared_ptr<rocksdb::DB>(std::move(opened))](const Entry& entry) {
    rocksdb::WriteOptions synced;
    synced.sync = true;
    const rocksdb::Status status = database->Put(synced, entry.key(), entry.value());
    return status.ok() ? grpc::Status::OK : grpc::Status(grpc::INTERNAL, status.ToString());
  };
}

// One connection, and a prepared statement.
Store OpenDatabase(const char* url) {
  const std::shared_ptr<PGconn> connection(PQconnectdb(url), PQfinish);
  const auto succeeded = [](PGresult* result) {
    return PQresultStatus(std::unique_ptr<PGresult, decltype(&PQclear)>(result, PQclear).get()) == PGRES_COMMAND_OK;
  };
  if (!succeeded(PQexec(connection.get(), "CREATE TABLE floor (key text PRIMARY KEY, value text)")) ||
      !succeeded(PQprepare(connection.get(), "put", "INSERT INTO floor VALUES ($1, $2)", 2, nullptr))) {
    std::cerr << PQerrorMessage(connection.get());
    return nullptr;
  }
  return [connection, succeeded, mutex = std::make_shared<std::mutex>()](const Entry& entry) {
    const std::array values = {entry.key().c_str(), entry.value().c_str()};
    const std::lock_guard lock(*mutex);
    if (succeeded(PQexecPrepared(connection.get(), "put", 2, values.data(), nullptr, nullptr, 0)))
      return grpc::Status::OK;
    return grpc::Status(grpc::INTERNAL, PQerrorMessage(connection.get()));
  };
}

int Serve(const char* address, const char* place) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // As the daemon does.
  const Store store = std::string_view(place).starts_with("postgresql://") ? OpenDatabase(place) : OpenFolder(place);
  if (!store) return 1;
  FloorService service(store);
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
  std::cerr << "usage: forge-bench-floor ADDRESS FOLDER|URL\n";
  return 2;
}
