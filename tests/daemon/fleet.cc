#include "tests/daemon/fleet.h"

namespace forge::testing {
namespace {

std::vector<std::string> FlagsFrom(const FleetOptions& options) {
  std::vector<std::string> flags = options.flags;
  flags.push_back("--lease=" + options.lease);
  return flags;
}

}  // namespace

Fleet::Member::Member(const std::array<Postgres, 2>& servers, const FleetOptions& options)
    : cables{Cable(servers[0].port()), Cable(servers[1].port())},
      daemon({.flags = FlagsFrom(options),
              .store = Postgres::UrlOf(options.standby ? std::vector{cables[0].port(), cables[1].port()}
                                                       : std::vector{cables[0].port()})}) {}

Fleet::Fleet(const FleetOptions& options) {
  servers_[0].Start();
  if (options.standby) servers_[1].Follow(servers_[0]);
  while (members_.size() < kSize) members_.emplace_back(servers_, options);
}

Connection Fleet::client(size_t number, ConnectionOptions options) const {
  return Connection(members_[number].daemon.address(), std::move(options));
}

std::vector<std::string> Fleet::addresses() const {
  std::vector<std::string> all;
  for (const Member& member : members_) all.push_back(member.daemon.address());
  return all;
}

std::string Fleet::PeerAddress(size_t number) const {
  constexpr std::string_view kField = "peer_address=";
  const std::string logged = members_[number].daemon.log();
  const size_t start = logged.find(kField) + kField.size();
  return logged.substr(start, logged.find('\n', start) - start);
}

std::string Fleet::log() const {
  std::string all;
  for (const Member& member : members_) all += member.daemon.log();
  return all;
}

size_t Fleet::OwnerOf(const std::string& session) {
  const std::string address = primary().Query("SELECT owner FROM forge.owners WHERE session = '" + session + "'");
  size_t number = 0;
  while (number < kSize && PeerAddress(number) != address) ++number;
  return number;
}

uint64_t Fleet::RevisionOf(const std::string& session) {
  return std::stoull(primary().Query("SELECT revision FROM forge.owners WHERE session = '" + session + "'"));
}

void Fleet::SetCut(size_t number, bool cut) {
  for (Cable& cable : members_[number].cables) cable.set_cut(cut);
}

void Fleet::FailOver() {
  Postgres& old = primary();
  old.Crash();
  primary_ = 1 - primary_;
  primary().Promote();
  old.Follow(primary());
}

}  // namespace forge::testing
