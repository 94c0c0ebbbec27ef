// Scores detection on the labelled cases beside this file, through the real engine. README.md has their format.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <set>

#include "client/input/belief_file.h"
#include "tests/session/fixture.h"

namespace forge::session {
namespace {

using Json = nlohmann::json;

struct Score {
  int found = 0;
  int false_alarms = 0;
  int blamed = 0;        // Conflicts found whose label names the wrong belief,
  int blamed_right = 0;  // and those in which it is the first suspect.
};

// It may name two more beliefs, and leave out one of three or more.
bool Finds(const v1::Contradiction& contradiction, const Json& conflict) {
  Json sets = conflict.value("also", Json::array());
  sets.push_back(conflict["beliefs"]);
  return std::ranges::any_of(sets.get<std::vector<std::set<std::string>>>(), [&](const std::set<std::string>& wanted) {
    const auto named =
        std::ranges::count_if(contradiction.belief_ids(), [&](const std::string& id) { return wanted.contains(id); });
    return std::ssize(wanted) - named <= (wanted.size() >= 3 ? 1 : 0) && contradiction.belief_ids_size() - named <= 2;
  });
}

struct Mark {
  std::string file;
  int found_in_prose;
  int false_in_prose;
  int found_with_claims;
  int false_with_claims;
};

void PrintTo(const Mark& mark, std::ostream* out) { *out << mark.file; }

class Corpus : public EngineTest, public ::testing::WithParamInterface<Mark> {
 protected:
  std::vector<v1::Contradiction> Alarms(Json beliefs, const std::string& session, bool claims) {
    for (Json& belief : beliefs) {
      if (!claims) belief.erase("claims");
    }
    v1::AddBeliefsRequest request;
    request.set_session(session);
    const auto entries = input::ParseBeliefFile(beliefs.dump()).value();
    for (const input::Entry& entry : entries) *request.add_beliefs() = entry.belief;
    Send(&Engine::AddBeliefs, request).value();
    const auto listed = Do(&Engine::ListContradictions, "include_closed: true session: '" + session + "'");
    std::vector<v1::Contradiction> alarms(listed.contradictions().begin(), listed.contradictions().end());
    std::erase_if(alarms, [](const v1::Contradiction& alarm) { return alarm.severity() == v1::SEVERITY_LOW; });
    return alarms;
  }

  // Prints each miss and each false alarm, which a failing test then shows.
  Score Run(bool claims) {
    Score score;
    std::ifstream file(FORGE_SOURCE_DIR "/tests/corpus/" + GetParam().file + ".jsonl");
    for (std::string line; std::getline(file, line);) {
      const Json labelled = Json::parse(line);
      const std::string name = labelled["case"].get<std::string>() + (claims ? "-claims" : "");
      const std::vector<v1::Contradiction> alarms = Alarms(labelled["beliefs"], name, claims);
      for (const Json& conflict : labelled["conflicts"]) {
        const auto alarm = std::ranges::find_if(alarms, [&](const auto& raised) { return Finds(raised, conflict); });
        if (alarm == alarms.end()) {
          std::cout << "missed " << name << "\n";
          continue;
        }
        ++score.found;
        // The files without claims blame a failed expectation on itself, where Forge suspects its action.
        if (line.find("\"claims\"") == std::string::npos) continue;
        score.blamed += conflict.contains("wrong") ? 1 : 0;
        score.blamed_right += conflict.value("wrong", "") == alarm->suspects(0).belief_id() ? 1 : 0;
      }
      for (const v1::Contradiction& alarm : alarms) {
        if (std::ranges::any_of(labelled["conflicts"], [&](const Json& conflict) { return Finds(alarm, conflict); }))
          continue;
        ++score.false_alarms;
        std::cout << "false alarm " << name << ": " << alarm.description() << "\n";
      }
    }
    return score;
  }
};

TEST_P(Corpus, ScoresNoWorseThanItsMark) {
  const Score prose = Run(false);
  EXPECT_GE(prose.found, GetParam().found_in_prose);
  EXPECT_LE(prose.false_alarms, GetParam().false_in_prose);
  const Score written = Run(true);
  EXPECT_GE(written.found, GetParam().found_with_claims);
  EXPECT_LE(written.false_alarms, GetParam().false_with_claims);
  EXPECT_GE(written.blamed_right, 0.9 * written.blamed);
}

// Raise a mark when a change beats it.
const std::vector<Mark> kMarks = {
    {"founding", 11, 0, 11, 0},       {"debugging", 51, 0, 94, 0},    {"overclaims", 6, 0, 12, 0},
    {"investigations", 16, 5, 16, 5}, {"real-debugging", 1, 0, 1, 0}, {"terse-a", 2, 1, 2, 1},
    {"negation", 77, 3, 77, 3},       {"near-misses", 0, 20, 0, 20},  {"short-a", 25, 1, 25, 1},
    {"short-b", 16, 3, 16, 3},        {"short-c", 22, 1, 22, 1},      {"short-d", 39, 1, 92, 1},
    {"round-1", 21, 0, 49, 0},        {"round-2", 22, 0, 48, 0},      {"round-3", 28, 0, 50, 0},
    {"round-4", 22, 0, 49, 0},        {"round-5", 25, 1, 48, 1},      {"round-6", 21, 0, 49, 0},
    {"round-7", 24, 0, 49, 0},        {"round-8", 27, 1, 48, 0},      {"round-9", 28, 0, 50, 0},
    {"round-10", 24, 0, 48, 0},       {"round-11", 27, 0, 49, 0},     {"round-12", 27, 0, 50, 0},
    {"round-13", 26, 0, 49, 1},       {"round-14", 19, 1, 48, 1},     {"round-15", 18, 0, 49, 0},
    {"round-16", 18, 0, 49, 0},       {"round-17", 27, 0, 49, 0},     {"round-18", 30, 1, 49, 0},
    {"round-19", 19, 0, 49, 0},       {"round-20", 23, 0, 49, 0},     {"round-21", 32, 1, 48, 1},
    {"round-22", 29, 1, 47, 0},
};

INSTANTIATE_TEST_SUITE_P(Files, Corpus, ::testing::ValuesIn(kMarks), [](const auto& test) {
  std::string name = test.param.file;
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace
}  // namespace forge::session
