// Seeded random edits against the naive graph, and the queries against brute force.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "server/graph/cycles.h"
#include "server/graph/impact.h"
#include "server/graph/paths.h"
#include "server/graph/trace.h"
#include "server/graph/weak_points.h"
#include "tests/graph/naive_graph.h"

namespace forge::graph {
namespace {

using testing::DoubleNear;
using testing::IsEmpty;
using testing::Pointwise;

class RandomGraph : public testing::TestWithParam<int> {
 protected:
  RandomGraph() {
    Both([](auto& g) { g.Add(Kind::kAssumption); });
  }

  uint32_t Below(size_t bound) { return random_() % bound; }
  Node AnyNode() { return Below(graph_.size()); }
  std::optional<double> AnyConfidence() { return Below(3) == 0 ? std::nullopt : std::optional(Below(21) / 20.0); }
  Edge AnyEdge() {
    return {AnyNode(), static_cast<EdgeType>(1 + Below(6)), static_cast<uint16_t>(Below(5) / 3),
            (1 + Below(10)) / 10.0};
  }

  template <typename Edit>
  void Both(Edit edit) {
    edit(graph_);
    edit(naive_);
  }

  void EditOnce(size_t max_size) {
    const Node node = AnyNode();
    const uint32_t choice = Below(20);
    if (choice < 5 && graph_.size() < max_size) {
      const auto kind = Below(2) == 0 ? Kind::kInference : static_cast<Kind>(1 + Below(5));
      const std::optional<double> stated = AnyConfidence();
      std::vector<Edge> edges(Below(4));
      for (Edge& edge : edges) edge = AnyEdge();
      Both([&](auto& g) { g.Add(kind, stated, edges); });
    } else if (choice < 10) {
      TryLink(node, AnyEdge());
    } else if (choice < 14 && !graph_.premises(node).empty()) {
      const Edge edge = graph_.premises(node)[Below(graph_.premises(node).size())];
      Both([&](auto& g) { EXPECT_TRUE(g.Unlink(node, edge.target, edge.label)); });
    } else if (choice < 16) {
      const std::optional<double> stated = AnyConfidence();
      Both([&](auto& g) { g.SetConfidence(node, stated); });
    } else if (choice < 17) {
      Both([&](auto& g) { g.Retract(node); });
    } else if (choice == 17 && graph_.size() > 1 && graph_.dependents(graph_.size() - 1).empty()) {
      Both([](auto& g) { g.RemoveLast(); });
    } else {
      Both([&](auto& g) { g.Restore(node); });
    }
  }

  void TryLink(Node from, const Edge& edge) {
    const bool cyclic = naive_.Below(edge.target).contains(from);
    for (const auto& loop : {FindCycle(graph_, from, edge.target), FindCycle(graph_, {{Arc{from, edge.target}}})}) {
      ASSERT_EQ(!loop.empty(), cyclic);
      for (size_t i = 1; i + 1 < loop.size(); ++i) EXPECT_NE(StrongestEdge(graph_, loop[i], loop[i + 1]), nullptr);
      EXPECT_TRUE(loop.empty() || (loop[0] == from && loop[1] == edge.target && loop.back() == from));
    }
    if (!cyclic) Both([&](auto& g) { g.Link(from, edge); });
  }

  void Grow() {
    for (int step = 0; step < 120; ++step) EditOnce(14);
    graph_.Propagate();
  }

  Graph Reloaded() const {
    Graph loaded;
    loaded.BeginLoad();
    for (Node node = 0; node < graph_.size(); ++node) {
      loaded.Add(graph_.kind(node), std::nullopt, naive_.premises(node));
      loaded.SetConfidence(node, graph_.stated(node));
      if (graph_.retracted(node)) loaded.Retract(node);
    }
    EXPECT_TRUE(loaded.FinishLoad());
    return loaded;
  }

  // Every path between two beliefs, with its strength.
  std::map<std::vector<Node>, double> AllPaths(Node from, Node to) const {
    if (from == to) return {{{to}, 1}};
    std::map<std::vector<Node>, double> paths;
    for (const Edge& edge : naive_.premises(from)) {
      for (const auto& [rest, strength] : AllPaths(edge.target, to)) {
        std::vector<Node> path = rest;
        path.insert(path.begin(), from);
        paths[path] = std::max(paths[path], edge.strength * strength);
      }
    }
    return paths;
  }

