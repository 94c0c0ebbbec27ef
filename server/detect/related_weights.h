// The weights that rank related beliefs. tests/accuracy/fit_related.py fits them, and prints this table.
#pragma once

#include <array>
#include <string_view>

namespace forge::detect {

struct RelatedWeight {
  std::string_view feature;  // Describe() in related.cc computes them, in this order.
  float weight = 0;
};

inline constexpr auto kRelatedWeights = std::to_array<RelatedWeight>({
    {"constant", -10.0F},
    {"shared words", 1.0F},
    {"share of its words", 7.0F},
    {"shared beginnings", 3.0F},
    {"shared numbers", 1.0F},
    {"length", 0.0F},
    {"expectation", 6.0F},
    {"assumption", 5.8F},
    {"inference", 3.3F},
    {"distance", -0.3F},
    {"latest expectation", 1.0F},
    {"observations since expected", -0.7F},
    {"changed since expected", -1.0F},
    {"changed since observed", -0.5F},
    {"observation for a conclusion", 3.0F},
    {"linked", 1.0F},
});

}  // namespace forge::detect
