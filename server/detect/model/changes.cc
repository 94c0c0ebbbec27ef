#include "server/detect/model/changes.h"

#include <algorithm>

#include "server/base/hash.h"

namespace forge::detect {
namespace {

std::vector<uint64_t> WordKeys(const claims::Reading& reading) {
  std::vector<uint64_t> keys;
  // An opposite is about the same thing.
  const auto add = [&](std::string_view word) { keys.push_back(HashWord(word.substr(word.starts_with('!') ? 1 : 0))); };
  const auto add_topic = [&](const claims::Topic& topic) {
    for (const claims::Term& term : topic.terms) add(term.word);
    // A name may be nothing but a statistic.
    if (topic.terms.empty() || topic.statistic != claims::Statistic::kNone)
      add(claims::kStatisticNames[static_cast<size_t>(topic.statistic)]);
  };
  std::ranges::for_each(reading.words, add);
  std::ranges::for_each(reading.affects, add_topic);
  for (const claims::Claim& claim : reading.claims) {
    for (const claims::Topic* topic : Topics(claim)) add_topic(*topic);
  }
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

}  // namespace

std::vector<uint64_t> Changes::Listings(const claims::Reading& reading) {
  std::vector<uint64_t> keys = WordKeys(reading);
  keys.push_back(kAll);
  if (reading.affects.empty()) keys.push_back(kUnscoped);
  return keys;
}

void Changes::Add(graph::Node action, const claims::Reading& reading) {
  for (const uint64_t key : Listings(reading)) {
    auto& list = lists_[key];
    list.insert(list.empty() || list.back() < action ? list.end() : std::ranges::lower_bound(list, action), action);
  }
}

void Changes::Remove(graph::Node action, const claims::Reading& reading) {
  for (const uint64_t key : Listings(reading)) {
    auto& list = lists_[key];
    list.erase(std::ranges::lower_bound(list, action));
  }
}

bool Changes::contains(graph::Node belief) const { return std::ranges::binary_search(all(), belief); }

void Changes::AppendMentioning(const claims::Reading& reading, std::vector<List>& lists) const {
  for (const uint64_t key : WordKeys(reading)) {
    if (const List list = Find(key); !list.empty()) lists.push_back(list);
  }
}

Changes::List Changes::Find(uint64_t key) const {
  const auto found = lists_.find(key);
  return found == lists_.end() ? List() : List(found->second);
}

}  // namespace forge::detect
