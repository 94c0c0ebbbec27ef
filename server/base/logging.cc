#include "server/base/logging.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>

#include "absl/strings/ascii.h"

namespace forge {
namespace {

LogFormat log_format = LogFormat::kText;

// Never destroyed, since gRPC's threads may log while the process exits.
spdlog::logger& Logger() {
  static auto* const logger = new spdlog::logger("forge", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return *logger;
}

spdlog::level::level_enum ToSpdlog(LogLevel level) {
  return static_cast<spdlog::level::level_enum>(spdlog::level::debug + static_cast<int>(level));
}

bool IsPlainWord(std::string_view text) {
  const auto is_plain = [](char c) { return absl::ascii_isgraph(c) && c != '"' && c != '=' && c != '\\'; };
  return !text.empty() && std::all_of(text.begin(), text.end(), is_plain);
}

std::string Quoted(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
}

std::string Format(const LogField& field) {
  const auto& [key, value] = field;
  if (log_format == LogFormat::kJson) return fmt::format(",\"{}\":{}", key, Quoted(value));
  return fmt::format(" {}={}", key, IsPlainWord(value) ? std::string(value) : Quoted(value));
}

}  // namespace

void SetUpLogging(LogLevel lowest, LogFormat format) {
  log_format = format;
  Logger().set_level(ToSpdlog(lowest));
  Logger().set_pattern(format == LogFormat::kJson ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l"%v})"
                                                  : "time=%Y-%m-%dT%H:%M:%S.%eZ level=%l%v",
                       spdlog::pattern_time_type::utc);
}

bool IsLogged(LogLevel level) { return Logger().should_log(ToSpdlog(level)); }

void Log(LogLevel level, std::string_view event, std::initializer_list<LogField> fields) {
  if (!IsLogged(level)) return;
  std::string line = Format({"event", event});
  for (const LogField& field : fields) line += Format(field);
  Logger().log(ToSpdlog(level), line);
}

}  // namespace forge
