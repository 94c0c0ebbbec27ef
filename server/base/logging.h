// The daemon's log: one event a line, on standard error.
#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>

namespace forge {

enum class LogLevel { kDebug, kInfo, kWarning, kError };
enum class LogFormat { kText, kJson };

// Call it before any thread starts.
void SetUpLogging(LogLevel lowest, LogFormat format);

bool IsLogged(LogLevel level);

// Thread-safe. Values may hold any bytes: they are escaped, and cannot forge a line or steer a terminal.
using LogField = std::pair<std::string_view, std::string_view>;
void Log(LogLevel level, std::string_view event, std::initializer_list<LogField> fields = {});

}  // namespace forge
