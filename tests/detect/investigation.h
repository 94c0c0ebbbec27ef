// A graph and a detector, with as little around them as detection needs.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "server/claims/model/packing.h"
#include "server/claims/understand.h"
#include "server/detect/detector.h"

namespace forge::detect {

struct Said {
  graph::Kind kind = graph::Kind::kObservation;
  std::string statement;
  std::vector<Node> premises;
  std::vector<std::string> claims;
  std::optional<double> confidence;
  std::vector<std::string> affects;
  std::optional<Node> observed_before;
};

class Investigation : public BeliefFacts {
 public:
  // Records the belief, whose id is b1, b2, ...
  Node Admit(const Said& said) {
    using enum graph::Kind;
    const claims::Mood mood = said.kind == kAction        ? claims::Mood::kAction
                              : said.kind == kExpectation ? claims::Mood::kExpectation
                                                          : claims::Mood::kStatement;
    claims::Reading reading =
        Understand({said.statement, mood, said.claims, std::nullopt, said.affects}, claims::Vocabulary::BuiltIn())
            .value();
    std::vector<graph::Edge> edges;
    for (const Node premise : said.premises) edges.push_back({.target = premise});
    const Node node = graph.Add(said.kind, said.confidence, edges);
    ids_.push_back("b" + std::to_string(node + 1));
    statements_.push_back(said.statement);
    detector.Admit(node, Pack(reading), said.observed_before);
    return node;
  }

  // Records the belief, and examines it.
  Examination Add(const Said& said) {
    Examination examination = Examine(Admit(said));
    findings.insert(findings.end(), examination.findings.begin(), examination.findings.end());
    return examination;
  }

  Examination Examine(Node node) const {
    Budget budget = Budget::For(1);
    return detector.Examine(node, Detail::kForReply, budget);
  }

  std::string_view id(Node belief) const override { return ids_[belief]; }
  std::string_view statement(Node belief) const override { return statements_[belief]; }
  std::string_view author(Node) const override { return ""; }
  bool sample(Node) const override { return false; }
  std::string_view instrument(Node) const override { return ""; }
  std::string_view citation(Node) const override { return ""; }
  uint32_t confirmations(Node) const override { return 0; }
  uint32_t open_contradictions(Node belief) const override {
    return std::ranges::count_if(
        findings, [&](const Finding& finding) { return std::ranges::binary_search(finding.beliefs, belief); });
  }
  bool HasContradiction(std::span<const Node>) const override { return false; }
  bool ShareContradiction(Node, Node) const override { return false; }
  std::optional<Node> reverted_by(Node) const override { return std::nullopt; }
  Fate FateOf(Node, Node) const override { return Fate::kPending; }

  graph::Graph graph;
  Detector detector{graph, *this, claims::Vocabulary::BuiltIn()};
  std::vector<Finding> findings;

 private:
  std::deque<std::string> ids_;
  std::deque<std::string> statements_;
};

}  // namespace forge::detect
