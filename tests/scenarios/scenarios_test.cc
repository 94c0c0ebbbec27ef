// Runs each *.scenario file of this folder. A line is an edit, or a question with its answer after " =":
//
//   add ID KIND [CONFIDENCE] [<- PREMISE[*STRENGTH][/TYPE][#LABEL] ...]
//   link ID PREMISE       unlink ID PREMISE    set ID CONFIDENCE    retract ID    restore ID
//
//   belief ID = CONFIDENCE [collapsed by ID]     impact ID = ID:STRENGTH[!] ...  ("!": it would collapse)
//   trace ID = ID ...                            paths FROM TO = ID>ID:STRENGTH ...
//   foundations ID = ID ...                      preview ID CONFIDENCE = ID:CONFIDENCE ...
//   weak-points = ID:SCORE ...
//
// Whatever a file asks, the queries are also checked against one another, for all beliefs and pairs of beliefs, after
// each run of edits and again after a restart. So a new file tests them all.
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "tests/queries/investigation.h"
#include "tests/support/text_format.h"

namespace forge::session {
namespace {

using ::testing::UnorderedElementsAreArray;

// Small pages, so that every list crosses a cursor.
std::string About(const std::string& id) { return fmt::format("page_size: 2 belief_id: '{}' ", id); }
std::string Between(const std::string& from, const std::string& to) {
  return fmt::format("from_id: '{}' to_id: '{}' limit: 100", from, to);
}

class Scenario : public Investigation, public ::testing::WithParamInterface<std::filesystem::path> {
 protected:
  void Edit(const std::string& line) {
    std::istringstream words(line);
    std::string verb;
    std::string id;
    std::string argument;
    words >> verb >> id >> argument;
    const std::string target = fmt::format("belief_id: '{}' ", id);
    if (verb == "add") {
      AddAll({line.substr(verb.size())});
    } else if (verb == "link") {
      Do(&Engine::AddDependencies,
         fmt::format("edges {{ {} depends_on {{ {} }} }}", target, testing::TextOf(ParseDependency(argument))));
    } else if (verb == "unlink") {
      Do(&Engine::RemoveDependency, target + fmt::format("depends_on_id: '{}'", argument));
    } else if (verb == "set") {
      Do(&Engine::UpdateBelief, target + "confidence: " + argument);
    } else if (verb == "retract") {
      Do(&Engine::RetractBelief, target);
    } else {
      ASSERT_EQ(verb, "restore");
      Do(&Engine::RestoreBelief, target);
    }
  }

  std::string Answer(const std::string& question) {
    std::istringstream words(question);
    std::string verb;
    std::string id;
    std::string argument;
    words >> verb >> id >> argument;
    if (verb == "trace") return Listed(AllPages(&Engine::TraceBelief, About(id)).beliefs());
    if (verb == "foundations") return Listed(AllPages(&Engine::ListFoundations, About(id)).beliefs());
    std::vector<std::string> parts;
    if (verb == "belief") {
      const v1::Belief belief = Do(&Engine::GetBelief, "belief_id: '" + id + "'").belief();
      parts.push_back(fmt::format("{:.4g}", belief.confidence()));
      if (!belief.collapsed_by().empty()) parts.push_back("collapsed by " + belief.collapsed_by());
    } else if (verb == "impact") {
      for (const auto reply = AllPages(&Engine::GetImpact, About(id)); const auto& entry : reply.affected()) {
        parts.push_back(
            fmt::format("{}:{:.4g}{}", entry.belief_id(), entry.strength(), entry.would_collapse() ? "!" : ""));
      }
    } else if (verb == "paths") {
      for (const auto reply = Do(&Engine::FindPaths, Between(id, argument)); const auto& path : reply.paths()) {
        parts.push_back(fmt::format("{}:{:.4g}", fmt::join(path.belief_ids(), ">"), path.strength()));
      }
    } else if (verb == "preview") {
      const auto reply = AllPages(&Engine::PreviewConfidence, About(id) + "confidence: " + argument);
      for (const auto& move : reply.confidences())
        parts.push_back(fmt::format("{}:{:.4g}", move.belief_id(), move.after()));
    } else {
      EXPECT_EQ(verb, "weak-points");
      for (const auto reply = AllPages(&Engine::ListWeakPoints, "page_size: 2");
           const auto& point : reply.weak_points()) {
        parts.push_back(fmt::format("{}:{:.4g}", point.belief().id(), point.score()));
      }
    }
    return fmt::format("{}", fmt::join(parts, " "));
  }

