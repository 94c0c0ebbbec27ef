// Forge's entries in an assistant's settings. An error's message goes after the file's name.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "client/assistant/documents.h"
#include "client/assistant/hosts.h"

namespace forge::assistant {

// What the entries say. A program that is empty has no entry.
struct Wiring {
  std::string client;  // As the host is to call forge-client.
  std::string server;  // And forge-mcp.
  bool judge = false;
};

// These fill in what they find.
void ReadServer(const Json& settings, Wiring& wiring);
void ReadHooks(const Json& settings, Wiring& wiring);

// These add, update or remove, and keep what the user has added to an entry.
absl::Status WriteServer(const Host& host, const Wiring& wiring, Json& settings);
absl::Status WriteHooks(const Host& host, const Wiring& wiring, Json& settings);
absl::StatusOr<std::string> WithTomlServer(const Host& host, const Wiring& wiring, const std::string& text);

}  // namespace forge::assistant
