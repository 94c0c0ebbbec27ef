#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "server/graph/cycles.h"
#include "server/graph/impact.h"
#include "server/graph/paths.h"
#include "server/graph/trace.h"
#include "server/graph/weak_points.h"
#include "tests/graph/notation.h"

namespace forge::graph {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr char kTwoPremises[] = "a observation 0.99; b observation 0.95; c inference <- a*0.9 b*0.9";
constexpr char kDiamond[] =
    "root assumption; weak inference <- root*0.5; strong inference <- root*0.9; top inference <- weak strong*0.8";

TEST(Confidence, EachKindHasItsDefault) {
  TextGraph g("a action; o observation; e expectation; i inference; s assumption");
  std::vector<double> confidences;
  for (Node node = 0; node < g.size(); ++node) confidences.push_back(g.confidence(node));
  EXPECT_THAT(confidences, ElementsAre(1.0, 0.95, 0.9, 0.8, 0.75));
}

TEST(Confidence, AnInferenceFollowsTheGeometricMeanOfItsPremises) {
  TextGraph g(kTwoPremises);
  EXPECT_NEAR(g.confidence(g["c"]), 0.9698, 5e-5);
  g.SetConfidence(g["b"], 0.1);
  const std::vector<Change> changes = g.Propagate();
  ASSERT_EQ(g.Names(changes), "b c");
  EXPECT_NEAR(changes[1].old_confidence, 0.9698, 5e-5);
  EXPECT_NEAR(changes[1].new_confidence, 0.3146, 5e-5);
}

TEST(Confidence, AStrongerEdgeWeighsMore) {
  TextGraph g("a assumption 1; b assumption 0.125; c inference <- a b*0.5");
  EXPECT_NEAR(g.confidence(g["c"]), 0.5, 1e-12);
}

TEST(Confidence, IsTheLowerOfWhatWasStatedAndTheSupport) {
  TextGraph g("a assumption 0.6; bold inference 0.99 <- a; shy inference 0.3 <- a");
  EXPECT_EQ(g.confidence(g["bold"]), 0.6);
  EXPECT_EQ(g.confidence(g["shy"]), 0.3);
}

TEST(Confidence, AnInferenceAddedWithZeroTakesItsSupportButCanBeSetToZero) {
  TextGraph g("a observation; b inference 0 <- a");
  EXPECT_EQ(g.confidence(g["b"]), 0.95);
  g.SetConfidence(g["b"], 0);
  g.Propagate();
  EXPECT_EQ(g.confidence(g["b"]), 0);
  EXPECT_TRUE(g.stands(g["b"]));
}

TEST(Confidence, DoubtDoesNotFlowIntoFacts) {
  TextGraph g("hunch assumption 0.2; did action <- hunch; saw observation <- hunch; read observation <- hunch/basis");
  EXPECT_EQ(g.confidence(g["did"]), 1);
  EXPECT_EQ(g.confidence(g["saw"]), 0.95);
  EXPECT_EQ(g.confidence(g["read"]), 0.2);
  g.Retract(g["hunch"]);
  EXPECT_EQ(g.Names(g.Propagate()), "hunch read");
}

TEST(Confidence, PropagationStopsWhereNothingChanges) {
  TextGraph g("a assumption 0.9; b inference 0.5 <- a; c inference <- b");
  g.SetConfidence(g["a"], 0.8);
  EXPECT_EQ(g.Names(g.Propagate()), "a");
}

TEST(Confidence, APreviewShowsTheCascadeAndChangesNothing) {
  TextGraph g(kTwoPremises);
  const double before = g.confidence(g["c"]);
  const std::vector<Change> preview = g.PreviewConfidence(g["b"], 0.1);
  EXPECT_EQ(g.confidence(g["c"]), before);
  EXPECT_EQ(g.stated(g["b"]), 0.95);
  g.SetConfidence(g["b"], 0.1);
  EXPECT_EQ(g.Propagate(), preview);
}

TEST(Confidence, ThresholdsForgiveRounding) {
  EXPECT_TRUE(AtLeast(0.7 - 1e-12, 0.7));
  EXPECT_FALSE(AtLeast(0.7 - 1e-8, 0.7));
  EXPECT_FALSE(Above(0.95 + 1e-12, 0.95));
}

TEST(Collapse, OneRetractedPremiseFellsItsJustificationAndAllAboveIt) {
  TextGraph g("a observation; b observation; c inference <- a b; d inference <- c");
  g.Retract(g["b"]);
  EXPECT_EQ(g.Names(g.Propagate()), "b c d");
  EXPECT_EQ(g.collapsed_by(g["d"]), g["b"]);
  EXPECT_FALSE(g.collapsed(g["b"]));
  g.Restore(g["b"]);
  g.Propagate();
  EXPECT_EQ(g.confidence(g["d"]), 0.95);
  EXPECT_EQ(g.collapsed_by(g["d"]), std::nullopt);
}

TEST(Collapse, IndependentEvidenceKeepsABeliefStanding) {
  TextGraph g("a observation; b assumption; c inference <- a#1 b#2");
  g.Retract(g["a"]);
  g.Propagate();
  EXPECT_TRUE(g.stands(g["c"]));
  EXPECT_EQ(g.confidence(g["c"]), 0.75);
}

TEST(Collapse, TheBlamePassesToARetractionThatRemains) {
  TextGraph g("a observation; b observation; c inference <- a b; d inference <- c");
  g.Retract(g["a"]);
  g.Retract(g["b"]);
  g.Propagate();
  g.Restore(g["a"]);
  EXPECT_EQ(g.Names(g.Propagate()), "a");
  EXPECT_EQ(g.collapsed_by(g["d"]), g["b"]);
}

TEST(Stability, FollowsKindAndConfidence) {
  TextGraph g(R"(sure observation 0.96; plain observation; shaky observation 0.79; done action 0.8
                 sound inference 0.81; lone inference; given assumption 1; hoped expectation 1)");
  std::vector<Stability> all;
  for (Node node = 0; node < g.size(); ++node) all.push_back(g.stability(node));
  using enum Stability;
  EXPECT_THAT(all, ElementsAre(kStable, kTentative, kSpeculative, kTentative, kTentative, kSpeculative, kSpeculative,
                               kSpeculative));
  g.SetAxiom(g["given"], true);
  EXPECT_EQ(g.stability(g["given"]), kAxiom);
}

TEST(Depth, IsTheLongestPathAndFollowsEdits) {
  TextGraph g("a observation; b inference <- a; c inference <- a b; under assumption");
  EXPECT_EQ(g.depth(g["c"]), 2);
  g.Link(g["a"], {.target = g["under"]});
  EXPECT_EQ(g.Names(g.ByDepth()), "under a b c");
  g.Unlink(g["c"], g["b"], 0);
  EXPECT_EQ(g.Names(AtDepth(g, 2)), "b c");
  EXPECT_THAT(AtDepth(g, 3), IsEmpty());
}

TEST(Cycles, ARefusedEdgeSpellsOutItsLoop) {
  TextGraph g("a observation; b inference <- a; c inference <- b");
  EXPECT_EQ(g.Names(FindCycle(g, g["a"], g["c"])), "a c b a");
  EXPECT_EQ(g.Names(FindCycle(g, g["a"], g["a"])), "a a");
  EXPECT_THAT(FindCycle(g, g["c"], g["a"]), IsEmpty());
}

TEST(Cycles, ABatchMayPointForwardButNotInACircle) {
  TextGraph g("a observation; b inference <- a");
  EXPECT_THAT(FindCycle(g, std::vector<Arc>{{2, 3}, {3, 4}, {2, 4}, {4, 1}}), IsEmpty());
  EXPECT_THAT(FindCycle(g, std::vector<Arc>{{2, 3}, {3, 4}, {4, 3}}), ElementsAre(3, 4, 3));
  EXPECT_THAT(FindCycle(g, std::vector<Arc>{{0, 2}, {2, 1}}), ElementsAre(0, 2, 1, 0));
}

TEST(Load, RefusesADanglingEdgeAndACycle) {
  for (const Node target : {0, 2}) {
    Graph g;
    g.BeginLoad();
    g.Add(Kind::kInference, {}, {{.target = 1}});
    g.Add(Kind::kInference, {}, {{.target = target}});
    EXPECT_FALSE(g.FinishLoad());
  }
}

TEST(Impact, ADirectDependentHasItsEdgesStrength) {
  TextGraph g(kTwoPremises);
  const Impact impact = *Impact::Of(g, g["b"]);
  ASSERT_EQ(g.Names(impact.affected()), "c");
  EXPECT_EQ(impact.affected()[0].strength, 0.9);
  EXPECT_TRUE(impact.affected()[0].would_collapse);
}

TEST(Impact, InADiamondTheStrongerPathWins) {
  TextGraph g(kDiamond);
  const Impact impact = *Impact::Of(g, g["root"]);
  EXPECT_EQ(g.Names(impact.Strongest(10)), "strong top weak");
  EXPECT_EQ(g.Names(impact.PathFrom(g["top"])), "top strong root");
  EXPECT_DOUBLE_EQ(impact.Find(g["top"])->strength, 0.72);
  EXPECT_EQ(g.Names(impact.Strongest(1, *impact.Find(g["strong"]))), "top");
}

TEST(Impact, ReachIsCountedInShortestHopsEvenWhenALongerPathIsStronger) {
  TextGraph g("a assumption; b inference <- a; c inference <- b a*0.1");
  const Impact impact = *Impact::Of(g, g["a"]);
  EXPECT_EQ(impact.Find(g["c"])->hops, 2);
  EXPECT_EQ(impact.max_distance(), 1);
}

TEST(Paths, ComeStrongestFirstAndSayWhenThereAreMore) {
  TextGraph g(kDiamond);
  const Paths all = *FindPaths(g, g["top"], g["root"], 2);
  ASSERT_EQ(all.strongest.size(), 2);
  EXPECT_EQ(g.Names(all.strongest[0].nodes), "top strong root");
  EXPECT_EQ(all.strongest[1].strength, 0.5);
  EXPECT_FALSE(all.more);
  EXPECT_TRUE(FindPaths(g, g["top"], g["root"], 1)->more);
  EXPECT_THAT(FindPaths(g, g["root"], g["top"], 2)->strongest, IsEmpty());
}

TEST(Trace, ListsEachAncestorOnceNearestFirst) {
  TextGraph g(std::string("aside observation;") + kDiamond);
  EXPECT_EQ(g.Names(*Trace(g, g["top"])), "top weak strong root");
  EXPECT_EQ(g.Names(*FoundationsOf(g, g["top"])), "root");
}

TEST(WeakPoints, MuchRestingOnSomeDoubtOutranksLittleOnMore) {
  TextGraph g(R"(base assumption 0.7; guess assumption 0.5; idle assumption 0.1
                 a action <- base; b action <- base; c action <- a b; d action <- guess)");
  const std::vector<WeakPoint> points = *RankWeakPoints(g);
  ASSERT_EQ(g.Names(points), "base guess");
  EXPECT_EQ(points[0].weight, 3);
  EXPECT_EQ(points[0].score, 0.9);
}

TEST(WeakPoints, AxiomsAndFallenBeliefsAreNotRanked) {
  TextGraph g("pinned assumption; gone assumption; a inference <- pinned; b inference <- gone; c action <- b");
  g.SetAxiom(g["pinned"], true);
  g.Retract(g["gone"]);
  g.Propagate();
  EXPECT_THAT(*RankWeakPoints(g), IsEmpty());
}

TEST(WeakPoints, ConclusionsRestOnASourceButActionsBreakTheChain) {
  TextGraph g("old observation; a inference <- old; b inference <- a; did action <- b; c expectation <- did");
  EXPECT_EQ(g.Names(RestingOn(g, {g["old"]})), "a b");
}

}  // namespace
}  // namespace forge::graph
