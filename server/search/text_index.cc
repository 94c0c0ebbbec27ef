#include "server/search/text_index.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace forge::search {
namespace {

// Texts up to this many keywords score alike, so that of two notes on one thing the later can come first. Longer ones
// score less, since a pasted log has nearly any word.
constexpr float kOrdinaryLength = 32;

// As BM25 has it.
float Rarity(size_t holders, size_t texts) {
  return std::log1p((static_cast<float>(texts - std::min(holders, texts)) + 0.5F) /
                    (static_cast<float>(holders) + 0.5F));
}

// Both lists are ascending.
std::vector<Match> Merge(std::span<const Match> matches, std::span<const uint32_t> holders, float rarity) {
  std::vector<Match> merged;
  merged.reserve(matches.size() + holders.size());
  auto match = matches.begin();
  for (const uint32_t text : holders) {
    while (match != matches.end() && match->text < text) merged.push_back(*match++);
    const bool matched = match != matches.end() && match->text == text;
    merged.push_back({text, rarity + (matched ? match++->score : 0)});
  }
  merged.insert(merged.end(), match, matches.end());
  return merged;
}

}  // namespace

void TextIndex::Add(const Keywords& keywords) {
  const auto text = static_cast<uint32_t>(size());
  for (const auto* list : {&keywords.words, &keywords.numbers}) {
    for (const Keyword keyword : *list) texts_[keyword].push_back(text);
  }
  listings_ += keywords.size();
  lengths_.push_back(std::min<size_t>(keywords.size(), UINT16_MAX));
}

std::vector<Match> TextIndex::Find(const Keywords& query, uint32_t end, absl::FunctionRef<bool(uint32_t)> admits,
                                   size_t admitted) const {
  std::vector<std::vector<uint32_t>> lists;
  for (const auto* keywords : {&query.words, &query.numbers}) {
    for (const Keyword keyword : *keywords) {
      const auto found = texts_.find(keyword);
      if (found == texts_.end()) continue;
      std::vector<uint32_t>& holders =
          lists.emplace_back(found->second.begin(), std::ranges::lower_bound(found->second, end));
      if (admitted < end) std::erase_if(holders, [&](uint32_t text) { return !admits(text); });
    }
  }
  // The short lists go first, so that the long ones are copied least often.
  std::ranges::stable_sort(lists, {}, &std::vector<uint32_t>::size);
  std::vector<Match> matches;
  for (const std::vector<uint32_t>& holders : lists)
    matches = Merge(matches, holders, Rarity(holders.size(), admitted));
  for (Match& match : matches) {
    const auto length = static_cast<float>(lengths_[match.text]);
    if (length > kOrdinaryLength) match.score *= std::sqrt(std::sqrt(kOrdinaryLength / length));
  }
  return matches;
}

}  // namespace forge::search
