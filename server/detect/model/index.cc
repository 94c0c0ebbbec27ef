#include "server/detect/model/index.h"

#include <algorithm>
#include <bit>

#include "server/base/hash.h"
#include "server/detect/model/budgets.h"

namespace forge::detect {
namespace {

using claims::Term;

struct Key {
  uint64_t hash = 0;
  float weight = 1;
};

constexpr uint64_t kGeneralSeed = HashWord("general");
constexpr uint64_t kNameSeed = HashWord("name");
constexpr uint64_t kStarSeed = HashWord("star");
constexpr float kTopicWeight = 6;

// The same whatever the order of the words.
uint64_t TopicHash(const claims::Topic& topic) {
  uint64_t hash = topic.written ? HashWord(topic.name, kStarSeed + 1) : 1;
  for (const Term& term : topic.terms) {
    const bool telling = !topic.written && term.sort != Term::Sort::kPart && term.sort != Term::Sort::kVague &&
                         term.slot != Term::Slot::kSource;
    if (telling) hash += HashWord(term.word);
  }
  for (const claims::Qualifier& qualifier : topic.scope) hash += HashWord(qualifier.value, HashWord(qualifier.key));
  return hash;
}

enum class Use : uint8_t { kListObservation, kListGeneral, kLookUp };

std::vector<Key> Keys(const claims::Reading& reading, Use use) {
  std::vector<Key> keys;
  keys.reserve(2 * (reading.words.size() + reading.claims.size()));
  for (const std::string& word : reading.words) {
    keys.push_back({HashWord(word)});
    if (use != Use::kListObservation) keys.push_back({HashWord(word, kGeneralSeed), 0.5});
  }
  for (const claims::Claim& claim : reading.claims) {
    if (claim.frame != 0) keys.push_back({claim.frame, kTopicWeight});
    if (claim.rule == claims::Rule::kDetail) continue;
    for (const claims::Topic* topic : Topics(claim)) {
      keys.push_back({TopicHash(*topic), kTopicWeight});
      if (topic->written) {
        keys.push_back({HashWord(topic->name, kNameSeed), 3});
        const bool broad = claim.atom() == nullptr || std::ranges::any_of(topic->scope, &claims::Qualifier::every);
        if (broad || use == Use::kLookUp) keys.push_back({HashWord(topic->name, kStarSeed), kTopicWeight});
      }
      // Written names meet through their parts, and an effect brings words that its statement lacks.
      for (const Term& term : topic->terms) {
        if (topic->written || claim.rule == claims::Rule::kEffect)
          keys.push_back({HashWord(term.word, kNameSeed + 1), 0.5});
        if (use == Use::kLookUp && term.sort != Term::Sort::kVague)
          keys.push_back({HashWord(term.word, kNameSeed + 1), 0.5});
      }
    }
  }
  std::ranges::sort(keys, {}, &Key::hash);
  const auto repeats = std::ranges::unique(keys, {}, &Key::hash);
  keys.erase(repeats.begin(), repeats.end());
  return keys;
}

Use Listing(bool general) { return general ? Use::kListGeneral : Use::kListObservation; }

}  // namespace

std::span<const Node> Index::Find(uint64_t key) const {
  const auto found = lists_.find(key);
  return found == lists_.end() ? std::span<const Node>() : std::span<const Node>(found->second);
}

void Index::Add(Node belief, const claims::Reading& reading, bool general) {
  for (const Key& key : Keys(reading, Listing(general))) {
    List& list = lists_[key.hash];
    list.insert(list.empty() || list.back() < belief ? list.end() : std::ranges::lower_bound(list, belief), belief);
    ++listings_;
  }
}

void Index::Remove(Node belief, const claims::Reading& reading, bool general) {
  for (const Key& key : Keys(reading, Listing(general))) {
    List& list = lists_[key.hash];
    list.erase(std::ranges::lower_bound(list, belief));
    --listings_;
    if (list.empty()) lists_.erase(key.hash);
  }
}

std::vector<Neighbour> Index::Before(Node end, const claims::Reading& reading) const {
  // The keys come in a fixed order, and so the sums are the same on every run.
  absl::flat_hash_map<Node, float> closeness;
  closeness.reserve(12 * kIndexWindow);
  for (const Key& key : Keys(reading, Use::kLookUp)) {
    std::span<const Node> list = Find(key.hash);
    if (!list.empty() && list.back() >= end) list = list.first(list.size() - 1);  // Most often, the belief itself.
    if (!list.empty() && list.back() >= end) list = list.first(std::ranges::lower_bound(list, end) - list.begin());
    const float weight = key.weight / static_cast<float>(1 + std::bit_width(list.size()));
    for (const Node belief : list.last(std::min(list.size(), kIndexWindow))) closeness[belief] += weight;
  }
  std::vector<Neighbour> hits;
  hits.reserve(closeness.size());
  for (const auto& [belief, sum] : closeness) hits.push_back({belief, sum});
  const auto best = hits.begin() + static_cast<ptrdiff_t>(std::min(hits.size(), kMostNeighbours));
  const auto rank = [](const Neighbour& hit) {
    return uint64_t{std::bit_cast<uint32_t>(hit.closeness)} << 32 | hit.belief;
  };
  std::ranges::nth_element(hits, best, std::greater(), rank);
  hits.erase(best, hits.end());
  std::ranges::sort(hits, std::greater(), rank);
  return hits;
}

void Index::AppendFollowers(Node belief, const claims::Reading& reading, bool general,
                            std::vector<Node>& followers) const {
  // A general belief stays within reach for longer than it takes observations to fill a window.
  const size_t reach = general ? 4 * kIndexWindow : kIndexWindow;
  for (const Key& key : Keys(reading, Listing(general))) {
    const std::span<const Node> list = Find(key.hash);
    const auto first = std::ranges::upper_bound(list, belief);
    followers.insert(followers.end(), first,
                     first + std::min<ptrdiff_t>(list.end() - first, static_cast<ptrdiff_t>(reach)));
  }
}

bool Index::KnowsName(const claims::Topic& topic, Node end) const {
  const std::span<const Node> list = Find(HashWord(topic.name, kNameSeed));
  return !list.empty() && list.front() < end;
}

}  // namespace forge::detect
