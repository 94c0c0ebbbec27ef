// Reaching a daemon: starting one, losing one, sharing one, and proving who we are.
#include <csignal>
#include <list>

#include "tests/cli/cli.h"

namespace forge::testing {
namespace {

TEST(PrivateDaemon, RacingClientsStartOneAndAllTheirWritesLand) {
  NewUser user;
  std::list<Process> clients;
  for (int i = 0; i < 8; ++i) {
    clients.emplace_back(Words{kClientBinary, "belief", "add", "Ran it", "--kind", "action"}, user.options());
  }
  for (const Process& client : clients) OutputOf(client.Wait());
  EXPECT_THAT(Lines(OutputOf(user.Type("forge-client belief list"))), SizeIs(8));
  EXPECT_THAT(ReadFile(user.home() / "forge/forge.log"), Not(HasSubstr("forge-server: ")))
      << "a second one was refused";
  EXPECT_EQ(Json::parse(OutputOf(user.Type("forge-client daemon status --json")))["pid"], user.daemon());
}

TEST(PrivateDaemon, ComesBackWithItsDataAfterAStopOrAKill) {
  NewUser user;
  EXPECT_THAT(OutputOf(user.Type("forge-client daemon status")), HasSubstr("Not running"));
  // The pipe would never end if the daemon held on to it.
  OutputOf(user.Type("forge-client belief add 'Ran it' --kind action 2>&1 3>&1 | cat; forge-client daemon stop"));
  EXPECT_EQ(user.daemon(), 0);
  EXPECT_THAT(OutputOf(user.Type("forge-client belief list")), HasSubstr("Ran it"));
  ASSERT_GT(user.daemon(), 0);
  kill(user.daemon(), SIGKILL);
  ASSERT_TRUE(Eventually([&] { return user.daemon() == 0; }));
  EXPECT_THAT(OutputOf(user.Type("forge-client belief list")), HasSubstr("Ran it"));
}

TEST(PrivateDaemon, OneThatCannotStartSaysWhy) {
  NewUser user;
  EXPECT_THAT(ErrorOf(user.Type("touch data; forge-client session list"), kDaemonFailed),
              AllOf(HasSubstr("did not start"), HasSubstr("data/forge")));
}

TEST(PrivateDaemon, IsNotStartedForAnAddressOrForHelp) {
  NewUser user;
  EXPECT_THAT(ErrorOf(user.Type("forge-client session list --server unix:$HOME/absent"), kDaemonFailed),
              HasSubstr("cannot reach a daemon at unix:"));
  EXPECT_THAT(OutputOf(user.Type("forge-client --version; forge-client help belief add")),
              AllOf(::testing::ContainsRegex("^forge-client [0-9]+\\.[0-9]+"), HasSubstr("--depends-on")));
  EXPECT_EQ(user.daemon(), 0);
}

// Its socket is still there, so it stays, as a daemon does that never looks.
TEST(PrivateDaemon, OneThatIsOutOfReachIsFoundAndStopped) {
  NewUser user;
  OutputOf(user.Type("mkdir old; XDG_RUNTIME_DIR=$HOME/old forge-client belief add 'Ran it' --kind action"));
  const pid_t stranded = ListenerOf(user.home() / "old/forge/forge.sock");
  EXPECT_THAT(OutputOf(user.Type("forge-client daemon status")),
              HasSubstr("Running as process " + std::to_string(stranded) + ", but not at"));
  EXPECT_THAT(OutputOf(user.Type("forge-client daemon stop")), HasSubstr("Stopped"));
  EXPECT_THAT(OutputOf(user.Type("forge-client daemon stop")), HasSubstr("Not running"));
  EXPECT_THAT(OutputOf(user.Type("forge-client belief list")), HasSubstr("Ran it"));
}

TEST(PrivateDaemon, AnotherDaemonOnItsDataIsNamedAndLeftAlone) {
  NewUser user;
  const Process other({kServerBinary, "--listen", "unix:" + (user.home() / "own").string()}, user.options());
  OutputOf(user.Type("forge-client session list --server unix:own --wait 60"));
  EXPECT_THAT(ErrorOf(user.Type("forge-client daemon stop")), HasSubstr("not your private daemon, process "));
  EXPECT_TRUE(other.running());
}

// Leaves a belief in a data folder of which nothing is remembered.
std::string Fill(const std::string& folder, const std::string& statement) {
  return "forge-server --data-dir " + folder + " --listen unix:old 2>/dev/null & forge-client belief add " + statement +
         " --kind action --server unix:old --wait 60; kill $!; wait; ";
}

TEST(PrivateDaemon, FindsDataThatWasLeftInEitherPlace) {
  for (const char* folder : {"data/forge", ".local/share/forge"}) {
    NewUser user;
    OutputOf(user.Type(Fill(folder, "Earlier")));
    EXPECT_THAT(OutputOf(user.Type("forge-client belief list; forge-client daemon stop")), HasSubstr("Earlier"));
    EXPECT_THAT(OutputOf(user.Type("unset XDG_DATA_HOME; forge-client belief list")), HasSubstr("Earlier"));
  }
}

TEST(PrivateDaemon, KeepsToOneOfTwoDataFoldersAndNamesTheOther) {
  NewUser user;
  OutputOf(user.Type(Fill("data/forge", "Chosen") + Fill(".local/share/forge", "Other")));
  EXPECT_THAT(OutputOf(user.Type("forge-client daemon status")),
              HasSubstr("Other sessions are in " + (user.home() / ".local/share/forge").string()));
  EXPECT_THAT(OutputOf(user.Type("unset XDG_DATA_HOME; forge-client belief list")), HasSubstr("Chosen"));
}

TEST(PrivateDaemon, ATemporaryDataFolderNeitherLeadsToTheUsersNorIsRemembered) {
  NewUser user;
  const std::string script = R"(other=$(mktemp -d -p /var/tmp); trap 'rm -r "$other"' EXIT
      export TMPDIR=$HOME HOME=$other
      (unset XDG_DATA_HOME; forge-client belief add Kept --kind action; forge-client daemon stop) >/dev/null
      forge-client session list; ls ~/.local/state/forge; forge-client daemon stop >/dev/null)";
  EXPECT_THAT(Lines(OutputOf(user.Type(script))), ElementsAre(HasSubstr("No sessions"), "runtime"));
}

using Sharing = CliTest;

TEST_F(Sharing, TheSecondClientHearsOfItsConflictAndAKillChangesNothing) {
  const Json first = Add("assumption", "The pool size is 50", {"--author", "alpha"});
  Add("inference", "Requests never queue", {"--author", "alpha", "--depends-on", "b1"});
  const Json second = Add("observation", "The pool size is 10", {"--author", "beta"});
  EXPECT_EQ(second["outcome"]["opened"][0]["belief_ids"], Json({"b1", "b3"}));
  Run({"reason", "investigate", "c1", "--author", "beta"});

  const Json beliefs = Beliefs();
  const Json contradictions = OpenContradictions();
  daemon_.Restart();
  EXPECT_EQ(Beliefs(), beliefs);
  EXPECT_EQ(OpenContradictions(), contradictions);
  const Json later = Add("action", "Read the logs", {"--author", "alpha", "--seen-revision", first["revision"]});
  EXPECT_THAT(Column(later["outcome"]["news"], "contradiction_id"), ElementsAre("c1"));
}

TEST_F(Sharing, TwoWritersLoseAndRepeatNothingAcrossKills) {
  std::list<Process> writers;
  for (const char* author : {"alpha", "beta"}) {
    Words command = {"bash", "-ec", R"(for i in {1..20}; do "$@"; done)", "-"};
    for (const std::string& word :
         CommandLine({"belief", "add", "Ran it", "--kind", "action", "--wait", "60", "--author", author})) {
      command.push_back(word);
    }
    writers.emplace_back(command);
  }
  for (const char* milestone : {"Added b5 ", "Added b15 ", "Added b25 "}) {
    ASSERT_TRUE(Eventually(
        [&] { return (writers.front().out() + writers.back().out()).find(milestone) != std::string::npos; }));
    daemon_.Restart();
  }
  for (const Process& writer : writers) OutputOf(writer.Wait());
  EXPECT_THAT(Beliefs(), SizeIs(40));
}

TEST_F(Sharing, AWriteWhoseReplyNeverCameIsSettledByItsRequestId) {
  const Json first = Add("action", "Ran it", {"--request-id", "once"});
  daemon_.Restart();
  EXPECT_EQ(Add("action", "Ran it", {"--request-id", "once"}), first);

  const std::string error =
      ErrorOf(Try({"belief", "add", "Ran it", "--kind", "action", "--timeout", "0"}), kDaemonFailed);
  ASSERT_THAT(error, HasSubstr("repeat it with --request-id "));
  Add("action", "Ran it", {"--request-id", Lines(error.substr(error.rfind(' ') + 1))[0]});
  EXPECT_THAT(Beliefs(), SizeIs(2));
}

TEST_F(Sharing, AWatchResumesWithoutGapOrRepeatAndFindsSessionsMadeMeanwhile) {
  Add("action", "Before the watch");
  const Process watch(CommandLine({"watch", "--all-sessions", "--json", "--limit", "3"}));
  ASSERT_TRUE(Eventually([&] { return !watch.err().empty(); }));
  Add("action", "Seen live");
  ASSERT_TRUE(Eventually([&] { return !watch.out().empty(); }));

  watch.Signal(SIGSTOP);
  daemon_.Restart();
  Add("action", "Missed");
  Add("action", "Elsewhere", {"--session", "new"});
  watch.Signal(SIGCONT);
  Words statements;
  for (const std::string& line : Lines(OutputOf(watch.Wait())))
    statements.push_back(Json::parse(line)["events"][0]["statement"]);
  EXPECT_THAT(statements, ::testing::UnorderedElementsAre("Seen live", "Missed", "Elsewhere"));
}

class Guarded : public CliTest {
 protected:
  Guarded() : CliTest({.tcp = true, .start = false}) {}

