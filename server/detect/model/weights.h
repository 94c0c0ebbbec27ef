// Every weight. tests/accuracy/fit.py fits the table to the corpus, and rewrites it.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <string_view>

namespace forge::detect {

// One term of a logistic model.
struct Weight {
  std::string_view feature;
  float weight = 0;
};

// Whether an earlier belief is worth a question. related.cc computes the features.
inline constexpr auto kRelatedWeights = std::to_array<Weight>({
    {"constant", -5.99F},
    {"shared words", 1.68F},
    {"share of its words", 2.60F},
    {"shared beginnings", 1.90F},
    {"shared numbers", 1.04F},
    {"length", -0.82F},
    {"expectation", 0.62F},
    {"assumption", 3.26F},
    {"inference", 1.75F},
    {"distance", -0.07F},
    {"latest expectation", 2.56F},
    {"observations since expected", 0.34F},
    {"changed since expected", -0.83F},
    {"changed since observed", 0.79F},
    {"observation for a conclusion", 1.80F},
    {"linked", -0.13F},
});

// How many words of their own two claims in prose may have, and still be about one thing. These are round numbers, and
// not fitted: tests/accuracy/main.py shows what a change to one does.
inline constexpr double kAlikeAllowance = 0.7;      // For each shared word, between two reports.
inline constexpr double kInstanceAllowance = 0.9;   // For each shared word, between a general claim and an instance.
inline constexpr double kTestHeadStart = 1.5;       // Beyond one for each shared word, between a claim and its test.
inline constexpr double kInstanceDetail = 1.0 / 3;  // What a word of the instance counts for.
inline constexpr double kSettingShare = 0.5;        // What a word for where or when counts for.

// From 0 to 1. `head_start` is added to the logarithm of the odds.
template <size_t kSize>
double Likelihood(const std::array<Weight, kSize>& weights, const std::array<float, kSize>& features,
                  double head_start = 0) {
  auto score = static_cast<float>(head_start);
  for (size_t i = 0; i < kSize; ++i) score += weights[i].weight * features[i];
  return 1 / (1 + std::exp(-score));
}

}  // namespace forge::detect
