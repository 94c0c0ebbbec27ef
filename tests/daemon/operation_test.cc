// The daemon as an operator meets it: starting, stopping, flags, errors, logs and metrics.

#include <sys/resource.h>

#include <future>
#include <sstream>

#include "tests/daemon/checks.h"

namespace forge::testing {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

TEST(StartTest, TheDefaultSocketAndFolderArePrivate) {
  const TempDir home;
  const Process daemon({kServerBinary},
                       {.environment = {{"XDG_RUNTIME_DIR", home.path()}, {"XDG_DATA_HOME", home.path() / "share"}}});
  ASSERT_TRUE(Eventually([&] { return daemon.err().find("event=started") != std::string::npos; })) << daemon.err();
  EXPECT_THAT(Connection("unix:" + (home.path() / "forge/forge.sock").string()).Add("s", "Settled in"), Succeeds());
  EXPECT_TRUE(fs::exists(home.path() / "share/forge/FORMAT"));
  for (const auto& entry : fs::recursive_directory_iterator(home.path())) {
    EXPECT_EQ(entry.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << entry.path();
  }
}

TEST(StartTest, ListensInSeveralPlacesAndCanShareItsSocket) {
  const std::string tcp = "127.0.0.1:" + std::to_string(FreePort());
  const Daemon daemon({.flags = {"--listen", tcp, "--socket-mode", "660"}});
  ASSERT_TRUE(Logs(daemon, "event=started"));
  EXPECT_EQ(fs::status(daemon.scratch_dir() / "socket").permissions(), fs::perms{0660});
  ASSERT_THAT(Connection(tcp).Add("s", "Came by TCP"), Succeeds());
  EXPECT_THAT(Connection(daemon.address()).Statements("s"), ElementsAre("Came by TCP"));
}

TEST(StartTest, ASecondDaemonOnTheSameFolderSocketOrPortRefuses) {
  for (const bool tcp : {false, true}) {
    const Daemon first({.tcp = tcp});
    const TempDir other;
    const std::string holder = "process " + std::to_string(first.pid());
    EXPECT_THAT(
        Refusal({kServerBinary, "--data-dir", first.data_dir(), "--listen", "unix:" + (other.path() / "s").string()}),
        AllOf(HasSubstr("the data folder"), HasSubstr(holder)));
    EXPECT_THAT(Refusal({kServerBinary, "--data-dir", other.path() / "data", "--listen", first.address()}),
                HasSubstr(tcp ? "the port is in use" : holder));
    EXPECT_FALSE(fs::exists(other.path() / "data"));
    EXPECT_THAT(Refusal({kServerBinary, "repair", "--data-dir", first.data_dir()}), HasSubstr(holder));
    EXPECT_THAT(Connection(first.address()).Add("s", "Carried on"), Succeeds());
  }
}

TEST(StartTest, ALiveSocketIsNotTakenEvenWithoutItsLockFile) {
  const Daemon first;
  fs::remove(first.scratch_dir() / "socket.lock");
  EXPECT_THAT(RefusalOf({"--listen", first.address()}), HasSubstr("in use by another program"));
  EXPECT_EQ(Connection(first.address()).Health(), "SERVING");
}

TEST(StartTest, ABadFlagGetsOneClearLine) {
  const TempDir files;
  const std::string precious = files.Write("precious", "keep me");
  for (const auto& [flags, complaint] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"--listen", "7411"}, "write unix:PATH or HOST:PORT"},
           {{"--listen", "127.0.0.1:99999"}, "write unix:PATH or HOST:PORT"},
           {{"--listen", "unix:" + precious}, "is not a socket"},
           {{"--listen", "unix:" + (files.path() / std::string(120, 'x')).string()}, "1 to 107 bytes"},
           {{"--socket-mode", "rw"}, "octal"},
           {{"--max-watchers", "-1"}, "--max-watchers"},
           {{"--max-memory-bytes", "lots"}, "--max-memory-bytes"},
           {{"--idle-time", "0"}, "--idle-time"},
           {{"--log-level", "loud"}, "--log-level"},
           {{"--vocabulary", files.Write("words", "\n\n%%% what?\n")}, "line 3"},
           {{"--frobnicate"}, "--frobnicate"},
       }) {
    EXPECT_THAT(RefusalOf(flags), HasSubstr(complaint));
  }
  EXPECT_EQ(ReadFile(precious), "keep me");
}