  void CrossCheck() {
    beliefs_ = BeliefsIn("s");
    CheckOrderAndDepth();
    for (const auto& [id, belief] : beliefs_) {
      SCOPED_TRACE("about " + id);
      const auto impact = AllPages(&Engine::GetImpact, About(id));
      CheckImpactAgainstTraceAndPaths(id, impact);
      CheckFoundationsAgainstTrace(id);
      if (belief.state() == v1::BELIEF_STATE_LIVE) CheckForecastsAgainstEdits(id, impact);
    }
  }

  std::map<std::string, v1::Belief> BeliefsIn(const std::string& session) {
    std::map<std::string, v1::Belief> beliefs;
    const auto reply = AllPages(&Engine::ListBeliefs, "session: '" + session + "'");
    for (const v1::Belief& belief : reply.beliefs()) beliefs[belief.id()] = belief;
    return beliefs;
  }

 private:
  void CheckOrderAndDepth() {
    const auto sorted = AllPages(&Engine::ListBeliefs, "page_size: 2 order: BELIEF_ORDER_TOPOLOGICAL");
    std::map<std::string, uint32_t> depths;
    for (const v1::Belief& belief : sorted.beliefs()) {
      uint32_t depth = 0;
      for (const v1::Dependency& edge : belief.depends_on()) {
        ASSERT_TRUE(depths.contains(edge.id())) << belief.id() << " comes before its premise";
        depth = std::max(depth, depths[edge.id()] + 1);
      }
      EXPECT_EQ(belief.depth(), depths[belief.id()] = depth);
    }
    EXPECT_EQ(depths.size(), beliefs_.size());
  }

  double StrengthAlong(const google::protobuf::RepeatedPtrField<std::string>& path) {
    double product = 1;
    for (int i = 1; i < path.size(); ++i) {
      double strongest = 0;
      for (const v1::Dependency& edge : beliefs_.at(path[i - 1]).depends_on()) {
        if (edge.id() == path[i]) strongest = std::max(strongest, edge.strength());
      }
      product *= strongest;
    }
    return product;
  }

  void CheckImpactAgainstTraceAndPaths(const std::string& origin, const v1::GetImpactResponse& impact) {
    uint32_t max_depth = 0;
    for (const auto& [id, belief] : beliefs_) {
      if (id == origin) continue;
      SCOPED_TRACE("from " + id);
      const auto affected = std::ranges::find(impact.affected(), id, &v1::GetImpactResponse::Affected::belief_id);
      const bool rests_on_origin = affected != impact.affected().end();
      const auto trace = AllPages(&Engine::TraceBelief, About(id));
      EXPECT_EQ(std::ranges::count(trace.beliefs(), origin, &v1::Belief::id), rests_on_origin ? 1 : 0);
      EXPECT_EQ(Do(&Engine::FindPaths, Between(origin, id)).reverse_exists(), rests_on_origin);
      const auto paths = Do(&Engine::FindPaths, Between(id, origin)).paths();
      ASSERT_EQ(!paths.empty(), rests_on_origin);
      if (!rests_on_origin) continue;

      EXPECT_DOUBLE_EQ(affected->strength(), paths[0].strength());
      EXPECT_DOUBLE_EQ(affected->strength(), StrengthAlong(affected->path()));
      for (const auto& path : paths) EXPECT_DOUBLE_EQ(path.strength(), StrengthAlong(path.belief_ids()));
      max_depth =
          std::max(max_depth, std::ranges::min_element(paths, {}, &v1::FindPathsResponse::Path::length)->length());
    }
    EXPECT_EQ(impact.max_depth(), max_depth);
    EXPECT_EQ(impact.total_impact(), impact.affected_size());
    EXPECT_EQ(AllPages(&Engine::PreviewConfidence, About(origin)).confidences_size(), impact.affected_size() + 1);
  }

