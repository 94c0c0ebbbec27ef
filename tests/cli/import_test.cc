// `import`: its parser and its plan alone, and then the command.
#include <random>

#include "client/input/import_plan.h"
#include "tests/cli/cli.h"
#include "tests/support/text_format.h"

// Aborts if the parser or the plan breaks a promise.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace forge::testing {
namespace {

using input::ParseBeliefFile;
using input::PlanImport;

constexpr char kFirst[] = R"({"id":"1","kind":"observation","statement":"RMS ≈ 1","confidence":0.9})";
constexpr char kSecond[] = R"({"kind":"inference","statement":"Fine","depends_on":[{"id":"1"}],"claims":["ok"]})";

std::string Parsed(const std::string& file) {
  const auto entries = ParseBeliefFile(file);
  if (!entries.ok()) return std::string(entries.status().message());
  if (const auto plan = PlanImport(*entries); !plan.ok()) return std::string(plan.status().message());
  std::string beliefs;
  for (const input::Entry& entry : *entries) beliefs += TextOf(entry.belief) + "\n";
  return beliefs;
}

TEST(BeliefFile, ReadsTheSameHoweverItWasSaved) {
  const std::string first = kFirst;
  const std::string clean = Parsed(first + "\n" + kSecond + "\n");
  ASSERT_THAT(Lines(clean), ElementsAre(HasSubstr("confidence: 0.9"), HasSubstr(R"(depends_on { id: "1" })")));
  const std::u16string wide =
      u"\uFEFF"
      uR"({"id":"1","kind":"observation","statement":"RMS ≈ 1","confidence":0.9}
      {"kind":"inference","statement":"Fine","depends_on":["1"],"claims":["ok"]})";
  for (const std::string& file : {
           "\uFEFF" + first + "\r\n\r\n  " + kSecond,
           first + "\r" + kSecond + "\r",
           first + "\n\uFEFF" + kSecond,
           "```json\n# seen\n" + first + " // once\n" + kSecond + "\n```",
           "[" + first + "," + kSecond + ",]",
           "[" + first + "]\n[" + kSecond + "]",
           Json::array({Json::parse(first), Json::parse(kSecond)}).dump(2, ' ', /*ensure_ascii=*/true),
           std::string(reinterpret_cast<const char*>(wide.data()), 2 * wide.size()),
           std::string(R"({"ID":1,"Kind":"OBSERVATION","Statement":"RMS ≈ 1","confidence":"0.9","source":null}
               {"kind":"BELIEF_KIND_INFERENCE","statement":"Fine","dependsOn":1,"claims":"ok","affects":[]})"),
       }) {
    EXPECT_EQ(Parsed(file), clean) << file;
  }
}

