// A claim is listed under its name; under the shape of its scope; under that shape with all its values; and under that
// shape with each value alone. A name has few shapes, so a lookup tries them all, and for each takes the narrowest list
// that the topic's own values pick out.
#include "server/detect/model/written.h"

#include <algorithm>

#include "server/base/hash.h"
#include "server/claims/notation/notation.h"

namespace forge::detect {
namespace {

using claims::Qualifier;
using claims::Topic;
using Source = WrittenIndex::Source;
using Shape = std::vector<std::pair<std::string, bool>>;

// Past this many on one name, a lookup takes all that is listed under the name.
constexpr size_t kMostShapes = 32;

uint64_t NameKey(const Topic& topic, Source source) {
  return HashWord(topic.name, kEmptyHash + static_cast<int>(source));
}

uint64_t ShapeKey(uint64_t name, const Shape& shape) {
  uint64_t key = HashWord("[", name);
  for (const auto& [qualifier, starred] : shape) key = HashWord(starred ? "*" : "=", HashWord(qualifier, key));
  return key;
}

uint64_t ValueKey(uint64_t key, const Qualifier& qualifier) {
  return HashWord(qualifier.value, HashWord(qualifier.key, key));
}

Shape ShapeOf(const Topic& topic) {
  Shape shape;
  for (const Qualifier& qualifier : topic.scope) shape.emplace_back(qualifier.key, qualifier.every());
  return shape;
}

bool HasWrittenClaim(const claims::Reading& reading) { return !reading.claims.empty() && reading.claims[0].written(); }

}  // namespace

template <typename Visit>
void WrittenIndex::ForEachListing(const claims::Reading& reading, bool general, Visit visit) {
  for (const claims::Claim& claim : reading.claims) {
    if (!claim.written()) return;
    const Source source = claim.atom() == nullptr ? Source::kRelation : general ? Source::kGeneral : Source::kObserved;
    const uint64_t hash = HashWord(Print(claim));
    for (const Topic* topic : Topics(claim)) {
      const uint64_t name = NameKey(*topic, source);
      Shape shape = ShapeOf(*topic);
      absl::InlinedVector<uint64_t, 6> keys = {name, ShapeKey(name, shape)};
      uint64_t all_values = keys[1];
      for (const Qualifier& qualifier : topic->scope) {
        if (qualifier.every()) continue;
        keys.push_back(ValueKey(keys[1], qualifier));
        all_values = ValueKey(all_values, qualifier);
      }
      if (std::ranges::count(keys, all_values) == 0) keys.push_back(all_values);
      visit(keys, std::move(shape), hash);
    }
  }
}

void WrittenIndex::Add(graph::Node belief, const claims::Reading& reading, bool general) {
  if (!HasWrittenClaim(reading)) return;
  beliefs_.insert(std::ranges::lower_bound(beliefs_, belief), belief);
  ForEachListing(reading, general, [&](std::span<const uint64_t> keys, Shape shape, uint64_t claim) {
    std::vector<Shape>& shapes = shapes_[keys.front()];
    if (shapes.size() <= kMostShapes && std::ranges::count(shapes, shape) == 0) {
      listed_bytes_ += sizeof(Shape) + shape.capacity() * sizeof(Shape::value_type);
      shapes.push_back(std::move(shape));
    }
    listed_bytes_ += keys.size() * sizeof(Entry);
    for (const uint64_t key : keys) {
      auto& list = lists_[key];
      list.insert(std::ranges::upper_bound(list, belief, {}, &Entry::belief), {belief, claim});
    }
  });
}

void WrittenIndex::Remove(graph::Node belief, const claims::Reading& reading, bool general) {
  if (!HasWrittenClaim(reading)) return;
  beliefs_.erase(std::ranges::lower_bound(beliefs_, belief));
  ForEachListing(reading, general, [&](std::span<const uint64_t> keys, const Shape&, uint64_t) {
    listed_bytes_ -= keys.size() * sizeof(Entry);
    for (const uint64_t key : keys) {
      auto& list = lists_[key];
      list.erase(std::ranges::lower_bound(list, belief, {}, &Entry::belief));
      if (list.empty()) lists_.erase(key);
    }
  });
}

absl::InlinedVector<WrittenIndex::List, 2> WrittenIndex::About(const Topic& topic, Source source) const {
  const uint64_t name = NameKey(topic, source);
  const auto shapes = shapes_.find(name);
  if (shapes == shapes_.end()) return {};
  if (shapes->second.size() > kMostShapes) return {Find(name)};
  const bool starred = std::ranges::any_of(topic.scope, &Qualifier::every);
  absl::InlinedVector<List, 2> lists;
  for (const Shape& shape : shapes->second) {
    const uint64_t whole = ShapeKey(name, shape);
    uint64_t all_values = whole;
    List narrowest = Find(whole);
    size_t shared_keys = 0;
    bool has_all_values = true;
    for (const auto& [key, every] : shape) {
      const Qualifier* own = topic.Find(key);
      shared_keys += own != nullptr ? 1 : 0;
      if (every) continue;
      if (own == nullptr || own->every()) {
        has_all_values = false;
        continue;
      }
      all_values = ValueKey(all_values, *own);
      narrowest = std::ranges::min(narrowest, Find(ValueKey(whole, *own)), {}, &List::size);
    }
    // A scope covers one with more keys only if it has a `*`.
    const bool has_its_keys = shared_keys == shape.size();
    const bool it_has_ours = shared_keys == topic.scope.size();
    const bool it_is_starred = std::ranges::any_of(shape, &Shape::value_type::second);
    if ((has_its_keys && (it_has_ours || it_is_starred)) || (it_has_ours && starred)) {
      lists.push_back(has_all_values ? Find(all_values) : narrowest);
    }
  }
  return lists;
}

WrittenIndex::List WrittenIndex::Named(const Topic& topic, Source source) const { return Find(NameKey(topic, source)); }

WrittenIndex::List WrittenIndex::Find(uint64_t key) const {
  const auto found = lists_.find(key);
  return found == lists_.end() ? List() : List(found->second);
}

}  // namespace forge::detect
