// Output for programs.
#pragma once

#include <cstdio>
#include <string>

#include "google/protobuf/message.h"

namespace forge::cli {

// Proto3 JSON with the proto's own names, defaults included.
std::string Json(const google::protobuf::Message& message, bool indented = false);

// Indented on a terminal, otherwise on one line.
void PrintJson(const google::protobuf::Message& reply, std::FILE* stream = stdout);

// Valid UTF-8 as a JSON string, with its quotation marks.
std::string JsonString(const std::string& text);

}  // namespace forge::cli
