#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "server/graph/belief.h"

namespace forge::detect {

// What detection needs to know of beliefs beyond the graph. The session implements it.
class BeliefFacts {
 public:
  enum class Fate : uint8_t { kPending, kMet, kFailed };

  virtual ~BeliefFacts() = default;

  virtual std::string_view id(graph::Node belief) const = 0;
  virtual std::string_view statement(graph::Node belief) const = 0;
  virtual std::string_view author(graph::Node belief) const = 0;
  // Whether it is one run of something that varies.
  virtual bool sample(graph::Node belief) const = 0;
  // The tool or function in the belief's source, and its citation. Empty when it has none.
  virtual std::string_view instrument(graph::Node belief) const = 0;
  virtual std::string_view citation(graph::Node belief) const = 0;
  // How often the observation has been reported again.
  virtual uint32_t confirmations(graph::Node belief) const = 0;
  virtual uint32_t open_contradictions(graph::Node belief) const = 0;
  // Whether exactly these beliefs, in ascending order, already have a contradiction, open or closed.
  virtual bool HasContradiction(std::span<const graph::Node> beliefs) const = 0;
  // Whether some contradiction, open or closed, has both as members.
  virtual bool ShareContradiction(graph::Node a, graph::Node b) const = 0;
  // The action that undid this one.
  virtual std::optional<graph::Node> reverted_by(graph::Node action) const = 0;
  // What has become of an expectation, leaving aside what the rules made of `observation`. Reverting fails it.
  virtual Fate FateOf(graph::Node expectation, graph::Node observation) const = 0;
};

}  // namespace forge::detect
