// Runs of something that varies, summed up.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "server/detect/rules/pairs.h"

namespace forge::detect {

// "4 samples of latency: 31 ms to 36 ms", of a sample's claim and those like it since the last change. Nothing while it
// is the only one. `encounters` are those of its belief.
std::optional<std::string> SumUpSamples(const SessionView& session, BeliefClaim sample,
                                        std::span<const Encounter> encounters);

}  // namespace forge::detect
