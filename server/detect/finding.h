// What detection reports. The enums share their numbers with those of the API.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/graph/belief.h"

namespace forge::detect {

using graph::Node;

enum class Pattern : uint8_t {
  kActionExpectationMismatch = 1,
  kTransitiveFailure,
  kNumericalBoundsViolation,
  kConservationViolation,
  kAssumptionViolation,
  kMeasurementConflict,
};

enum class Severity : uint8_t { kLow = 1, kMedium, kHigh, kCritical };

enum class Comparability : uint8_t {
  kUndecided = 1,
  kBelowThreshold,
  kSeparatedByChange,
  kLapsed,
  kAlreadyDecided,
  kDifferentThings,
  kAssertsNothing,
};

struct Settings {
  double threshold = 0.7;
  double max_to_rms_ratio = 5;
  std::bitset<8> disabled;  // Indexed by Pattern.

  bool operator==(const Settings&) const = default;
};

// Beliefs that cannot all hold. The set identifies it. Low severity means noise, to be recorded as resolved.
struct Finding {
  std::vector<Node> beliefs;  // Ascending.
  Pattern pattern = Pattern::kMeasurementConflict;
  Severity severity = Severity::kMedium;
  std::string description;
  std::vector<std::string> explanation;
  bool heuristic = false;
};

// What became of one claim of the examined belief.
struct ClaimNote {
  std::string text;
  bool written = false;
  std::string span;
  std::string rule;
  std::vector<Node> agrees_with;
  bool new_name = false;
  std::string did_you_mean;
};

// An earlier observation that differs from the examined one, and the change that explains the difference.
struct Outdating {
  Node observation = 0;
  Node action = 0;
};

struct Examination {
  // Most severe first, then latest. The examined belief is the last of each, and all members are at the threshold.
  std::vector<Finding> findings;
  // Conflicts that were seen but not written out as findings, because there were too many.
  uint32_t further_conflicts = 0;
  std::vector<Outdating> outdated;
  // Expectations that have been compared with an observation here, and those of them that it met.
  std::vector<Node> tested;
  std::vector<Node> met;
  bool undecided = false;  // The solver reached its cap or its budget.

  // The rest is for the reply, and is filled only on request.
  std::vector<ClaimNote> claims;
  std::vector<Node> disagrees_with;  // Conflicts in which one side is under the threshold.
  std::vector<Node> related;
  std::vector<std::string> notes;  // The examination as sentences, without the findings.
};

struct Suspect {
  Node belief = 0;
  double score = 0;  // The scores of one contradiction add up to 1.
  std::vector<std::string> reasons;
};

struct Suggestion {
  enum class Step : uint8_t { kReobserve, kCheckInference, kVerifyAssumption, kVerifyAction, kAmbiguous };

  Step step = Step::kAmbiguous;
  Node belief = 0;  // The belief or action to check.
  std::string text;
  std::optional<Node> expectation;   // With kVerifyAction.
  std::vector<Node> dependencies;    // With kCheckInference.
  std::vector<std::string> details;  // The one check to run, the documents to read, or the possibilities.
};

struct Diagnosis {
  std::vector<Suspect> suspects;  // Likeliest first; at most five.
  Suggestion suggestion;
};

struct Relation {
  Node belief = 0;
  double similarity = 0;
  Comparability comparability = Comparability::kUndecided;
};

}  // namespace forge::detect