  void CheckFoundationsAgainstTrace(const std::string& id) {
    const auto foundations_in = [](const auto& reply) {
      std::vector<std::string> ids;
      for (const v1::Belief& belief : reply.beliefs()) {
        if (belief.depends_on().empty()) ids.push_back(belief.id());
      }
      return ids;
    };
    const auto listed = AllPages(&Engine::ListFoundations, About(id));
    EXPECT_EQ(foundations_in(listed).size(), listed.beliefs_size());
    EXPECT_THAT(foundations_in(listed),
                UnorderedElementsAreArray(foundations_in(AllPages(&Engine::TraceBelief, About(id)))));
  }

  // What the preview and the impact foretell is what happens to a fork.
  void CheckForecastsAgainstEdits(const std::string& id, const v1::GetImpactResponse& impact) {
    std::map<std::string, double> foretold;
    const auto preview = AllPages(&Engine::PreviewConfidence, About(id) + "confidence: 0.3");
    for (const auto& move : preview.confidences()) foretold[move.belief_id()] = move.after();

    const std::string in_fork = fmt::format("session: 'fork' belief_id: '{}' ", id);
    Do(&Engine::ForkSession, "new_session: 'fork'");
    Do(&Engine::UpdateBelief, in_fork + "confidence: 0.3");
    for (const auto& [other, belief] : BeliefsIn("fork")) {
      EXPECT_EQ(belief.confidence(), foretold.contains(other) ? foretold[other] : beliefs_[other].confidence())
          << other;
    }
    Do(&Engine::RetractBelief, in_fork);
    const auto after = BeliefsIn("fork");
    for (const auto& entry : impact.affected()) {
      if (beliefs_[entry.belief_id()].state() != v1::BELIEF_STATE_LIVE) continue;
      EXPECT_EQ(entry.would_collapse(), after.at(entry.belief_id()).state() == v1::BELIEF_STATE_COLLAPSED)
          << entry.belief_id();
    }
    Do(&Engine::DeleteSession, "session: 'fork'");
  }

  std::map<std::string, v1::Belief> beliefs_;
};

TEST_P(Scenario, AnswersAreRightAndAgree) {
  std::ifstream file(GetParam());
  bool edited = false;
  int questions = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line[0] == '#') continue;
    SCOPED_TRACE(line);
    const size_t equals = line.find(" =");
    if (equals == std::string::npos) {
      Edit(line);
      edited = true;
      continue;
    }
    if (std::exchange(edited, false)) CrossCheck();
    EXPECT_EQ(Answer(line.substr(0, equals)), line.substr(std::min(equals + 3, line.size())));
    ++questions;
  }
  EXPECT_GT(questions, 0);

  const auto before = BeliefsIn("s");
  Restart();
  for (const auto& [id, belief] : BeliefsIn("s")) EXPECT_EQ(belief.DebugString(), before.at(id).DebugString());
  CrossCheck();
}

std::vector<std::filesystem::path> ScenarioFiles() {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(FORGE_SOURCE_DIR "/tests/scenarios")) {
    if (entry.path().extension() == ".scenario") files.push_back(entry.path());
  }
  return files;
}

INSTANTIATE_TEST_SUITE_P(Files, Scenario, ::testing::ValuesIn(ScenarioFiles()),
                         [](const auto& file) { return file.param.stem().string(); });

}  // namespace
}  // namespace forge::session
