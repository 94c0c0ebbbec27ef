// Readings as bytes. The log stores them so that replay runs no reader, and memory holds them because they are a
// fraction of the size.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/claims/model/reading.h"

namespace forge::claims {

// The format is that of reading.proto.
std::string Pack(const Reading& reading);

// Empty when the bytes are malformed, which only damage or a forged export can cause.
std::optional<Reading> Unpack(std::string_view packed);

}  // namespace forge::claims