TEST(StartTest, SaysItsVersion) {
  const ProcessResult result = RunProcess({kServerBinary, "--version"});
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(result.out, ::testing::MatchesRegex("forge-server [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST(StartTest, TheManualNamesEveryFlag) {
  std::string manual;
  for (const std::string page : {"operating", "limits", "http", "cluster"}) {
    manual += ReadFile(FORGE_SOURCE_DIR "/docs/" + page + ".md");
  }
  std::istringstream help(RunProcess({kServerBinary, "--help"}).out);
  int flags = 0;
  for (std::string word; help >> word;) {
    if (!word.starts_with("--")) continue;
    ++flags;
    EXPECT_NE(manual.find(word), std::string::npos) << word;
  }
  EXPECT_GT(flags, 0);
}

TEST(StartTest, AVocabularyFileTeachesTheReader) {
  const TempDir files;
  const std::string words = files.Write("words", "\xEF\xBB\xBF[synonyms]\r\nflange: grommet\r\n");
  const auto conflicts = [](const Daemon& daemon) {
    return Connection(daemon.address()).Call("AddBeliefs", R"({"session": "s", "beliefs": [
        {"kind": 1, "statement": "The flange size is 24 bytes"},
        {"kind": 1, "statement": "The grommet size is 32 bytes"}]})"_json)["outcome"]["total_opened"];
  };
  EXPECT_EQ(conflicts(Daemon()), 0);
  EXPECT_EQ(conflicts(Daemon({.flags = {"--vocabulary", words}})), 1);
  const std::string pasted =
      files.Write("pasted", "\u00a0[synonyms]\u200b\n\u00a0\nflange\u202f:\u00a0grommet\u3000\n");
  EXPECT_EQ(conflicts(Daemon({.flags = {"--vocabulary", pasted}})), 1);
}

