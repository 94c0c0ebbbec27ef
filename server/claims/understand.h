// The front door of server/claims: from what a caller said to what it asserts. Pure functions, safe on any thread.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "server/claims/lexicon/vocabulary.h"
#include "server/claims/model/reading.h"

namespace forge::claims {

// How a statement is meant, which decides how it is read: "should be" asserts only in an expectation, and an action
// asserts what it implies.
enum class Mood : uint8_t { kStatement, kExpectation, kAction };

struct Utterance {
  std::string_view statement;  // Valid UTF-8.
  Mood mood = Mood::kStatement;
  std::vector<std::string> written_claims;
  std::optional<bool> read_only;
  std::vector<std::string> affects;
  bool is_prose = true;  // Otherwise its words are indexed, and no claim is read in it.
};

// Reads the statement and parses the written claims, in time linear in their length. It fails only on a written claim
// that does not parse, with a message that gives the position and an example.
absl::StatusOr<Reading> Understand(const Utterance& utterance, const Vocabulary& vocabulary);

// The claims that were read from the statement, in claim notation.
std::vector<std::string> ReadAs(const Reading& reading);

// One quantity or fact that a reading speaks of.
struct Mention {
  std::string name;   // With its scope: rms[layer=2].
  std::string claim;  // The whole claim, in notation.
  bool written = false;
};
std::vector<Mention> Mentions(const Reading& reading);

}  // namespace forge::claims
