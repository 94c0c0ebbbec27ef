#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <string_view>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "server/engine/engine.h"
#include "server/rpc/services.h"

namespace forge::rpc {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

constexpr std::chrono::milliseconds kLookInterval{100};
constexpr std::array<std::string_view, 4> kApiNames = {"", "forge.v1.BeliefService", "forge.v1.ContradictionService",
                                                       "forge.v1.SessionService"};

class HealthHandlers final : public grpc::health::v1::Health::Service {
 public:
  explicit HealthHandlers(const session::Engine& engine) : engine_(engine) {}

  grpc::Status Check(grpc::ServerContext* /*context*/, const HealthCheckRequest* request,
                     HealthCheckResponse* response) override {
    response->set_status(StatusOf(request->service()));
    const bool known = response->status() != HealthCheckResponse::SERVICE_UNKNOWN;
    return known ? grpc::Status::OK : grpc::Status(grpc::NOT_FOUND, "no such service");
  }

  grpc::Status Watch(grpc::ServerContext* context, const HealthCheckRequest* request,
                     grpc::ServerWriter<HealthCheckResponse>* writer) override {
    const absl::Cleanup leave = [this] { --watches_; };
    if (++watches_ > kMostHealthWatches) return {grpc::RESOURCE_EXHAUSTED, "too many health watches; use Check"};
    HealthCheckResponse told;
    while (!context->IsCancelled()) {
      if (const auto status = StatusOf(request->service()); status != told.status()) {
        told.set_status(status);
        writer->Write(told);
      }
      std::this_thread::sleep_for(kLookInterval);
    }
    return grpc::Status::CANCELLED;
  }

 private:
  HealthCheckResponse::ServingStatus StatusOf(std::string_view service) const {
    if (service == "liveness") return HealthCheckResponse::SERVING;
    if (std::ranges::count(kApiNames, service) == 0) return HealthCheckResponse::SERVICE_UNKNOWN;
    return engine_.Health().ok() ? HealthCheckResponse::SERVING : HealthCheckResponse::NOT_SERVING;
  }

  const session::Engine& engine_;
  std::atomic<int> watches_ = 0;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeHealthService(const session::Engine& engine) {
  return std::make_unique<HealthHandlers>(engine);
}

}  // namespace forge::rpc
