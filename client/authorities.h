// Internal to the library.
#pragma once

#include <string>

namespace forge::client {

// The PEM text of the authorities that the system trusts, found by the same rules in every client. Empty if there is
// none, which leaves gRPC to its own.
std::string SystemAuthorities();

}  // namespace forge::client
