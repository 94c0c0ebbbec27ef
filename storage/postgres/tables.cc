#include "storage/postgres/tables.h"

#include <fmt/format.h>

#include <array>

#include "server/base/status.h"

namespace forge::storage::postgres {

std::string_view Tables1();  // The text of tables-1.sql.

namespace {

constexpr uint64_t kOldestServer = 130000;
constexpr std::array kSteps = {Tables1};

// CREATE ... IF NOT EXISTS would need the right to create even where there is nothing to do.
constexpr char kBegin[] = R"(
  BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL idle_in_transaction_session_timeout = '10s';
  SELECT pg_advisory_xact_lock(hashtext('forge.version'));
  DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'forge') THEN CREATE SCHEMA forge; END IF;
    IF NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'forge' AND tablename = 'version') THEN
      CREATE TABLE forge.version AS SELECT 0::bigint AS number;
    END IF;
  END $$)";

}  // namespace

absl::Status MigrateTables(Connection& connection) {
  FORGE_ASSIGN_OR_RETURN(const Rows server, connection.Run("SELECT current_setting('server_version_num')::bigint"));
  if (server.Number(0, 0) < kOldestServer) return absl::FailedPreconditionError("Forge needs PostgreSQL 13 or later");
  FORGE_RETURN_IF_ERROR(connection.RunScript(kBegin));
  FORGE_ASSIGN_OR_RETURN(const Rows found, connection.Run("SELECT max(number) FROM forge.version"));
  const uint64_t version = found.Number(0, 0);
  if (version > kSteps.size()) {
    return absl::FailedPreconditionError(
        fmt::format("the database has Forge's tables in version {}, and this forge-server reads up to version {}; use "
                    "a newer one",
                    version, kSteps.size()));
  }
  for (size_t step = version; step < kSteps.size(); ++step) {
    FORGE_RETURN_IF_ERROR(
        connection.RunScript(fmt::format("{}UPDATE forge.version SET number = {}", kSteps[step](), step + 1)));
  }
  return connection.RunScript("COMMIT");
}

}  // namespace forge::storage::postgres
