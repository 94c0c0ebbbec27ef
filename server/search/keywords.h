// The words by which a text is found: for search, and for a reply's questions.
//
// They need no grammar, so a pasted log has them as much as a sentence does. They are never stored, so a statement and
// a query always meet under the same vocabulary.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "server/claims/lexicon/vocabulary.h"

namespace forge::search {

using Keyword = uint64_t;  // A hash.

// Each list is sorted and has no repeats.
struct Keywords {
  // Stems, after synonyms and opposites, without function words. An identifier gives its parts and itself.
  std::vector<Keyword> words;
  std::vector<Keyword> numbers;
  // The first few letters of each word, by which "config" meets "configuration".
  std::vector<Keyword> beginnings;

  size_t size() const { return words.size() + numbers.size(); }
};

// In time linear in the text, which must be valid UTF-8.
Keywords KeywordsOf(std::string_view text, const claims::Vocabulary& vocabulary);

}  // namespace forge::search
