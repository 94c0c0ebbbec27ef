// The rules of the belief graph, written as plainly as possible, to check the real one against. It keeps only what
// was stated, and works everything out afresh for each question.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "server/graph/graph.h"

namespace forge::graph {

class NaiveGraph {
 public:
  struct Derived {
    double confidence = 0;
    bool collapsed = false;
    uint32_t depth = 0;
  };

  size_t size() const { return beliefs_.size(); }
  Kind kind(Node node) const { return beliefs_[node].kind; }
  bool retracted(Node node) const { return beliefs_[node].retracted; }

  std::vector<Edge> premises(Node node) const {
    std::vector<Edge> edges;
    for (const auto& [key, edge] : beliefs_[node].edges) edges.push_back(edge);
    return edges;
  }

  Node Add(Kind kind, std::optional<double> stated = std::nullopt, const std::vector<Edge>& edges = {}) {
    const auto node = static_cast<Node>(size());
    beliefs_.push_back({.kind = kind});
    if (kind != Kind::kInference || stated != 0.0) SetConfidence(node, stated);
    for (const Edge& edge : edges) Link(node, edge);
    return node;
  }
  void RemoveLast() { beliefs_.pop_back(); }
  void Link(Node from, const Edge& edge) { beliefs_[from].edges[{edge.label, edge.target}] = edge; }
  bool Unlink(Node from, Node to, uint16_t label) { return beliefs_[from].edges.erase({label, to}) > 0; }
  void SetConfidence(Node node, std::optional<double> stated) { beliefs_[node].stated = stated; }
  void Retract(Node node) { beliefs_[node].retracted = true; }
  void Restore(Node node) { beliefs_[node].retracted = false; }

  // The belief and everything below it. An edge from A to B closes a cycle if Below(B) holds A.
  std::set<Node> Below(Node node) const {
    std::set<Node> found = {node};
    for (std::vector<Node> pending = {node}; !pending.empty();) {
      const Node next = pending.back();
      pending.pop_back();
      for (const auto& [key, edge] : beliefs_[next].edges) {
        if (found.insert(edge.target).second) pending.push_back(edge.target);
      }
    }
    return found;
  }

  // Goes round and round, deriving each belief whose premises are all derived.
  std::vector<Derived> Derive() const {
    std::vector<Derived> all(size());
    std::vector<bool> done(size());
    while (std::find(done.begin(), done.end(), false) != done.end()) {
      for (Node node = 0; node < size(); ++node) {
        bool ready = !done[node];
        for (const auto& [key, edge] : beliefs_[node].edges) ready = ready && done[edge.target];
        if (!ready) continue;
        all[node] = DeriveOne(beliefs_[node], all);
        done[node] = true;
      }
    }
    return all;
  }

 private:
  struct Belief {
    Kind kind = Kind::kObservation;
    std::optional<double> stated;
    bool retracted = false;
    std::map<std::pair<uint16_t, Node>, Edge> edges;
  };

  Derived DeriveOne(const Belief& belief, const std::vector<Derived>& all) const {
    Derived derived;
    std::map<uint16_t, std::vector<Edge>> justifications;
    for (const auto& [key, edge] : belief.edges) {
      derived.depth = std::max(derived.depth, all[edge.target].depth + 1);
      const bool basis = edge.type == EdgeType::kMeasurementBasis || edge.type == EdgeType::kDerivation;
      if (belief.kind == Kind::kAction || (belief.kind == Kind::kObservation && !basis)) continue;
      justifications[edge.label].push_back(edge);
    }
    if (belief.retracted) return derived;

    double support = justifications.empty() ? 1 : 0;
    derived.collapsed = !justifications.empty();
    for (const auto& [label, edges] : justifications) {
      double total_strength = 0;
      for (const Edge& edge : edges) total_strength += edge.strength;
      double mean = 1;
      bool fallen = false;
      for (const Edge& edge : edges) {
        mean *= std::pow(all[edge.target].confidence, edge.strength / total_strength);
        fallen = fallen || retracted(edge.target) || all[edge.target].collapsed;
      }
      support = std::max(support, mean);
      derived.collapsed = derived.collapsed && fallen;
    }

    static const std::map<Kind, double> kDefaults = {{Kind::kAction, 1.0},
                                                     {Kind::kObservation, 0.95},
                                                     {Kind::kExpectation, 0.9},
                                                     {Kind::kInference, 0.8},
                                                     {Kind::kAssumption, 0.75}};
    const bool takes_support = belief.kind == Kind::kInference && !justifications.empty();
    derived.confidence = std::min(belief.stated.value_or(takes_support ? 1 : kDefaults.at(belief.kind)), support);
    return derived;
  }

  std::vector<Belief> beliefs_;
};

// One line for each way in which the two disagree, or in which the real graph breaks a promise of its own.
inline std::vector<std::string> Differences(const Graph& graph, const NaiveGraph& naive) {
  if (graph.size() != naive.size()) return {"the sizes differ"};
  std::vector<std::set<Node>> dependents(naive.size());
  for (Node node = 0; node < naive.size(); ++node) {
    for (const Edge& edge : naive.premises(node)) dependents[edge.target].insert(node);
  }
  const std::vector<NaiveGraph::Derived> derived = naive.Derive();
  std::vector<std::string> lines;
  for (Node node = 0; node < naive.size(); ++node) {
    const auto check = [&](bool agrees, const char* what) {
      if (!agrees) lines.push_back("node " + std::to_string(node) + ": " + what);
    };
    check(std::abs(graph.confidence(node) - derived[node].confidence) < 1e-9, "confidence");
    check(graph.collapsed(node) == derived[node].collapsed, "collapse");
    check(graph.retracted(node) == naive.retracted(node), "retraction");
    check(graph.depth(node) == derived[node].depth, "depth");
    check(std::ranges::equal(graph.premises(node), naive.premises(node)), "premises");
    check(std::ranges::equal(graph.dependents(node), dependents[node]), "dependents");
    check(graph.order().at(graph.order().position(node)) == node, "position");
    for (const Edge& edge : graph.premises(node)) {
      check(graph.order().position(edge.target) < graph.order().position(node), "order");
    }
    if (const std::optional<Node> cause = graph.collapsed_by(node)) {
      check(naive.retracted(*cause) && naive.Below(node).contains(*cause), "cause of collapse");
    }
  }
  return lines;
}

}  // namespace forge::graph
