#include "server/daemon/stores.h"

#include <filesystem>

#include "server/base/logging.h"
#include "server/base/status.h"
#include "storage/open.h"

namespace forge::daemon {

absl::StatusOr<Store> OpenStore(const std::string& place, std::chrono::seconds lease) {
  const auto notify = [](const std::string& notice) { Log(LogLevel::kWarning, "storage", {{"message", notice}}); };
  Store store;
  if (storage::IsDatabaseUrl(place)) {
    FORGE_ASSIGN_OR_RETURN(auto database, storage::OpenDatabase({.url = place, .lease = lease, .notify = notify}));
    store.shared = database.get();
    store.log = std::move(database);
  } else {
    FORGE_ASSIGN_OR_RETURN(store.log, storage::OpenLog({.directory = place, .notify = notify}));
  }
  return store;
}

absl::StatusOr<storage::CopyReport> Migrate(const std::string& from, const std::string& to) {
  if (std::error_code error; !storage::IsDatabaseUrl(from) && !std::filesystem::exists(from + "/FORMAT", error)) {
    return absl::NotFoundError(from + " is no data folder");
  }
  FORGE_ASSIGN_OR_RETURN(const Store source, OpenStore(from, {}));
  if (source.shared != nullptr) {
    FORGE_ASSIGN_OR_RETURN(const std::vector<storage::Member> daemons, source.shared->Members());
    if (!daemons.empty()) {
      return absl::FailedPreconditionError("the daemon at " + daemons[0].address +
                                           " is running on that database; stop them all first, or make a backup");
    }
  }
  FORGE_ASSIGN_OR_RETURN(const Store target, OpenStore(to, {}));
  return storage::CopySessions(*source.log, *target.log);
}

}  // namespace forge::daemon
