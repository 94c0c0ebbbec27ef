// Readings as the log stores them, so that replay runs no reader and a newer reader never rewrites history.
#pragma once

#include <optional>

#include "server/claims/reading.h"

namespace forge::log {
class Reading;
}

namespace forge::session {

void EncodeReading(const claims::Reading& reading, log::Reading* stored);

// Empty when the stored form is malformed, which only damage or a forged export can cause.
std::optional<claims::Reading> DecodeReading(const log::Reading& stored);

}  // namespace forge::session
