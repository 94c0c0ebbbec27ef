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
  double noise = 0.1;       // For durations and rates.
  std::bitset<8> disabled;  // Indexed by Pattern.

  bool operator==(const Settings&) const = default;
};

// Beliefs that cannot all hold. The set identifies it. Low severity means noise, to be recorded as resolved. One with a
// hypothesis is the refutation of that by the other member.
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
  bool doubtful = false;  // No change between them plainly has to do with it.
};

struct Examination {
  // Most severe first, then latest. The examined belief is the last of each, and all members are at the threshold.
  std::vector<Finding> findings;
  // Conflicts that were seen but not written out as findings, because there were too many.
  uint32_t further_conflicts = 0;
  std::vector<Outdating> outdated;
  // The expectations that this observation tests, and those of them that it meets.
  std::vector<Node> tested;
  std::vector<Node> met;
  // The expectations and actions whose claims now hold, even if it took a later change.
  std::vector<Node> holding;
  bool undecided = false;  // A search reached its cap or its budget.

  // The rest is for the reply, and is filled only on request.
  std::vector<ClaimNote> claims;
  std::vector<Node> disagrees_with;  // Conflicts in which one side is under the threshold.
  std::vector<Node> suspected;       // Prose that seems to conflict with it, but not plainly enough for an alarm.
  std::vector<Node> related;         // Earlier beliefs that it may settle.
  std::vector<std::string> notes;    // What was understood of it, as sentences.
  std::vector<std::string> hints;    // Those of the notes that the caller should act on.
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

struct RelatedOptions {
  bool earlier_only = true;
  bool include_settled = false;  // Also actions, and what is retracted or has collapsed.
};

struct Relation {
  Node belief = 0;
  double similarity = 0;
  Comparability comparability = Comparability::kUndecided;
};

}  // namespace forge::detect
