// The guarantees of docs/guarantees.md that can be judged from what clients saw. Each names the first breach that it
// finds, or returns nothing.
#pragma once

#include <string>

#include "tests/daemon/traffic.h"

namespace forge::testing::breach {

std::string OfDurable(const Record& record);
std::string OfAtomic(const Record& record);
std::string OfAppliedOnce(const Record& record);
std::string OfOrdered(const Record& record);
std::string OfNothingShownVanishes(const Record& record);
std::string OfWatchHasNoGapOrRepeat(const Record& record);

}  // namespace forge::testing::breach

namespace forge::testing {

// Prints the size of a run, and fails the test if it ended early or no fault disturbed it.
void ExpectTelling(const Record& record, int faults);

// These try the other two guarantees, with clients at each of the addresses.
void ExpectStaleWritesRefused(const std::vector<std::string>& addresses);
void ExpectSlowWatcherHoldsNobodyUp(const std::string& watched_at, const std::string& written_at);

int FromEnvironment(const char* name, int otherwise);

}  // namespace forge::testing