// Fills the session "s" with more than a connection's window holds, so that a stream of it blocks until it is read.
void FillPastTheWindow(const Connection& client) {
  const Json large = {{"kind", "BELIEF_KIND_ACTION"}, {"statement", std::string(16'000, 'x')}};
  client.Call("AddBeliefs", {{"session", "s"}, {"beliefs", Json(200, large)}, {"omit_results", true}});
}

TEST(StopTest, AWatcherThatHasStoppedReadingCannotKeepTheDaemonAlive) {
  Daemon daemon;
  const Connection client(daemon.address());
  FillPastTheWindow(client);
  const auto watch = client.Open("Watch", {{"session", "s"}, {"from_revision", 1}});
  ASSERT_TRUE(watch->Read());
  ASSERT_TRUE(watch->Read());
  EXPECT_EQ(daemon.Stop(), 0);
}

TEST(StopTest, SigtermEndsWatchesRemovesTheSocketAndKeepsEverything) {
  Daemon daemon;
  const Connection client(daemon.address());
  ASSERT_THAT(client.Add("s", "Wrote it down"), Succeeds());
  const auto watch = client.Open("Watch", {{"session", "s"}});
  ASSERT_TRUE(watch->Read());
  std::future<int> exit_code = std::async(std::launch::async, [&] { return daemon.Stop(); });
  EXPECT_THAT(watch->Finish(), FailsWith("UNAVAILABLE", "SHUTTING_DOWN"));
  EXPECT_EQ(exit_code.get(), 0);
  EXPECT_FALSE(fs::exists(daemon.scratch_dir() / "socket"));
  daemon.Start();
  EXPECT_THAT(Connection(daemon.address()).Statements("s"), ElementsAre("Wrote it down"));
}

TEST(StopTest, ADaemonWhoseSocketIsRemovedLeavesAndFreesItsFolder) {
  Daemon daemon;
  ASSERT_THAT(Connection(daemon.address()).Add("s", "Wrote it down"), Succeeds());
  fs::remove(daemon.scratch_dir() / "socket");
  ASSERT_TRUE(Logs(daemon, "the socket has been removed"));
  EXPECT_EQ(daemon.Stop(), 0);
  daemon.Start();
  EXPECT_THAT(Connection(daemon.address()).Statements("s"), ElementsAre("Wrote it down"));
}

TEST(CallTest, AnErrorCarriesItsReasonItemAndField) {
  const Daemon daemon;
  const Connection client(daemon.address());
  const Reply reply = client.Try("AddBeliefs", R"({"session": "s", "beliefs": [
      {"kind": 1, "statement": "Fine"}, {"kind": 1, "statement": "Too sure", "confidence": 1.5}]})"_json);
  EXPECT_THAT(reply, FailsWith("INVALID_ARGUMENT", "INVALID_FIELD"));
  EXPECT_EQ(reply.item, "2");
  EXPECT_THAT(reply.field, HasSubstr("confidence"));
  EXPECT_THAT(client.Try("ListBeliefs", {{"session", "s"}}), FailsWith("NOT_FOUND", "SESSION_NOT_FOUND"));
  // gRPC refuses metadata of over 8 KiB, and spells each of these bytes with three.
  std::string long_id;
  while (long_id.size() < 20'000) long_id += "\u00e9";
  EXPECT_NE(client.Try("ListBeliefs", {{"session", long_id}}).reason, "");
}

TEST(CallTest, LimitsFollowTheirFlags) {
  const Daemon daemon({.flags = {"--max-statement-bytes", "1KiB", "--max-request-bytes", "4096"}});
  const Connection client(daemon.address());
  EXPECT_THAT(client.Add("s", std::string(1024, 'x')), Succeeds());
  const Reply refused = client.Add("s", std::string(1025, 'x'));
  EXPECT_THAT(refused, FailsWith("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED"));
  EXPECT_THAT(refused.message, HasSubstr("statement-bytes"));
  EXPECT_THAT(client.Add("s", std::string(5000, 'x')).message, HasSubstr("4096"));
}

TEST(CallTest, AWatchThatIsCancelledOrRunsOutOfTimeFreesItsPlace) {
  const Daemon daemon({.flags = {"--max-watchers", "1"}});
  const Connection client(daemon.address());
  const Json request = {{"session", "s"}};
  std::unique_ptr<Stream> watch;
  const auto watch_starts = [&] {
    watch = client.Open("Watch", request);
    return watch->Read().has_value();
  };
  EXPECT_EQ(Connection(daemon.address(), {.timeout = 200ms}).Try("Watch", request).code, "DEADLINE_EXCEEDED");
  ASSERT_TRUE(Eventually(watch_starts));
  EXPECT_THAT(client.Try("Watch", request), FailsWith("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED"));
  watch.reset();
  EXPECT_TRUE(Eventually(watch_starts));
}

TEST(CallTest, PastTheLimitOnConcurrentCallsOnlyWatchesAndHealthChecksGoOn) {
  const Daemon daemon({.flags = {"--max-concurrent-calls", "1"}});
  const Connection client(daemon.address());
  const Json request = {{"session", "s"}};
  const auto watch = client.Open("Watch", request);
  ASSERT_TRUE(watch->Read());
  FillPastTheWindow(client);
  auto unfinished = client.Open("ExportSession", request);
  ASSERT_TRUE(unfinished->Read());

  const Reply refused = client.Add("other", "Came too soon");
  EXPECT_THAT(refused, FailsWith("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED"));
  EXPECT_THAT(refused.message, HasSubstr("concurrent-calls"));
  EXPECT_EQ(client.Health(), "SERVING");
  EXPECT_TRUE(client.Open("Watch", request)->Read());

  unfinished.reset();
  ASSERT_TRUE(Eventually([&] { return client.Add("other", "Came later").ok(); }));
  EXPECT_THAT(client.Statements("other"), ElementsAre("Came later"));
}

TEST(CallTest, OneSessionCannotTakeAllThePlaces) {
  const Daemon daemon({.flags = {"--max-concurrent-calls", "4"}});
  const Connection client(daemon.address());
  FillPastTheWindow(client);
  std::vector<std::unique_ptr<Stream>> unfinished;
  while (unfinished.size() < 3) {
    ASSERT_TRUE(unfinished.emplace_back(client.Open("ExportSession", {{"session", "s"}}))->Read());
  }
  const Reply refused = client.Add("s", "Came too soon");
  EXPECT_THAT(refused, FailsWith("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED"));
  EXPECT_THAT(refused.message, HasSubstr("its share"));
  EXPECT_THAT(client.Add("other", "Found a place"), Succeeds());
}

TEST(MonitoringTest, AHealthWatchTellsOfEachChange) {
  Daemon daemon;
  const Connection client(daemon.address());
  const auto watch = client.Open("WatchHealth", Json::object());
  EXPECT_EQ(watch->Read().value()["status"], "SERVING");
  EXPECT_EQ(client.Open("WatchHealth", {{"service", "tea"}})->Read().value()["status"], "SERVICE_UNKNOWN");
  rlimit full{0, RLIM_INFINITY};
  ASSERT_EQ(prlimit(daemon.pid(), RLIMIT_FSIZE, &full, nullptr), 0);
  EXPECT_FALSE(client.Add("s", "Found no room").ok());
  EXPECT_EQ(watch->Read().value()["status"], "NOT_SERVING");
  EXPECT_EQ(daemon.Stop(), 0);
}

TEST(MonitoringTest, HealthKnowsTheServices) {
  const Daemon daemon;
  const Connection client(daemon.address());
  EXPECT_EQ(client.Health("forge.v1.BeliefService"), "SERVING");
  EXPECT_EQ(client.Health("forge.v1.TeaService"), "NOT_FOUND");
}

TEST(MonitoringTest, EachLineOfTheLogIsOneEventWhateverCallersSend) {
  Daemon daemon({.flags = {"--log-format", "JSON", "--log-level", "debug"}});
  const Connection client(daemon.address());
  EXPECT_FALSE(client.Try("ListBeliefs", {{"session", "\"}\n\x1b[2J\u009b"}}).ok());
  ASSERT_EQ(daemon.Stop(), 0);
  std::vector<std::string> events;
  std::istringstream lines(daemon.log());
  for (std::string line; std::getline(lines, line);) {
    EXPECT_TRUE(std::all_of(line.begin(), line.end(), [](char c) { return c >= ' ' && c <= '~'; })) << line;
    events.push_back(Json::parse(line).at("event"));
  }
  EXPECT_THAT(events, ::testing::UnorderedElementsAre("listening", "started", "call", "stopping"));
}

TEST(MonitoringTest, MetricsCountCallsAndShowAnIdleSessionLeavingMemory) {
  const std::string address = "127.0.0.1:" + std::to_string(FreePort());
  const Daemon daemon({.flags = {"--metrics-listen", address, "--idle-time", "1s"}});
  const auto scrape = [&] { return RunProcess({"curl", "-sS", "--noproxy", "*", address + "/metrics"}).out; };
  const Connection client(daemon.address());
  ASSERT_THAT(client.Add("hush", "Did one thing"), Succeeds());
  ASSERT_FALSE(client.Add("hush", "").ok());
  ASSERT_TRUE(Logs(daemon, "event=evicted sessions=1"));
  EXPECT_THAT(scrape(), AllOf(HasSubstr("forge_calls_total{code=\"OK\",method=\"AddBelief\"} 1\n"),
                              HasSubstr("forge_call_seconds_count{method=\"AddBelief\"} 2\n"),
                              HasSubstr("\nforge_commits_total 1\n"), HasSubstr("\nforge_writable 1\n"),
                              HasSubstr("\nforge_sessions_in_memory 0\n"), Not(HasSubstr("hush"))));
  EXPECT_THAT(client.Statements("hush"), ElementsAre("Did one thing"));
}

}  // namespace
}  // namespace forge::testing
