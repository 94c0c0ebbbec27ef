// The reader's fourth stage: words to sentences, and sentences to clauses that each say one thing.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "server/claims/lexicon/words.h"

namespace forge::claims {

// Cuts at full stops and at words such as "but" and "because". A question keeps its mark.
std::vector<Words> Sentences(Words words);

// Cuts at "and" and at commas, where both sides have a verb or a number of their own.
std::vector<Words> Clauses(Words sentence);

// The place of the first word that acts as a verb. Most verbs are also nouns, so this goes by their neighbours.
std::optional<size_t> FindVerb(Words words);

// Whether the quantity at this place only tells one thing from another: "layer 2".
bool IsLabel(Words words, size_t at);

}  // namespace forge::claims