  std::mt19937 random_{static_cast<uint32_t>(GetParam())};
  Graph graph_;
  NaiveGraph naive_;
};

TEST_P(RandomGraph, EditsAgreeWithRecomputingEverythingAndWithAReload) {
  for (int step = 1; step <= 400; ++step) {
    for (uint32_t edits = 1 + Below(3); edits > 0; --edits) EditOnce(30);
    graph_.depth(AnyNode());  // Leaves the cache of depths part filled.
    const Graph before = graph_;
    std::map<Node, Change> changes;
    for (const Change& change : graph_.Propagate()) ASSERT_TRUE(changes.emplace(change.node, change).second);
    for (Node node = 0; node < graph_.size(); ++node) {
      const Change change{node, before.confidence(node), graph_.confidence(node), before.collapsed(node),
                          graph_.collapsed(node)};
      const bool moved = change.old_confidence != change.new_confidence || change.was_collapsed != change.collapsed;
      ASSERT_TRUE(moved ? changes[node] == change : !changes.contains(node)) << "step " << step << ", node " << node;
    }
    if (step % 4 != 0) continue;
    ASSERT_THAT(Differences(graph_, naive_), IsEmpty()) << "step " << step;

    const Graph loaded = Reloaded();
    ASSERT_TRUE(std::ranges::equal(loaded.ByDepth(), graph_.ByDepth()));
    ASSERT_EQ(loaded.edge_count(), graph_.edge_count());
    for (Node node = 0; node < graph_.size(); ++node) {
      ASSERT_EQ(loaded.confidence(node), graph_.confidence(node));
      ASSERT_EQ(loaded.collapsed_by(node), graph_.collapsed_by(node));
    }
    if (step % 200 == 0) graph_ = loaded;
  }
}

TEST_P(RandomGraph, PathsAndImpactAgreeWithListingEveryPath) {
  Grow();
  for (Node to = 0; to < graph_.size(); ++to) {
    const Impact impact = *Impact::Of(graph_, to);
    for (Node from = 0; from < graph_.size(); ++from) {
      const auto all = AllPaths(from, to);
      std::vector<double> expected;
      size_t shortest = SIZE_MAX;
      for (const auto& [path, strength] : all) {
        expected.push_back(strength);
        shortest = std::min(shortest, path.size() - 1);
      }
      std::sort(expected.rbegin(), expected.rend());
      expected.resize(std::min<size_t>(expected.size(), 4));

      const Paths paths = *FindPaths(graph_, from, to, 4);
      std::vector<double> strengths;
      std::set<std::vector<Node>> distinct;
      for (const Path& path : paths.strongest) {
        EXPECT_NEAR(all.at(path.nodes), path.strength, 1e-12);
        EXPECT_TRUE(distinct.insert(path.nodes).second);
        strengths.push_back(path.strength);
      }
      EXPECT_THAT(strengths, Pointwise(DoubleNear(1e-12), expected));
      EXPECT_EQ(paths.more, all.size() > 4);

      const Affected* entry = impact.Find(from);
      ASSERT_EQ(entry != nullptr, !all.empty());
      if (entry == nullptr) continue;
      EXPECT_NEAR(entry->strength, expected[0], 1e-12);
      EXPECT_EQ(entry->distance, shortest);
      EXPECT_EQ(impact.PathFrom(from).size(), entry->hops + 1);
    }
    std::set<Node> traced;
    for (const Ancestor& ancestor : Trace(graph_, to).value_or(std::vector<Ancestor>())) traced.insert(ancestor.node);
    EXPECT_EQ(traced, naive_.Below(to));
  }
}

TEST_P(RandomGraph, ImpactForetellsWhatARetractionCollapses) {
  Grow();
  for (Node origin = 0; origin < graph_.size(); ++origin) {
    Graph without = graph_;
    without.Retract(origin);
    without.Propagate();
    const Impact impact = *Impact::Of(graph_, origin);
    for (const Affected& entry : impact.affected()) {
      if (graph_.collapsed(entry.node)) continue;
      EXPECT_EQ(entry.would_collapse, without.collapsed(entry.node)) << entry.node << " without " << origin;
    }
  }
}

TEST_P(RandomGraph, WeakPointsAreRankedByDoubtTimesTheStrengthOfAllThatRestsOnThem) {
  Grow();
  const std::vector<WeakPoint> points = *RankWeakPoints(graph_);
  std::vector<double> scores(graph_.size());
  for (const WeakPoint& point : points) scores[point.node] = point.score;
  EXPECT_TRUE(std::ranges::is_sorted(points, std::greater(), &WeakPoint::score));
  for (Node node = 0; node < graph_.size(); ++node) {
    double weight = 0;
    for (Node above = 0; above < graph_.size(); ++above) {
      if (above == node || !graph_.stands(above) || !graph_.stands(node)) continue;
      for (const Path& path : FindPaths(graph_, above, node, 1).value_or(Paths()).strongest) weight += path.strength;
    }
    EXPECT_NEAR(scores[node], (1 - graph_.confidence(node)) * weight, 1e-8) << node;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomGraph, testing::Range(0, 8));

}  // namespace
}  // namespace forge::graph
