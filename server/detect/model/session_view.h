// A session as the rules see it: the graph, the readings and their indexes.
#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/claims/model/reading.h"
#include "server/detect/model/belief_facts.h"
#include "server/detect/model/changes.h"
#include "server/detect/model/finding.h"
#include "server/detect/model/index.h"
#include "server/detect/model/readings.h"
#include "server/detect/model/written.h"
#include "server/graph/graph.h"
#include "server/search/keywords.h"

namespace forge::detect {

using graph::Kind;

// One claim of one belief.
struct BeliefClaim {
  Node belief = 0;
  const claims::Claim* claim = nullptr;
};

class SessionView {
 public:
  SessionView(const graph::Graph& beliefs, const BeliefFacts& known, const claims::Vocabulary& vocabulary)
      : graph(beliefs), facts(known), vocabulary_(vocabulary) {}

  Kind kind(Node belief) const { return graph.kind(belief); }
  bool general(Node belief) const { return kind(belief) != Kind::kObservation; }
  // Whether it can be a member of an open contradiction. A hypothesis never is, however sure.
  bool firm(Node belief) const {
    return graph.stands(belief) && kind(belief) != Kind::kHypothesis &&
           graph::AtLeast(graph.confidence(belief), settings.threshold);
  }
  // Its place in time: a late report stands just before the first belief recorded after it was seen.
  double moment(Node belief) const {
    const auto late = observed_before.find(belief);
    return late == observed_before.end() ? belief : late->second - 0.5;
  }

  // Building these is most of the cost of a load, and most reads need neither. So a belief is listed in them only when
  // one is next asked for, or by ListSome().
  const Index& index() const;
  const WrittenIndex& written() const;
  // More reads need this than those, so it catches up apart from them.
  const Changes& changes() const;
  // Lists one more belief, and returns false if there was none.
  bool ListSome() const;

  // These keep `readings` and the indexes in step. The graph must have the belief.
  void Append(std::string_view packed);
  void Replace(Node belief, std::string_view packed);
  void RemoveLast();

  // The standing beliefs before `end` that are worth comparing with this one, closest first.
  std::vector<Node> Neighbours(Node belief, Node end) const;
  // Its premises, theirs and so on, nearest first and up to a cap, each with its distance.
  std::vector<std::pair<Node, int>> Ancestors(Node belief) const;
  // Valid until the next call.
  const search::Keywords& keywords(Node belief) const;
  const claims::Vocabulary& vocabulary() const { return vocabulary_; }
  size_t estimated_bytes() const;
  // Takes from the effort that is left to the call in progress or, if that is too little, cuts the call short.
  bool Afford(size_t effort) const {
    const bool enough = effort < effort_left;
    effort_left = enough ? effort_left - effort : 0;
    cut_short = cut_short || !enough;
    return enough;
  }

  const graph::Graph& graph;
  const BeliefFacts& facts;
  Settings settings;
  Readings readings;
  std::vector<Node> guesses;  // The beliefs that are neither observations nor actions, ascending.
  absl::flat_hash_map<Node, Node> observed_before;

  // For the call in progress: whether a budget has kept claims from being compared, and what is left of two.
  mutable bool cut_short = false;
  mutable size_t changes_to_try = 0;
  mutable size_t effort_left = 0;

 private:
  void List(Node belief, const claims::Reading& reading) const;
  void NoteIfChange(Node belief) const;
  void Unlist(Node belief);

  const claims::Vocabulary& vocabulary_;
  mutable Index index_;
  mutable WrittenIndex written_;
  mutable Changes changes_;
  mutable Node noted_ = 0;                                        // The changes before this are in changes_.
  mutable Node listed_ = 0;                                       // The beliefs before this are in both.
  mutable size_t unlisted_bytes_ = 0;                             // Of the other beliefs' packed readings.
  mutable absl::flat_hash_map<Node, search::Keywords> keywords_;  // Of the beliefs in recent use.
  mutable size_t keyword_bytes_ = 0;
};

}  // namespace forge::detect
