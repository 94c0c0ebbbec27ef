#include "client/authorities.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace forge::client {

std::string SystemAuthorities() {
  const char* const bundles[] = {
      std::getenv("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"),
      std::getenv("SSL_CERT_FILE"),
      "/etc/ssl/certs/ca-certificates.crt",  // Debian, Alpine and Arch
      "/etc/pki/tls/certs/ca-bundle.crt",    // Red Hat
      "/etc/ssl/ca-bundle.pem",              // SUSE
      "/etc/ssl/cert.pem",                   // macOS and the BSDs
  };
  for (const char* bundle : bundles) {
    std::ostringstream text;
    if (bundle != nullptr && text << std::ifstream(bundle).rdbuf()) return text.str();
  }
  return {};
}

}  // namespace forge::client