TEST(BeliefFile, AnErrorNamesItsLineAndField) {
  const std::pair<std::string, const char*> cases[] = {
      {R"("confidence":"high"})", "line 3: confidence must be a number from 0 to 1, not \"high\""},
      {R"("confidence":1.5})", "line 3: confidence must be a number from 0 to 1"},
      {R"("confidence":"NaN"})", "line 3: confidence must be a number from 0 to 1"},
      {R"("confidence":NaN})", "line 3: not valid JSON at or after confidence"},
      {R"("confidence":1e999})", "line 3: not valid JSON at or after confidence"},
      {R"("confidence":true})", "line 3: confidence cannot be true or false"},
      {"\r\n\"depends_on\":[{\"id\":\"1\",\r\n\"strength\":0\r\n}]}", "line 5: depends_on.strength must be"},
      {R"("depends_on":[{"type":"causal"}]})", "line 3: depends_on needs an id"},
      {R"("depends_on":[{"id":"1","type":7}]})", "line 3: depends_on.type must be implication,"},
      {R"("depends_on":[null]})", "line 3: depends_on cannot hold null"},
      {R"("depend_on":["1"]})", "line 3: a belief has no field \"depend_on\"; it takes id, statement,"},
      {R"("Kind":"action"})", "line 3: kind is given twice"},
      {R"("source":"ls"})", "line 3: source must be an object"},
      {R"("source":{"assumed":{},"execution":{}}})", "line 3: source.execution cannot be combined"},
      {R"("claims":)" + std::string(100'000, '['), "line 3: claims cannot hold a list"},
      {"\"id\":\"caf\xe9\"}", "ill-formed UTF-8"},
      {R"("id":"1"})", "line 3: id \"1\" is taken by another belief, on line 1"},
      {R"("id":"me","depends_on":["me"]})", "line 3: depends_on closes a cycle: me -> me"},
      {"\"id\":\"cut\"\n{}", "line 4: not valid JSON at or after id in the belief that begins on line 3"},
      {"\"id\":\"x\"}\n{\"kind\":\"action\"}", "line 4: statement is missing"},
      {"\"id\":\"x\"}\n{\"statement\":\"s\"}", "line 4: kind is missing"},
      {"\"id\":\"x\"}\nid,kind", "line 4: expected a belief"},
      {"\"id\":\"x\"}\n[", "line 4: the array is never closed"},
  };
  for (const auto& [ending, complaint] : cases) {
    EXPECT_THAT(Parsed(kFirst + ("\n\n"
                                 R"({"kind":"action","statement":"s",)" +
                                 ending)),
                HasSubstr(complaint));
  }
}

TEST(BeliefFile, ADamagedFilePassesTheFuzzersChecks) {
  const std::string sound =
      kFirst + std::string(R"({"id":"2","kind":"action","statement":"s","confirms":"n3"})") + "\n" + Chain(4) + kSecond;
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string file = sound;
    for (int edit = 0; edit <= round % 3; ++edit) {
      const size_t place = random() % file.size();
      const size_t length = random() % 4;
      const size_t source = random() % sound.size();
      file.replace(place, length, sound, source, random() % 12);
    }
    LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(file.data()), file.size());
    accepted += ParseBeliefFile(file).ok();
  }
  EXPECT_GT(accepted, 50) << "some damage must get as far as the plan";
}

std::vector<std::vector<size_t>> Batches(const std::string& file, size_t beliefs_and_edges) {
  std::vector<std::vector<size_t>> batches;
  const auto plan = PlanImport(ParseBeliefFile(file).value(), {.beliefs_and_edges = beliefs_and_edges});
  for (const input::Batch& batch : plan.value()) batches.push_back(batch.entries);
  return batches;
}

TEST(ImportPlan, KeepsTheOrderExceptForAPremiseThatWouldComeTooLate) {
  const std::string file = R"({"id":"a","kind":"inference","statement":"s","depends_on":["d"]}
                              {"id":"b","kind":"action","statement":"s"}
                              {"id":"c","kind":"action","statement":"s"}
                              {"id":"d","kind":"action","statement":"s"})";
  EXPECT_THAT(Batches(file, 5), ElementsAre(ElementsAre(0, 1, 2, 3)));
  EXPECT_THAT(Batches(file, 3), ElementsAre(ElementsAre(0, 3), ElementsAre(1, 2)));
}

TEST(ImportPlan, MovesUpWhatABeliefRefutesConfirmsOrReverts) {
  for (const std::string field : {"refutes", "confirms", "reverts"}) {
    const std::string file = R"({"id":"a","kind":"action","statement":"s",")" + field + R"(":"c"}
                                {"id":"b","kind":"action","statement":"s"}
                                {"id":"c","kind":"action","statement":"s"})";
    EXPECT_THAT(Batches(file, 3), ElementsAre(ElementsAre(0, 2), ElementsAre(1))) << field;
  }
}

TEST(ImportPlan, KeepsAHypothesisWithThePremiseThatConfirmsIt) {
  const std::string file = R"({"id":"seen","kind":"observation","statement":"s","confirms":"idea"}
                              {"id":"other","kind":"action","statement":"s"}
                              {"id":"idea","kind":"hypothesis","statement":"s","depends_on":"seen"})";
  EXPECT_THAT(Batches(file, 1), ElementsAre(ElementsAre(0, 2), ElementsAre(1)));
}

