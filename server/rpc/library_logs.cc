// Protobuf logs through Abseil from version 22, and gRPC from 1.65.
#include "server/rpc/library_logs.h"

#include <google/protobuf/stubs/common.h>

#include <string>

#include "server/base/logging.h"

#if GOOGLE_PROTOBUF_VERSION >= 4022000
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink_registry.h"
#else
#include <google/protobuf/stubs/logging.h>
#endif
#ifdef FORGE_GRPC_HAS_OWN_LOG
#include <grpc/support/log.h>
#endif

namespace forge::rpc {

void CaptureLibraryLogs() {
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  struct Sink final : absl::LogSink {
    Sink() {
      absl::InitializeLog();
      absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
      absl::AddLogSink(this);
    }
    void Send(const absl::LogEntry& entry) override {
      if (entry.log_severity() != absl::LogSeverity::kError) return;
      Log(LogLevel::kWarning, "grpc", {{"message", std::string(entry.text_message())}});
    }
  };
  [[maybe_unused]] static const Sink* const sink = new Sink();
#else
  google::protobuf::SetLogHandler([](google::protobuf::LogLevel, const char*, int, const std::string& message) {
    Log(LogLevel::kWarning, "protobuf", {{"message", message}});
  });
#endif
#ifdef FORGE_GRPC_HAS_OWN_LOG
  gpr_set_log_function([](gpr_log_func_args* entry) {
    if (entry->severity == GPR_LOG_SEVERITY_ERROR) Log(LogLevel::kWarning, "grpc", {{"message", entry->message}});
  });
#endif
}

}  // namespace forge::rpc
