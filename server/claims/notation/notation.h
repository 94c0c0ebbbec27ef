// The claim notation, which docs/claims.md describes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "server/claims/lexicon/vocabulary.h"
#include "server/claims/model/claim.h"

namespace forge::claims {

// An error gives the column, what was expected there, and an example.
absl::StatusOr<Claim> ParseClaim(std::string_view text, const Vocabulary& vocabulary);
// A name with its scope, and nothing else.
std::optional<Topic> ParseTopic(std::string_view text, const Vocabulary& vocabulary);
// The topic of a dotted name, whose last part may be a statistic.
Topic WrittenTopic(std::string_view name, std::vector<Qualifier> scope, const Vocabulary& vocabulary);

// Parsing what is printed of a written claim gives that claim, unless it is an equation in a unit that the vocabulary
// lacks: only the stem of such a unit is kept.
std::string Print(const Claim& claim);
std::string Print(const Atom& atom);
std::string Print(const Topic& topic);
// A choice as Atom::said holds it.
std::string Say(const Choice& choice);
// As the last part of a name has it; empty for none.
std::string StatisticName(const Topic& topic);

}  // namespace forge::claims