  // A certificate for 127.0.0.1 that is its own authority, in NAME.pem and NAME.key.
  std::string Certify(const std::string& name) const {
    std::string stem = files_.path() / name;
    OutputOf(RunProcess({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                         "-subj", "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", stem + ".key",
                         "-out", stem + ".pem"}));
    return stem;
  }

  TempDir files_;
};

TEST_F(Guarded, MutualTlsNeedsTheRightAuthorityAndACertificate) {
  const std::string server = Certify("server");
  const std::string client = Certify("client");
  daemon_.flags() = {"--tls-cert", server + ".pem", "--tls-key", server + ".key", "--tls-client-ca", client + ".pem"};
  daemon_.Start();
  const auto list = [&](const std::string& authority) {
    return Try({"session", "list", "--tls-ca", authority + ".pem", "--tls-cert", client + ".pem", "--tls-key",
                client + ".key"});
  };
  EXPECT_THAT(OutputOf(list(server)), HasSubstr("No sessions"));
  EXPECT_THAT(ErrorOf(list(client), kDaemonFailed), HasSubstr("TLS"));
  EXPECT_THAT(ErrorOf(Try({"session", "list", "--tls-ca", server + ".pem"}), kDaemonFailed), HasSubstr("TLS"));
  EXPECT_THAT(ErrorOf(Try({"session", "list"}), kDaemonFailed), HasSubstr("TLS"));
  EXPECT_THAT(ErrorOf(Try({"session", "list", "--tls-cert", client + ".pem"})), HasSubstr("its key"));
}

TEST_F(Guarded, ATokenGivesItsAuthorAndItsAccess) {
  daemon_.flags() = {"--tokens",
                     files_.Write("tokens", "the-token-of-a-writer alpha write\nthe-token-of-a-reader beta read\n")};
  std::filesystem::permissions(daemon_.flags()[1], std::filesystem::perms::owner_read);
  daemon_.Start();
  const std::string writer = files_.Write("writer", "the-token-of-a-writer\r\n");
  EXPECT_EQ(Add("action", "Ran it", {"--token-file", writer, "--author", "other"})["belief"]["author"], "alpha");
  EXPECT_THAT(ErrorOf(Try({"belief", "list"})), HasSubstr("--token-file"));
  EXPECT_THAT(ErrorOf(Try({"belief", "list", "--token-file", files_.Write("odd", "two\nlines")})),
              HasSubstr("one word"));

  const ProcessOptions reader = {.environment = {{"FORGE_TOKEN", "the-token-of-a-reader"}}};
  EXPECT_THAT(OutputOf(RunProcess(CommandLine({"watch", "--from", "1", "--limit", "1"}), reader)), HasSubstr("Ran it"));
  EXPECT_THAT(ErrorOf(RunProcess(CommandLine({"belief", "retract", "b1", "--json"}), reader)),
              HasSubstr("ACCESS_DENIED"));
}

}  // namespace
}  // namespace forge::testing
