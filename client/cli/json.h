// Output for programs.
#pragma once

#include <string>

#include "google/protobuf/message.h"

namespace forge::cli {

// Prints proto3 JSON with the proto's own names, defaults included: indented on a terminal, otherwise on one line.
void PrintJson(const google::protobuf::Message& reply);

// Valid UTF-8 as a JSON string, with its quotation marks.
std::string JsonString(const std::string& text);

}  // namespace forge::cli
