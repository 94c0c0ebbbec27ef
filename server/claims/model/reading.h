#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/claims/model/claim.h"

namespace forge::claims {

// What a statement says of the parts that it, or a statement near it, gives sizes for.
struct Cues {
  bool exhaustive = false;   // There are no others: "consists of only".
  bool disjoint = false;     // None counts twice: "one after another".
  bool overlapping = false;  // Some may count twice: "concurrently".

  uint8_t listed = 0;  // How many parts an exhaustive statement names.

  bool operator==(const Cues&) const = default;
};

// All that was understood of one belief.
struct Reading {
  std::vector<Claim> claims;       // The written ones first.
  std::vector<std::string> words;  // Distinct content words, sorted. They serve the index.
  Cues cues;
  bool noncommittal = false;  // A question, a hedge or a plan.

  bool sequel = false;  // It goes on from the statements before it: "so", "then", "now".

  // For actions.
  bool read_only = false;
  std::vector<Topic> affects;  // Empty means anything.

  bool operator==(const Reading&) const = default;
};

}  // namespace forge::claims
