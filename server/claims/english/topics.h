// The topic of a parsed clause: the terms and the statistic by which it is matched with others.
#pragma once

#include <cstdint>

#include "server/claims/english/parse.h"
#include "server/claims/model/claim.h"

namespace forge::claims {

// What is said of a topic decides which of its words matter.
enum class Predication : uint8_t {
  kAmount,  // Words such as "peak" become its statistic.
  kChoice,
  kTruth,  // With no value to speak for them, even light words matter.
};
Topic TopicOf(const Clause& clause, Predication predication);

}  // namespace forge::claims
