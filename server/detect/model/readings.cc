#include "server/detect/model/readings.h"

#include "server/claims/model/packing.h"

namespace forge::detect {
namespace {

// Well above what one examination consults.
constexpr size_t kMostUnpacked = 1024;
constexpr size_t kMostUnpackedBytes = 32 << 20;

size_t BytesOf(const claims::Reading& reading) {
  size_t bytes = sizeof(reading) + reading.words.size() * sizeof(std::string);
  for (const claims::Claim& claim : reading.claims) {
    bytes += sizeof(claim);
    for (const claims::Topic* topic : Topics(claim)) {
      bytes += (claim.atom() == nullptr ? sizeof(*topic) : 0) + topic->terms.size() * sizeof(claims::Term) +
               topic->scope.size() * sizeof(claims::Qualifier);
    }
    const auto* choice = claim.atom() != nullptr ? std::get_if<claims::Choice>(&claim.atom()->value) : nullptr;
    if (choice != nullptr) bytes += choice->options.size() * sizeof(std::string);
  }
  return bytes;
}

}  // namespace

const claims::Reading& Readings::operator[](graph::Node belief) const {
  const auto found = places_.find(belief);
  if (found == places_.end()) return Keep(belief, Unpack(belief));
  unpacked_.splice(unpacked_.begin(), unpacked_, found->second);
  return found->second->second;
}

claims::Reading Readings::Unpack(graph::Node belief) const {
  return claims::Unpack(packed_[belief]).value_or(claims::Reading());
}

void Readings::Append(std::string_view packed) { packed_bytes_ += packed_.emplace_back(packed).size(); }

void Readings::Replace(graph::Node belief, std::string_view packed) {
  Forget(belief);
  packed_bytes_ += packed.size() - packed_[belief].size();
  packed_[belief] = packed;
}

void Readings::RemoveLast() {
  packed_bytes_ -= packed_.back().size();
  packed_.pop_back();
  Forget(size());
}

void Readings::Trim() const {
  while (unpacked_.size() > kMostUnpacked || unpacked_bytes_ > kMostUnpackedBytes) Forget(unpacked_.back().first);
}

const claims::Reading& Readings::Keep(graph::Node belief, claims::Reading reading) const {
  unpacked_bytes_ += BytesOf(reading);
  unpacked_.emplace_front(belief, std::move(reading));
  places_[belief] = unpacked_.begin();
  return unpacked_.front().second;
}

void Readings::Forget(graph::Node belief) const {
  const auto place = places_.extract(belief);
  if (!place) return;
  unpacked_bytes_ -= BytesOf(place.mapped()->second);
  unpacked_.erase(place.mapped());
}

}  // namespace forge::detect
