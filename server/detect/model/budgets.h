// The caps that keep the work for one belief bounded. They count things and never time, so that the same session
// gives the same findings on any machine.
#pragma once

#include <cstddef>

namespace forge::detect {

inline constexpr size_t kIndexWindow = 16;       // The latest beliefs taken from each list of the index.
inline constexpr size_t kMostNeighbours = 16;    // The closest of those, which are compared claim by claim.
inline constexpr size_t kRecentBeliefs = 3;      // Always compared: a terse statement carries on from the last few.
inline constexpr size_t kMostChanges = 256;      // Actions tried against prose. Past it, a change is assumed.
inline constexpr size_t kLargestGroup = 32;      // Beliefs put to the solver together.
inline constexpr size_t kMostTerms = 1024;       // Names in the claims of those beliefs, with repeats.
inline constexpr size_t kMostInstances = 8;      // Scopes in which a rule is tried.
inline constexpr size_t kMostAncestors = 256;    // Premises walked, for suspects and for conclusions against them.
inline constexpr size_t kMostDownstream = 4096;  // Beliefs examined again, beyond those that the index names.

// The search for written claims. Past any of these but the last two, the reply says that it was cut short.
inline constexpr size_t kMostEntries = 1 << 20;       // Claims on the same things, passed over or not.
inline constexpr size_t kMostComparisons = 8192;      // Those of them that stand, and differ from one another.
inline constexpr size_t kMostTimings = 1024;          // Those that conflict, but may have lapsed.
inline constexpr size_t kMostChangesTried = 1 << 16;  // Actions that share a word with a claim, over all of those.
inline constexpr size_t kMostJoined = 256;            // Different claims on one name of a relation.
inline constexpr size_t kMostRivals = 16;  // Conflicts with no contradiction yet. Closing one opens the next.
inline constexpr size_t kMostDoubted = 4;  // Conflicts under the threshold.

// Effort counts the work of holding claims against each other, in comparisons of two written values.
inline constexpr size_t kMostEffort = 200'000;  // For one belief. Past it, the reply says that it was cut short.
inline constexpr size_t kProseEffort = 16;      // Of comparing two topics that were read from prose.

// The candidates for a reply's questions.
inline constexpr size_t kRecentCandidates = 48;  // The latest beliefs.
inline constexpr size_t kEarlierGuesses = 16;    // The latest before those that are neither observations nor actions.
inline constexpr size_t kDistantCandidates = 3;  // The closest by their words among all the rest.

}  // namespace forge::detect
