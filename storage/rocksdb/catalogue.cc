#include "storage/rocksdb/catalogue.h"

#include <fmt/format.h>

#include "storage/rocksdb/keys.h"

namespace forge::storage {

Catalogue::Catalogue(const Survivors& sessions) {
  for (const auto& [uid, session] : sessions) {
    Insert({.name = session.name, .uid = uid, .durable = session.last_revision, .queued = session.last_revision});
  }
}

absl::StatusOr<Catalogue::Session*> Catalogue::Add(std::string_view name, std::string_view uid) {
  if (name.empty() || uid.empty() || uid.size() > kMaxUidSize) {
    return absl::InvalidArgumentError(fmt::format("a session needs a name, and a uid of 1 to {} bytes", kMaxUidSize));
  }
  if (by_name_.contains(name) || by_uid_.contains(uid)) {
    return absl::AlreadyExistsError(fmt::format("session {:?} already exists", name));
  }
  return &Insert({.name = std::string(name), .uid = std::string(uid)});
}

Catalogue::Session& Catalogue::Insert(Session session) {
  Session& inserted = by_name_[session.name];
  inserted = std::move(session);
  by_uid_.emplace(inserted.uid, &inserted);
  return inserted;
}

void Catalogue::Remove(const Session& session) {
  by_uid_.erase(session.uid);
  by_name_.erase(by_name_.find(session.name));
}

Catalogue::Session* Catalogue::ByUid(std::string_view uid) const {
  const auto found = by_uid_.find(uid);
  return found == by_uid_.end() ? nullptr : found->second;
}

std::optional<SessionEntry> Catalogue::Find(std::string_view name, Epoch epoch) const {
  const auto found = by_name_.find(name);
  if (found == by_name_.end() || found->second.durable == 0) return std::nullopt;
  return SessionEntry{found->first, found->second.uid, found->second.durable, epoch};
}

std::vector<SessionEntry> Catalogue::List(std::string_view prefix, std::string_view after, size_t limit,
                                          Epoch epoch) const {
  std::vector<SessionEntry> entries;
  auto next = after < prefix ? by_name_.lower_bound(prefix) : by_name_.upper_bound(after);
  for (; next != by_name_.end() && next->first.starts_with(prefix) && entries.size() < limit; ++next) {
    if (next->second.durable > 0) entries.push_back({next->first, next->second.uid, next->second.durable, epoch});
  }
  return entries;
}

}  // namespace forge::storage