TEST(ImportPlan, FollowsADeepChainGivenFromItsTop) {
  const Words lines = Lines(Chain(50'000));
  std::string file;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) file += *line;
  const auto batches = Batches(file, 10'000);
  EXPECT_EQ(batches.front().back(), 49'999);
  EXPECT_EQ(batches.back().front(), 0);
}

TEST(ImportPlan, RefusesToLetTheDaemonChooseAnIdThatALaterBatchUses) {
  const auto entries =
      ParseBeliefFile(R"({"kind":"action","statement":"s"} {"id":"b1","kind":"action","statement":"s"})");
  EXPECT_TRUE(PlanImport(*entries).ok());
  EXPECT_THAT(std::string(PlanImport(*entries, {.beliefs_and_edges = 1}).status().message()),
              HasSubstr("might choose b1"));
}

class Import : public CliTest {
 protected:
  // A chain of this length takes three commits.
  static constexpr int kLarge = 10'100;

  int Stored() const {
    const ProcessResult result = Try({"belief", "list", "--limit", "1", "--json"});
    return result.exit_code == 0 ? Json::parse(result.out)["total"].get<int>() : 0;
  }
};

TEST_F(Import, TheSameFileAgainChangesNothing) {
  EXPECT_EQ(Run({"import", "-", "--dry-run"}, Chain(3)), "The file is valid. Nothing was stored.\n");
  EXPECT_EQ(Run({"import", "-"}, Chain(3)), "Imported 3 beliefs into default\n");
  EXPECT_EQ(Run({"import", "-"}, Chain(4)), "Imported 1 belief into default; it had the other 3 already\n");
  EXPECT_EQ(Reply({"import", "-"}, Chain(4))["revision"], "2");
  EXPECT_THAT(ErrorOf(Try({"import", "-"}, "\n")), HasSubstr("no beliefs"));
}

TEST_F(Import, AFaultThatOnlyTheDaemonSeesNamesItsLineAndStoresNothing) {
  Words lines = Lines(Chain(200));
  lines[149] = R"({"id":"n149","kind":"inference","statement":"s","depends_on":["b999"]})";
  std::string file;
  for (const std::string& line : lines) file += line + "\n";
  EXPECT_THAT(ErrorOf(Try({"import", "-"}, file)), AllOf(HasSubstr("standard input: line 150: "), HasSubstr("b999")));
  EXPECT_THAT(Reply({"session", "list"})["sessions"], IsEmpty());
}

TEST_F(Import, ALargeFileIsCheckedToItsLastLineBeforeAnyIsStored) {
  const std::string file = Chain(kLarge) + R"({"kind":"observation","statement":"s","claims":["x = = 1"]})";
  EXPECT_THAT(ErrorOf(Try({"import", "-"}, file)), AllOf(HasSubstr("line 10101: "), HasSubstr("claim")));
  EXPECT_EQ(Stored(), 0);
}

TEST_F(Import, EvidenceAndRevertsReachAcrossTheCommitsOfALargeFile) {
  const std::string file = R"({"id":"dns","kind":"hypothesis","statement":"DNS is slow"}
                              {"id":"raise","kind":"action","statement":"Raised the limit"}
                              {"id":"busy","kind":"observation","statement":"All are busy","confirms":"pool"})" +
                           Chain(kLarge) + R"({"id":"pool","kind":"hypothesis","statement":"The pool is exhausted"}
                              {"id":"dig","kind":"observation","statement":"dig is quick","refutes":"dns"}
                              {"id":"undo","kind":"action","statement":"Lowered the limit","reverts":"raise"})";
  EXPECT_THAT(ErrorOf(Try({"import", "-"}, file + R"({"kind":"action","statement":"s","reverts":"dns"})")),
              HasSubstr("line 10105: "));
  EXPECT_EQ(Stored(), 0);
  EXPECT_THAT(Run({"import", "-"}, file), AllOf(HasSubstr("\n  pool "), HasSubstr("\n  dns ")));
  EXPECT_EQ(Reply({"belief", "show", "raise"})["belief"]["reverted_by"], "undo");
}

TEST_F(Import, RunningItAgainFinishesAnInterruptedOneAndRepeatsNoAction) {
  const std::string file = R"({"kind":"action","statement":"Restarted it"})" + Chain(kLarge);
  // The first run is cut short at a known place: by a daemon that has room for one batch only.
  daemon_.flags() = {"--max-beliefs-per-session", "10001"};
  daemon_.Restart();
  EXPECT_THAT(ErrorOf(Try({"import", "-"}, file)), HasSubstr("the same import again goes on from there"));
  const int stored = Stored();
  ASSERT_GT(stored, 0);

  daemon_.flags().clear();
  daemon_.Restart();
  const Json reply = Reply({"import", "-"}, file);
  EXPECT_EQ(reply["total_added"], kLarge + 1 - stored);
  EXPECT_EQ(reply["belief_ids"].back(), "n10099");
  EXPECT_EQ(Stored(), kLarge + 1);
}

TEST_F(Import, ShowsProgressOnATerminalOnly) {
  const TempDir folder;
  const std::string file = folder.Write("beliefs.jsonl", Chain(3));
  EXPECT_EQ(Try({"import", file}).err, "");
  // An import that must wait for its daemon lasts long enough to be seen.
  daemon_.Stop();
  EXPECT_THAT(TryOnTerminal({"import", file, "--wait", "1"}).out, AllOf(HasSubstr("Importing "), HasSubstr("█")));
}

}  // namespace
}  // namespace forge::testing
