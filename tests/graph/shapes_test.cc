// Shapes on which recursion would overflow the stack, and quadratic or exponential work would never finish.
#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "server/graph/cycles.h"
#include "server/graph/impact.h"
#include "server/graph/paths.h"
#include "server/graph/trace.h"
#include "server/graph/weak_points.h"

namespace forge::graph {
namespace {

constexpr Node kMillion = 1'000'000;

// Does what a write does: checks the edge, adds it and propagates.
void CheckedLink(Graph& graph, Node from, Node to) {
  ASSERT_TRUE(FindCycle(graph, from, to).empty());
  graph.Link(from, {.target = to});
  graph.Propagate();
}

Graph Chain(Node length) {
  Graph graph;
  graph.Add(Kind::kAssumption);
  for (Node node = 1; node < length; ++node) graph.depth(graph.Add(Kind::kInference, {}, {{.target = node - 1}}));
  return graph;
}

TEST(Shapes, AChainAMillionDeepBuiltFromItsFoundation) {
  Graph graph = Chain(kMillion);
  const Node top = kMillion - 1;
  EXPECT_EQ(graph.depth(top), top);
  EXPECT_EQ(graph.confidence(top), 0.75);
  EXPECT_EQ(FindCycle(graph, 0, top).size(), kMillion + 1);
  EXPECT_EQ(FindPaths(graph, top, 0, 5)->strongest.at(0).nodes.size(), kMillion);
  graph.Retract(0);
  EXPECT_EQ(graph.Propagate().size(), kMillion);
  EXPECT_EQ(graph.collapsed_by(top), 0);
}

TEST(Shapes, AChainAMillionDeepBuiltFromItsConclusion) {
  Graph graph;
  graph.Add(Kind::kInference);
  for (Node node = 1; node < kMillion; ++node) {
    CheckedLink(graph, node - 1, graph.Add(Kind::kInference));
    ASSERT_EQ(graph.depth(node - 1), 1);
  }
  EXPECT_EQ(graph.depth(0), kMillion - 1);
}

TEST(Shapes, ALongChainLinkedInRandomOrder) {
  constexpr Node kLength = 30'000;
  Graph graph;
  for (Node node = 0; node < kLength; ++node) graph.Add(Kind::kInference);
  std::vector<Node> links(kLength - 1);
  std::iota(links.begin(), links.end(), 0);
  std::shuffle(links.begin(), links.end(), std::mt19937(1));
  for (const Node node : links) CheckedLink(graph, node, node + 1);
  EXPECT_EQ(Impact::Of(graph, kLength - 1)->max_distance(), kLength - 1);
}

TEST(Shapes, ALongChainOfForwardReferencesIsCheckedAndLoaded) {
  constexpr Node kLength = 200'000;
  Graph graph;
  std::vector<Arc> arcs;
  for (Node node = 0; node + 1 < kLength; ++node) arcs.push_back({node, node + 1});
  EXPECT_TRUE(FindCycle(graph, arcs).empty());
  graph.BeginLoad();
  for (const Arc& arc : arcs) graph.Add(Kind::kInference, {}, {{.target = arc.to}});
  graph.Add(Kind::kAssumption, 0.5);
  ASSERT_TRUE(graph.FinishLoad());
  EXPECT_EQ(graph.confidence(0), 0.5);
  EXPECT_EQ(Trace(graph, 0)->size(), kLength);
  EXPECT_EQ(RankWeakPoints(graph)->front().node, kLength - 1);
}

TEST(Shapes, ALadderWithTwoToTheSixtyPaths) {
  Graph graph;
  Node top = graph.Add(Kind::kAssumption);
  for (int rung = 0; rung < 60; ++rung) {
    const Node left = graph.Add(Kind::kInference, {}, {{.target = top}});
    const Node right = graph.Add(Kind::kInference, {}, {{.target = top, .strength = 0.5}});
    top = graph.Add(Kind::kInference, {}, {{.target = left}, {.target = right}});
  }
  const Paths paths = *FindPaths(graph, top, 0, 62);
  EXPECT_TRUE(paths.more);
  EXPECT_EQ(paths.strongest.at(0).strength, 1);
  EXPECT_EQ(paths.strongest.at(60).strength, 0.5);
  EXPECT_EQ(paths.strongest.at(61).strength, 0.25);
  EXPECT_EQ(Trace(graph, top)->size(), graph.size());
  EXPECT_EQ(RankWeakPoints(graph)->front().weight, 150);
}

TEST(Shapes, OneBeliefWithAHundredThousandDependents) {
  constexpr Node kDependents = 100'000;
  Graph graph;
  const Node root = graph.Add(Kind::kAssumption);
  for (Node i = 0; i < kDependents; ++i) graph.Add(Kind::kInference, {}, {{.target = root}});
  EXPECT_EQ(Impact::Of(graph, root)->Strongest(3).back().node, 3);
  EXPECT_EQ(RankWeakPoints(graph)->front().weight, kDependents);

  const Node successor = graph.Add(Kind::kObservation);
  for (Node node = 1; node <= kDependents; ++node) CheckedLink(graph, node, successor);
  for (Node node = kDependents; node >= 1; --node) graph.Unlink(node, root, 0);
  EXPECT_EQ(graph.Propagate().size(), kDependents);
  EXPECT_EQ(graph.confidence(1), 0.95);
}

TEST(Shapes, LongQueriesStopWhenCancelled) {
  const Graph graph = Chain(10'000);
  const Cancelled cancelled = [] { return true; };
  EXPECT_FALSE(Impact::Of(graph, 0, cancelled));
  EXPECT_FALSE(FindPaths(graph, 9'999, 0, 1, cancelled));
  EXPECT_FALSE(Trace(graph, 9'999, cancelled));
  EXPECT_FALSE(FoundationsOf(graph, 9'999, cancelled));
  EXPECT_FALSE(RankWeakPoints(graph, cancelled));
}

}  // namespace
}  // namespace forge::graph
