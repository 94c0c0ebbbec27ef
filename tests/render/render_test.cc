#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>

#include "server/render/picture.h"
#include "server/render/selection.h"
#include "server/render/style.h"
#include "server/render/text.h"

namespace forge::render {
namespace {

using graph::EdgeType;
using graph::Kind;
using graph::Node;
using graph::Stability;
using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

// Runs the real Graphviz, which must succeed.
std::string Graphviz(const Picture& picture, const std::string& format) {
  const std::string path = testing::TempDir() + "forge-render-" + std::to_string(getpid()) + ".dot";
  std::ofstream(path) << ToDot(picture);
  FILE* pipe = popen(("dot -T" + format + " '" + path + "'").c_str(), "r");
  std::string output;
  for (int c = fgetc(pipe); c != EOF; c = fgetc(pipe)) output += static_cast<char>(c);
  EXPECT_EQ(pclose(pipe), 0);
  std::filesystem::remove(path);
  return output;
}

Picture Story() {
  return {.title = "weights",
          .boxes = {{"did", "Ran normalize_weights()", Kind::kAction, Stability::kAxiom, 1.0, 0},
                    {"hope", "RMS should be 1.0", Kind::kExpectation, Stability::kSpeculative, 0.9, 1, /*weak_rank=*/1},
                    {"saw", "Layer 2 has RMS 1.62", Kind::kObservation, Stability::kStable, 0.99, 0},
                    {.id = "old", .statement = "The loader is fine", .retracted = true},
                    {.id = "then",
                     .statement = "So skip it",
                     .stability = Stability::kTentative,
                     .depth = 2,
                     .collapsed = true}},
          .arrows = {{1, 0, EdgeType::kCausal, 0.9},
                     {4, 3, EdgeType::kEvidential, 1},
                     {4, 1, EdgeType::kDerivation, 0.5, "alt"}},
          .conflicts = {{"c1", "Critical", "expected 1.0, observed 1.62", {0, 1, 2}, /*suspect=*/0}}};
}

// Puts the same text everywhere that a user's can go.
Picture Saying(const std::string& text) {
  return {.title = text,
          .note = text,
          .boxes = {{.id = text, .statement = text, .weak_rank = 1}, {.id = "b", .statement = text, .depth = 1}},
          .arrows = {{.from = 1, .to = 0, .label = text}},
          .conflicts = {{"c1", "High", text, {0, 1}}}};
}

TEST(Pictures, BothFormatsNameWhatStandsOutAndHaveALegend) {
  for (const std::string& text : {Graphviz(Story(), "svg"), ToMermaid(Story())}) {
    for (const char* expected :
         {"CONTRADICTION c1, Critical", "expected 1.0, observed 1.62", "CHECK FIRST", "WEAKEST POINT", "RETRACTED",
          "COLLAPSED", "Layer 2 has RMS 1.62", "observation 0.99", "0.5 alt", "Legend"}) {
      EXPECT_THAT(text, HasSubstr(expected));
    }
  }
}

TEST(Pictures, TheSuspectIsCheckedFirstAndWithoutOneTheWeakestPoint) {
  Picture picture = Story();
  EXPECT_TRUE(StyleBoxes(picture)[0].check_first);
  EXPECT_FALSE(StyleBoxes(picture)[1].check_first);
  EXPECT_EQ(Headlines(picture).front().text, "did at 1.00: Ran normalize_weights()");
  picture.conflicts.clear();
  EXPECT_TRUE(StyleBoxes(picture)[1].check_first);
  EXPECT_EQ(Headlines(picture).size(), 1);
}

TEST(Dot, BordersShowStabilityAndLinesShowType) {
  EXPECT_THAT(ToDot(Story()),
              AllOf(HasSubstr("n0 [color=black"), HasSubstr("n2 [color=green"), HasSubstr("n4 [color=orange"),
                    HasSubstr("n1 [color=red"), HasSubstr("n0 -> n1 [style=dashed"),
                    HasSubstr("n3 -> n4 [style=dotted"), HasSubstr("n1 -> n4 [style=solid")));
}

TEST(Dot, EachDepthIsAColumnWithFoundationsOnTheLeft) {
  const std::string layout = Graphviz(Story(), "plain");
  const auto x = [&](const std::string& node) { return std::stod(layout.substr(layout.find("node " + node) + 8)); };
  EXPECT_EQ(x("n0"), x("n2"));
  EXPECT_EQ(x("n0"), x("n3"));
  EXPECT_LT(x("n0"), x("n1"));
  EXPECT_LT(x("n1"), x("n4"));
}

TEST(Dot, ManyLoneBeliefsFillAPageAndNotARibbon) {
  Picture picture{.title = "lone"};
  picture.boxes.resize(60, {.id = "b", .statement = "The service answered the health check within a second"});
  double width = 0;
  double height = 0;
  ASSERT_EQ(sscanf(Graphviz(picture, "plain").c_str(), "graph 1 %lf %lf", &width, &height), 2);
  EXPECT_LT(std::max(width, height) / std::min(width, height), 2);
}

TEST(Dot, RandomSessionsKeepEveryBoxAndEveryStrength) {
  std::mt19937 random(7);
  for (int round = 0; round < 12; ++round) {
    Picture picture{.title = "random"};
    for (size_t box = 0; box < 30; ++box) {
      picture.boxes.push_back({.id = "belief" + std::to_string(box), .statement = "Something holds"});
      for (int tries = 0; box > 0 && tries < 1 + round % 3; ++tries) {
        if (random() % 2 == 0) continue;
        const size_t premise = random() % box;
        picture.arrows.push_back({box, premise, EdgeType::kCausal, 0.5, "way" + std::to_string(picture.arrows.size())});
        picture.boxes[box].depth = std::max(picture.boxes[box].depth, picture.boxes[premise].depth + 1);
      }
      if (box % 7 == 6) picture.conflicts.push_back({"c", "High", "differ", {random() % box, box}, box});
    }
    const std::string svg = Graphviz(picture, "svg");
    for (const Box& box : picture.boxes) EXPECT_THAT(svg, HasSubstr(">" + box.id + "<"));
    for (const Arrow& arrow : picture.arrows) EXPECT_THAT(svg, HasSubstr(">0.5 " + arrow.label + "<"));
  }
}

TEST(Dot, AnEmptySessionStillDraws) { EXPECT_THAT(Graphviz({.title = "new"}, "svg"), HasSubstr("Legend")); }

TEST(Dot, UsersTextStaysText) {
  const std::pair<const char*, const char*> kCases[] = {{"<b>x</b> &lt;", ">&lt;b&gt;x&lt;/b&gt; &amp;lt;</text>"},
                                                        {"\"]; a -> b; ]]>", "&quot;]; a &#45;&gt; b; ]]&gt;</text>"},
                                                        {"C:\\New\\Go\\", ">C:\\New\\Go\\</text>"},
                                                        {"a\x1b[2Jb\xef\xbf\xbf", ">a [2Jb</text>"},
                                                        {"]", ">]</text>"},
                                                        {"\n", "</svg>"}};
  for (const auto& [text, drawn] : kCases) EXPECT_THAT(Graphviz(Saying(text), "svg"), HasSubstr(drawn)) << text;
}

TEST(Mermaid, ArrowsPointToPremisesAndLinksAreStyledByTheirNumber) {
  EXPECT_THAT(ToMermaid(Story()), AllOf(HasSubstr("n1 -.->|\"0.9\"| n0\n  linkStyle 0 stroke-dasharray"),
                                        HasSubstr("n4 -->|\"0.5 alt\"| n1\n"), HasSubstr("n2 === n1\n  linkStyle 4 ")));
}

TEST(Mermaid, UsersTextStaysText) {
  EXPECT_THAT(ToMermaid(Saying("\")\nclick <i>`%%{x}#;")),
              AllOf(HasSubstr("#34;) click #60;i#62;#96;#37;#37;#123;x#125;#35;#59;"), Not(ContainsRegex("<i>|%%|`"))));
  EXPECT_THAT(ToMermaid(Saying("Set direction LR")), HasSubstr("Set direction#32;LR"));
}

TEST(Wrap, BreaksAtSpacesAndSaysWhenItCuts) {
  EXPECT_THAT(Wrap("  one two\tthree four ", 9, 2), ElementsAre("one two", "three…"));
  EXPECT_THAT(Wrap("one two three", 7, 2), ElementsAre("one two", "three"));
  EXPECT_THAT(Wrap("abcdefghij", 4, 3), ElementsAre("abcd", "efgh", "ij"));
  EXPECT_THAT(Wrap(" \n", 4, 3), IsEmpty());
}

TEST(Wrap, CountsWideCharactersTwiceAndNeverSplitsOne) {
  EXPECT_THAT(Wrap("缓存已经启用了", 6, 2), ElementsAre("缓存已", "经启用…"));
  EXPECT_EQ(Shorten("a\xff", 9), "a\uFFFD");
}

graph::Graph Chain(Node length) {
  graph::Graph chain;
  chain.Add(Kind::kAssumption);
  for (Node node = 1; node < length; ++node) chain.Add(Kind::kInference, {}, {{.target = node - 1}});
  return chain;
}

TEST(Selection, ANeighbourhoodReachesBothWaysNearestFirst) {
  const std::vector<Node> centre = {5};
  const Selection whole = Neighbourhood(Chain(20), centre, 2, 5);
  EXPECT_THAT(whole.nodes, ElementsAre(3, 4, 5, 6, 7));
  EXPECT_FALSE(whole.cut);
  const Selection part = Neighbourhood(Chain(20), centre, UINT32_MAX, 3);
  EXPECT_THAT(part.nodes, ElementsAre(4, 5, 6));
  EXPECT_TRUE(part.cut);
}

TEST(Selection, ALargeSessionKeepsWhatMattersItsNeighboursAndTheLatest) {
  const std::vector<Node> important = {500};
  const Selection selection = Overview(Chain(1000), important, 5);
  EXPECT_THAT(selection.nodes, ElementsAre(499, 500, 501, 998, 999));
  EXPECT_TRUE(selection.cut);
  EXPECT_FALSE(Overview(Chain(1000), important, 1000).cut);
}

TEST(Selection, OneBeliefsManyDependentsDoNotCrowdOutTheRest) {
  graph::Graph star;
  star.Add(Kind::kAssumption);
  for (int i = 0; i < 100; ++i) star.Add(Kind::kInference, {}, {{.target = 0}});
  const Node latest = star.Add(Kind::kObservation);
  EXPECT_THAT(Overview(star, std::vector<Node>{0}, 10).nodes, IsSupersetOf({Node{0}, latest}));
}

}  // namespace
}  // namespace forge::render
