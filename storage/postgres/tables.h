#pragma once

#include "storage/postgres/connection.h"

namespace forge::storage::postgres {

// Brings the schema `forge` up to this build's version, in one transaction. Daemons may call it at the same time.
absl::Status MigrateTables(Connection& connection);

}  // namespace forge::storage::postgres
