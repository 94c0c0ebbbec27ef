#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace forge::session {
class Engine;
}

namespace forge::gate {

// Prometheus metrics, served over HTTP at /metrics for as long as this object lasts. They name no session or author.
class Metrics {
 public:
  // `address` is HOST:PORT in digits. The engine must outlive the result.
  static absl::StatusOr<std::unique_ptr<Metrics>> Serve(const std::string& address, const session::Engine& engine);

  virtual ~Metrics() = default;

  // Thread-safe.
  virtual void RecordCall(std::string_view method, absl::StatusCode code, std::chrono::duration<double> time) = 0;
};

}  // namespace forge::gate
