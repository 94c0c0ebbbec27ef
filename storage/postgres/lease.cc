#include "storage/postgres/lease.h"

#include <algorithm>
#include <utility>

#include "server/base/status.h"

namespace forge::storage::postgres {
namespace {

using namespace std::chrono_literals;

constexpr int kRenewalsALease = 4;
constexpr Ticker::Pause kPauseInFault = 200ms;
constexpr std::chrono::milliseconds kLeastPatience = 2s;

}  // namespace

void Lease::GiveUp() {
  if (!ticker_) return;
  ticker_.reset();
  if (Health().ok()) pool_.Run("DELETE FROM forge.daemons WHERE id = $1", {daemon_}, kLeastPatience).IgnoreError();
}

absl::Status Lease::Take(Member self) {
  self_ = std::move(self);
  FORGE_ASSIGN_OR_RETURN(era_, Renew());
  ticker_.emplace(options_.lease / kRenewalsALease, [this] { return Keep(); });
  return absl::OkStatus();
}

absl::Status Lease::Health() const {
  const MutexLock lock(mutex_);
  return fault_;
}

absl::StatusOr<std::string> Lease::Renew() {
  FORGE_ASSIGN_OR_RETURN(
      const Rows era, pool_.Run("SELECT forge.renew($1, $2, $3, $4, $5)",
                                {daemon_, self_.address, self_.certificate, self_.key, Bigint(options_.lease.count())},
                                std::clamp(options_.lease, kLeastPatience, Connection::kPatience)));
  return std::string(era.Bytes(0, 0));
}

Ticker::Pause Lease::Keep() {
  const absl::StatusOr<std::string> era = Renew();
  const bool was_healthy = Health().ok();
  {
    const MutexLock lock(mutex_);
    fault_ = era.status();
    if (era.ok() && (std::exchange(era_, *era) != *era || !was_healthy)) ++epoch_;
  }
  if (era.ok() != was_healthy) {
    options_.notify(era.ok() ? "the database is back"
                             : std::string(era.status().message()) + "; calls fail until it is back");
  }
  return era.ok() ? options_.lease / kRenewalsALease : kPauseInFault;
}

}  // namespace forge::storage::postgres
