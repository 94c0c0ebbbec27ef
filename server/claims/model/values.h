// Whether two values could be those of one thing.
#pragma once

#include <cstdint>

#include "server/claims/model/claim.h"

namespace forge::claims {

// The releases that a version such as 3.11 or v1.26.4 covers, as numbers that order as versions do.
std::optional<Amount> ReadVersion(std::string_view text);

// In rising order of what there is to say.
enum class Agreement : uint8_t {
  kIncomparable,
  kAgree,
  kNoise,  // Measurements that differ, but hardly.
  kConflict,
};

// Measurements under 1% apart are noise, and so are durations and rates up to the share `timing_noise` apart.
Agreement Compare(const Value& first, const Value& second, double timing_noise = 0);

// For arithmetic: a number beyond any that can be written, if the value is an infinity.
std::optional<double> AsBeyondAll(const Value& value);

// Whether the units allow a comparison. An offset may be given with or without "bytes".
bool Commensurable(const Amount& first, const Amount& second);

// The least and the most that an amount can mean, given its precision and that MB may be MiB.
double Least(const Amount& amount);
double Most(const Amount& amount);

// Whether `first` is above `second` however both are read.
bool Exceeds(const Amount& first, const Amount& second);

}  // namespace forge::claims
