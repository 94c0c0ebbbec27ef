#include "server/detect/model/readings.h"

#include "server/claims/model/packing.h"

namespace forge::detect {
namespace {

// Well above what one examination consults.
constexpr size_t kMostUnpacked = 1024;

}  // namespace

const claims::Reading& Readings::operator[](graph::Node belief) const {
  const auto found = places_.find(belief);
  if (found == places_.end()) return Keep(belief, claims::Unpack(packed_[belief]).value());
  unpacked_.splice(unpacked_.begin(), unpacked_, found->second);
  return found->second->second;
}

void Readings::Append(claims::Reading reading, std::string_view packed) {
  Keep(size(), std::move(reading));
  packed_.emplace_back(packed);
}

void Readings::Replace(graph::Node belief, claims::Reading reading, std::string_view packed) {
  Forget(belief);
  Keep(belief, std::move(reading));
  packed_[belief] = packed;
}

void Readings::RemoveLast() {
  packed_.pop_back();
  Forget(size());
}

void Readings::Trim() const {
  while (unpacked_.size() > kMostUnpacked) Forget(unpacked_.back().first);
}

const claims::Reading& Readings::Keep(graph::Node belief, claims::Reading reading) const {
  unpacked_.emplace_front(belief, std::move(reading));
  places_[belief] = unpacked_.begin();
  return unpacked_.front().second;
}

void Readings::Forget(graph::Node belief) const {
  if (const auto place = places_.extract(belief)) unpacked_.erase(place.mapped());
}

}  // namespace forge::detect
