// The vocabulary of the graph. The enums share their numbers with those of the API.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace forge::graph {

// A belief's place in its session: 0, 1, 2, ... in the order of recording.
using Node = uint32_t;
inline constexpr Node kNoNode = std::numeric_limits<Node>::max();

enum class Kind : uint8_t { kObservation = 1, kInference, kAssumption, kAction, kExpectation, kHypothesis };

enum class Standing : uint8_t { kOpen = 1, kConfirmed, kRefuted };

enum class EdgeType : uint8_t { kImplication = 1, kCausal, kEvidential, kDerivation, kAssumption, kMeasurementBasis };

enum class Stability : uint8_t { kAxiom = 1, kStable, kTentative, kSpeculative };

// "This belief depends on `target`". Edges of one belief that share a label form one justification.
struct Edge {
  Node target = 0;
  EdgeType type = EdgeType::kEvidential;
  uint16_t label = 0;  // 0 is the default justification. The session keeps the labels' names.
  double strength = 1;

  bool operator==(const Edge&) const = default;
};

// A belief that has been named as disproving another, or as bearing it out. It counts while it stands.
struct Evidence {
  Node belief = 0;
  bool refutes = false;

  bool operator==(const Evidence&) const = default;
};

// The confidence of a belief that states none. An inference with premises takes their support instead.
constexpr double DefaultConfidence(Kind kind) {
  switch (kind) {
    case Kind::kAction:
      return 1.0;
    case Kind::kObservation:
      return 0.95;
    case Kind::kExpectation:
      return 0.9;
    case Kind::kInference:
      return 0.8;
    case Kind::kHypothesis:
      return 0.5;
    case Kind::kAssumption:
      break;
  }
  return 0.75;
}

// Whether an edge of this type bears on the confidence of a belief of this kind. Doubt does not flow into facts: an
// action happened whatever prompted it, and an observation is only as doubtful as the means of making it.
constexpr bool CarriesSupport(Kind kind, EdgeType type) {
  if (kind == Kind::kObservation) return type == EdgeType::kMeasurementBasis || type == EdgeType::kDerivation;
  return kind != Kind::kAction;
}

// Comparisons with a threshold round to 1e-9 first, so that a computed 0.7 is never just below 0.7.
inline double Rounded(double value) { return std::round(value * 1e9) / 1e9; }
inline bool AtLeast(double value, double threshold) { return Rounded(value) >= Rounded(threshold); }
inline bool Above(double value, double threshold) { return Rounded(value) > Rounded(threshold); }

}  // namespace forge::graph
