#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "server/gate/options.h"

namespace forge::gate {

// The contents of TlsFiles.
struct TlsKeys {
  std::string certificate;
  std::string key;
  std::string client_ca;
};

// Reads the files and checks that they fit together, since gRPC would only say that it cannot listen.
absl::StatusOr<TlsKeys> LoadTlsKeys(const TlsFiles& files);

}  // namespace forge::gate
