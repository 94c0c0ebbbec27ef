// The data folder through the real binary: faults, damage, repair, backups and old formats.

#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>

#include <fstream>
#include <random>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "tests/daemon/checks.h"
#include "tests/faults/damage.h"

namespace forge::testing {
namespace {

namespace fs = std::filesystem;

class RecoveryTest : public ::testing::Test {
 protected:
  Connection Client() const { return Connection(daemon_.address()); }

  static std::vector<std::string> Steps(int count) {
    std::vector<std::string> steps;
    for (int step = 1; step <= count; ++step) steps.push_back("Took step " + std::to_string(step) + ".");
    return steps;
  }

  void AddSteps(int count) const {
    const Connection client = Client();
    for (const std::string& step : Steps(count)) ASSERT_THAT(client.Add("s", step), Succeeds());
  }

  // To the daemon, a limit on the size of its files is a full disk.
  void LimitFileSize(rlim_t bytes) const {
    rlimit limit{};
    ASSERT_EQ(prlimit(daemon_.pid(), RLIMIT_FSIZE, nullptr, &limit), 0);
    limit.rlim_cur = std::min(bytes, limit.rlim_max);
    ASSERT_EQ(prlimit(daemon_.pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  }

  Daemon daemon_;
};

TEST_F(RecoveryTest, ATornTailStartsUnattendedAndSaysWhatItDropped) {
  AddSteps(5);
  daemon_.Kill();
  CutOff(NewestFile(daemon_.data_dir(), ".log"), 30);
  daemon_.Start();
  EXPECT_THAT(daemon_.log(), AllOf(HasSubstr("dropped a torn last write"), HasSubstr("revision 5 of session")));
  EXPECT_EQ(Client().Statements("s"), Steps(4));
  EXPECT_EQ(Client().Add("s", "Went on").body["revision"], "5");
}

TEST_F(RecoveryTest, DamageIsRefusedByNameAndRepairSaysWhatItDropped) {
  AddSteps(9);
  daemon_.Kill();
  const fs::path wal = NewestFile(daemon_.data_dir(), ".log");
  FlipBits(wal, ReadFile(wal).find("Took step 4."));
  EXPECT_THAT(Refusal(daemon_.command()), AllOf(HasSubstr(wal.string()), HasSubstr("forge-server repair --data-dir")));

  const std::vector<std::string> repair = {kServerBinary, "repair", "--data-dir", daemon_.data_dir()};
  const ProcessResult repaired = RunProcess(repair);
  EXPECT_EQ(repaired.exit_code, 0) << repaired.err;
  EXPECT_THAT(repaired.out, HasSubstr("Dropped: revisions 4 to 9 of session \"s\""));
  EXPECT_THAT(RunProcess(repair).out, HasSubstr("is sound"));
  daemon_.Start();
  EXPECT_EQ(Client().Statements("s"), Steps(3));
}

TEST_F(RecoveryTest, AFailedWriteIsNoSuccessAndItsRetrySettlesIt) {
  AddSteps(2);
  const Connection client = Client();
  const std::string large(12'000, 'x');
  const Json options = {{"request_id", "once"}};
  LimitFileSize(8'000);
  EXPECT_THAT(client.Add("s", large, options), FailsWith("UNAVAILABLE", "OUTCOME_UNKNOWN"));
  EXPECT_EQ(client.Health(), "NOT_SERVING");
  EXPECT_EQ(client.Health("liveness"), "SERVING");
  EXPECT_EQ(client.Statements("s"), Steps(2));

  LimitFileSize(RLIM_INFINITY);
  ASSERT_TRUE(Eventually([&] { return client.Health() == "SERVING"; })) << daemon_.log();
  for (int attempt = 0; attempt < 2; ++attempt) EXPECT_EQ(client.Add("s", large, options).body["revision"], "3");
  daemon_.Restart();
  EXPECT_EQ(Client().Statements("s").size(), 3U);
}

TEST_F(RecoveryTest, ABackupRestoresWhatWasAcknowledgedBeforeIt) {
  AddSteps(3);
  const Json before = Client().Call("ListBeliefs", {{"session", "s"}});
  const std::string backup = Client().Call("CreateBackup", {{"name", "monday"}})["path"];
  EXPECT_EQ(backup, daemon_.data_dir() / "backups/monday");
  ASSERT_THAT(Client().Add("s", "Came too late"), Succeeds());
  EXPECT_THAT(Client().Try("CreateBackup", {{"name", "monday"}}), FailsWith("ALREADY_EXISTS", "ALREADY_EXISTS"));
  EXPECT_THAT(Client().Try("CreateBackup", {{"name", "../out"}}), FailsWith("INVALID_ARGUMENT", "INVALID_FIELD"));

  Daemon restored({.start = false});
  const std::vector<std::string> restore = {kServerBinary, "restore", backup, "--data-dir", restored.data_dir()};
  ASSERT_EQ(RunProcess(restore).exit_code, 0);
  EXPECT_THAT(Refusal(restore), HasSubstr("already holds data"));
  restored.Start();
  EXPECT_EQ(Connection(restored.address()).Call("ListBeliefs", {{"session", "s"}}), before);
}

TEST_F(RecoveryTest, AKillDuringABackupDoesNotBlockItsRetry) {
  AddSteps(3);
  const fs::path backups = daemon_.data_dir() / "backups";
  bool interrupted = false;
  for (int attempt = 0; attempt < 50 && !interrupted; ++attempt) {
    fs::remove_all(backups);
    fs::create_directory(backups);
    const Connection client = Client();
    const auto backup = client.Open("CreateBackup", {{"name", "monday"}});
    while (fs::is_empty(backups)) std::this_thread::yield();
    daemon_.Restart();
    interrupted = !fs::exists(backups / "monday/FORMAT");
  }
  ASSERT_TRUE(interrupted);
  EXPECT_THAT(Client().Try("CreateBackup", {{"name", "monday"}}), Succeeds());
  EXPECT_EQ(std::distance(fs::directory_iterator(backups), {}), 1);
}

TEST_F(RecoveryTest, ARepairThatKeepsNoSessionFails) {
  AddSteps(1);
  daemon_.Kill();
  FlipBits(NewestFile(daemon_.data_dir(), ".log"), 0);
  EXPECT_THAT(Refusal({kServerBinary, "repair", "--data-dir", daemon_.data_dir()}), HasSubstr("no session"));
}

TEST(FullDiskTest, TheDaemonStartsAndReadsAndADeletionMakesRoom) {
  Daemon daemon({.start = false});
  fs::create_directory(daemon.data_dir());
  if (unshare(CLONE_NEWNS) != 0 || mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      mount("tmpfs", daemon.data_dir().c_str(), "tmpfs", 0, "size=16m,mode=700") != 0) {
    GTEST_SKIP() << "it takes the right to mount a small file system";
  }
  const absl::Cleanup unmount = [&] { umount2(daemon.data_dir().c_str(), MNT_DETACH); };
  daemon.Start();
  ASSERT_THAT(Connection(daemon.address()).Add("small", "Wrote it down"), Succeeds());
  std::mt19937 random(1);
  std::string noise(16'000, ' ');
  for (const Connection client(daemon.address()); client.Health() == "SERVING";) {
    std::ranges::generate(noise, [&] { return static_cast<char>('a' + random() % 26); });
    client.Add("large", noise);
  }
  daemon.Kill();
  std::ofstream(daemon.data_dir() / "other") << std::string(16 << 20, 'x');

  daemon.Start();
  const Connection client(daemon.address());
  EXPECT_THAT(client.Statements("small"), ElementsAre("Wrote it down"));
  EXPECT_EQ(client.Add("small", "Came too soon").code, "UNAVAILABLE");
  ASSERT_THAT(client.Try("DeleteSession", {{"session", "large"}}), Succeeds());
  ASSERT_TRUE(Eventually([&] { return client.Health() == "SERVING"; })) << daemon.log();
  for (int step = 0; step < 200; ++step) ASSERT_THAT(client.Add("next", noise), Succeeds()) << step;
  daemon.Restart();
  EXPECT_THAT(Connection(daemon.address()).Statements("small"), ElementsAre("Wrote it down"));
  EXPECT_EQ(Connection(daemon.address()).Try("ListBeliefs", {{"session", "large"}}).code, "NOT_FOUND");
}

TEST_F(RecoveryTest, AWatchCannotResumeInAHistoryThatWasWrittenAnew) {
  AddSteps(2);
  const auto position = [&] { return Client().Open("Watch", {{"session", "s"}})->Read().value()["positions"]; };
  const Json before_backup = position();
  const std::string backup = Client().Call("CreateBackup", {{"name", "monday"}})["path"];
  ASSERT_THAT(Client().Add("s", "Was lost"), Succeeds());
  const Json after_backup = position();

  Daemon restored({.start = false});
  ASSERT_EQ(RunProcess({kServerBinary, "restore", backup, "--data-dir", restored.data_dir()}).exit_code, 0);
  restored.Start();
  const Connection client(restored.address());
  for (const char* statement : {"Was written anew", "Went on"}) ASSERT_THAT(client.Add("s", statement), Succeeds());
  EXPECT_THAT(client.Try("Watch", {{"session", "s"}, {"after", after_backup}}),
              FailsWith("FAILED_PRECONDITION", "WRONG_STATE"));
  const auto watch = client.Open("Watch", {{"session", "s"}, {"after", before_backup}});
  ASSERT_TRUE(watch->Read());
  EXPECT_EQ(watch->Read().value()["events"][0]["statement"], "Was written anew");
}

TEST_F(RecoveryTest, ANewerFormatIsRefusedByName) {
  daemon_.Kill();
  fs::copy_file(TempDir().Write("FORMAT", "forge data format 99\n"), daemon_.data_dir() / "FORMAT",
                fs::copy_options::overwrite_existing);
  EXPECT_THAT(Refusal(daemon_.command()), HasSubstr("is in data format 99"));
}

// Compares the facts, and leaves a later build free to add fields and to word its views otherwise.
void ExpectSame(const Json& now, const Json& then, const std::vector<std::string>& fields) {
  ASSERT_FALSE(then.empty());
  ASSERT_EQ(now.size(), then.size());
  for (size_t i = 0; i < then.size(); ++i) {
    for (const std::string& field : fields) {
      if (!then[i].contains(field)) continue;
      const Json facts = Json{{field, then[i][field]}}.flatten();
      const Json found = now[i].flatten();
      for (const auto& [path, value] : facts.items()) EXPECT_EQ(found.value(path, Json()), value) << i << path;
    }
  }
}

// Each sample was written by the first release of its format, with make-sample.sh. Never remake one to get this to
// pass.
class FormatTest : public ::testing::TestWithParam<std::string> {};

TEST_P(FormatTest, ItsSampleStillOpensAndTakesAllThatIsNew) {
  const fs::path sample = FORGE_SOURCE_DIR "/tests/daemon/format-" + GetParam();
  Daemon daemon({.start = false});
  fs::copy(sample / "data", daemon.data_dir(), fs::copy_options::recursive);
  daemon.Start();
  const Connection client(daemon.address());
  const auto saved = [&](const std::string& list) { return Json::parse(ReadFile(sample / (list + ".json")))[list]; };

  ExpectSame(client.ListAll("ListSessions", Json::object(), "sessions"), saved("sessions"),
             {"name", "uid", "revision", "goal", "state", "conclusion"});
  ExpectSame(client.ListAll("ListBeliefs", {{"session", "sample"}}, "beliefs"), saved("beliefs"),
             {"id",           "statement",   "kind",         "confidence", "depth",
              "state",        "source",      "claims",       "depends_on", "read_only",
              "affects",      "author",      "time",         "revision",   "retraction",
              "collapsed_by", "outdated_by", "confirmed_by", "standing",   "evidence_against",
              "evidence_for", "outcome",     "reverted_by",  "role",       "sample"});
  ExpectSame(
      client.ListAll("ListContradictions", {{"session", "sample"}, {"include_closed", true}}, "contradictions"),
      saved("contradictions"),
      {"id", "pattern", "severity", "belief_ids", "description", "explanation", "status", "status_author", "time"});
  ExpectSame(client.ListAll("ListHistory", {{"session", "sample"}}, "events"), saved("events"),
             {"kind", "revision", "time", "author", "belief_ids", "contradiction_id"});

  // What was read then is still compared now, and a request id still holds.
  const Json clash = {{"kind", 1}, {"statement", "The trailer is longer"}, {"claims", {"trailer.size = 12"}}};
  EXPECT_EQ(client.Call("AddBelief", {{"session", "sample"}, {"belief", clash}})["outcome"]["total_opened"], 1);
  const Json retry = client.Call("AddBelief", R"({
      "session": "sample", "options": {"author": "agent-1", "request_id": "first"},
      "belief": {"id": "normalize", "kind": 4, "statement": "Applied normalize_weights() to all layers"}})"_json);
  EXPECT_EQ(retry["revision"], "1");

  // An older build must refuse the folder from now on.
  EXPECT_THAT(ReadFile(daemon.data_dir() / "FORMAT"), ::testing::HasSubstr("2"));
  client.Call("UpdateBelief", {{"session", "sample"}, {"belief_id", "queue"}, {"refuted_by", {"trailer"}}});
  daemon.Stop();
  daemon.Start();
  const Connection later(daemon.address());
  EXPECT_EQ(later.Call("GetBelief", {{"session", "sample"}, {"belief_id", "queue"}})["belief"]["standing"],
            "STANDING_REFUTED");
  EXPECT_EQ(later.Call("SearchBeliefs", {{"query", "Warteschlange"}, {"all_sessions", true}})["beliefs"][0]["id"],
            "queue");
}

TEST_P(FormatTest, ItsExportStillImports) {
  const fs::path sample = FORGE_SOURCE_DIR "/tests/daemon/format-" + GetParam();
  Daemon daemon;
  const Connection client(daemon.address());
  client.Call("ImportSession", {{"session", "copy"}, {"data", absl::Base64Escape(ReadFile(sample / "export.jsonl"))}});
  ExpectSame(client.ListAll("ListBeliefs", {{"session", "copy"}}, "beliefs"),
             Json::parse(ReadFile(sample / "beliefs.json"))["beliefs"],
             {"id", "statement", "confidence", "state", "standing", "author", "time"});
}

INSTANTIATE_TEST_SUITE_P(Formats, FormatTest, ::testing::Values("1", "2"));

}  // namespace
}  // namespace forge::testing
