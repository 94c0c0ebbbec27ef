#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/log.h"
#include "storage/rocksdb/wal.h"

namespace forge::storage {

// The sessions of one epoch, including those that are still on their way to the disk. Not thread-safe.
class Catalogue {
 public:
  struct Session {
    std::string name;
    std::string uid;
    uint64_t durable = 0;   // The newest durable revision. At 0 the name is only reserved.
    uint64_t queued = 0;    // The newest queued revision.
    bool dropping = false;  // Its removal is queued.
  };

  Catalogue() = default;
  explicit Catalogue(const Survivors& sessions);
  Catalogue(Catalogue&&) = default;
  Catalogue& operator=(Catalogue&&) = default;

  // Reserves a name and a uid. The session keeps its address until it is removed.
  absl::StatusOr<Session*> Add(std::string_view name, std::string_view uid);
  void Remove(const Session& session);

  // Null if there is none.
  Session* ByUid(std::string_view uid) const;

  // These see only sessions that have a durable record, and stamp them with `epoch`.
  std::optional<SessionEntry> Find(std::string_view name, Epoch epoch) const;
  std::vector<SessionEntry> List(std::string_view prefix, std::string_view after, size_t limit, Epoch epoch) const;

 private:
  Session& Insert(Session session);

  std::map<std::string, Session, std::less<>> by_name_;
  std::map<std::string_view, Session*> by_uid_;  // Points into by_name_.
};

}  // namespace forge::storage
