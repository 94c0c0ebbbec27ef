// From claims that cannot all hold to a finding: its members, pattern, severity and words.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/detect/model/session_view.h"

namespace forge::detect {

// What a rule found, before the kinds of the beliefs are taken into account.
struct Conflict {
  enum class Ground : uint8_t { kValues, kNoise, kBounds, kSum, kLogic };

  Ground ground = Ground::kValues;
  std::vector<BeliefClaim> said;  // A null claim stands for the whole statement.
  std::string reason;             // Why they cannot all hold, as a clause.
  bool heuristic = false;
};

// Ascending, with the action behind any expectation.
std::vector<Node> Members(const SessionView& session, const Conflict& conflict);

Finding Judge(const SessionView& session, const Conflict& conflict);

// The start of a belief's statement, in quotes.
std::string Quote(const SessionView& session, Node belief);
// Adds a full stop, unless the sentence ends in a quotation that has its own.
std::string Stopped(std::string sentence);
// The words that a claim was read from.
std::string_view Span(const SessionView& session, BeliefClaim said);

}  // namespace forge::detect
