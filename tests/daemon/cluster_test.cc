// Several daemons on one database, while nothing goes wrong.

#include <set>

#include "tests/daemon/checks.h"
#include "tests/daemon/curl.h"
#include "tests/daemon/fleet.h"

namespace forge::testing {
namespace {

Json Observation(const std::string& statement) {
  return {{"kind", "BELIEF_KIND_OBSERVATION"}, {"statement", statement}};
}

ProcessResult Migrate(const std::string& from, const std::string& to) {
  return RunProcess({kServerBinary, "migrate", from, to});
}

TEST(Cluster, AnyDaemonGivesTheOwnersAnswers) {
  Fleet fleet;
  fleet.client(0).Call("AddBelief", {{"session", "s"}, {"belief", Observation("The pool size is 10")}});
  fleet.client(1).Call("AddBelief", {{"session", "s"}, {"belief", Observation("The pool size is 20")}});
  EXPECT_EQ(fleet.OwnerOf("s"), 0U);
  EXPECT_EQ(fleet.client(2).Call("ListContradictions", {{"session", "s"}})["contradictions"].size(), 1U);

  for (const char* method : {"GetSessionStatus", "ListHistory", "ExportSession"}) {
    EXPECT_EQ(fleet.client(2).Call(method, {{"session", "s"}}), fleet.client(0).Call(method, {{"session", "s"}}));
  }
  const Json orphan = {{"kind", "BELIEF_KIND_INFERENCE"}, {"statement", "So"}, {"depends_on", {{{"id", "absent"}}}}};
  const Json batch = {{"session", "s"}, {"beliefs", {Observation("Fine"), orphan}}};
  const Reply direct = fleet.client(0).Try("AddBeliefs", batch);
  const Reply relayed = fleet.client(2).Try("AddBeliefs", batch);
  EXPECT_EQ(relayed.item, "2");
  EXPECT_EQ(std::tie(relayed.code, relayed.message, relayed.reason, relayed.field),
            std::tie(direct.code, direct.message, direct.reason, direct.field));
}

TEST(Cluster, SearchesListsAndWatchesCoverEveryDaemonsSessions) {
  Fleet fleet;
  const auto watch = fleet.client(2).Open("Watch", {{"all_sessions", true}});
  ASSERT_TRUE(watch->Read());
  Json search = {{"all_sessions", true}, {"query", "proxy"}, {"page_size", 1}};
  for (size_t number = 0; number < Fleet::kSize; ++number) {
    const std::string session = "s" + std::to_string(number);
    ASSERT_THAT(fleet.client(number).Add(session, "Restarted the proxy"), Succeeds());
    const Connection next = fleet.client((number + 1) % Fleet::kSize);
    EXPECT_EQ(next.Call("SearchBeliefs", search)["total"], number + 1);
    EXPECT_EQ(next.Call("ListSessions", Json::object())["total"], number + 1);
    EXPECT_EQ(watch->Read().value()["session"]["name"], session);
  }

  std::set<std::string> found;
  for (size_t number = 0; number < Fleet::kSize; ++number) {
    const Json page = fleet.client(number).Call("SearchBeliefs", search);
    found.insert(page["beliefs"][0]["session"].get<std::string>());
    search["page_token"] = page["next_page_token"];
  }
  EXPECT_THAT(found, ElementsAre("s0", "s1", "s2"));

  fleet.client(0).Call("DeleteSession", {{"session", "s1"}});
  EXPECT_EQ(watch->Read().value()["events"][0]["kind"], "EVENT_KIND_SESSION_DELETED");
  fleet.client(1).Call("ForkSession", {{"session", "s0"}, {"new_session", "s1"}});
  EXPECT_THAT(fleet.client(2).Statements("s1"), ElementsAre("Restarted the proxy"));
}

TEST(Cluster, ARelayedCallKeepsItsTokensAuthorAndPrefix) {
  const TempDir secrets;
  const std::string token = "0123456789abcdef";
  Fleet fleet({.flags = {"--tokens", secrets.Write("tokens", token + " ada write team/\n")}});
  ASSERT_THAT(fleet.client(0, {.token = token}).Add("team/s", "First"), Succeeds());
  const Connection other = fleet.client(1, {.token = token});
  EXPECT_EQ(other.Add("team/s", "Second", {{"author", "forged"}}).body["belief"]["author"], "ada");
  EXPECT_THAT(other.Try("ForkSession", {{"session", "team/s"}, {"new_session", "outside"}}),
              FailsWith("PERMISSION_DENIED", "ACCESS_DENIED"));
  EXPECT_THAT(fleet.client(1).Add("team/s", "Third"), FailsWith("UNAUTHENTICATED", "BAD_TOKEN"));
}

TEST(Cluster, ThePeerPortAdmitsOnlyWhoHasTheKeyFromTheDatabase) {
  Fleet fleet;
  const TempDir files;
  const auto reaches = [&](size_t holder_of) {
    const std::string address = fleet.PeerAddress(0);
    const std::string keys = fleet.primary().Query("SELECT certificate || key FROM forge.daemons WHERE address = '" +
                                                   fleet.PeerAddress(holder_of) + "'");
    return RunProcess({"curl", "--silent", "--noproxy", "*", "--insecure", "--http2", "--cert",
                       files.Write("keys", keys), "--header", "content-type: application/grpc", "--header",
                       "te: trailers", "--data", "", "https://" + address + "/forge.peer.Peer/Relay"})
               .exit_code == 0;
  };
  EXPECT_TRUE(reaches(0));
  EXPECT_FALSE(reaches(1));
}

TEST(Cluster, HttpIsRelayedToo) {
  Fleet fleet;
  const std::string http = "127.0.0.1:" + std::to_string(FreePort());
  fleet.daemon(1).flags().push_back("--http-listen=" + http);
  fleet.daemon(1).Restart();
  ASSERT_THAT(fleet.client(0).Add("s", "First"), Succeeds());
  const Json request = {{"session", "s"}, {"belief", Observation("Second")}};
  EXPECT_THAT(OpenOverHttp("http://" + http, "AddBelief", request)->Finish(), Succeeds());
  EXPECT_EQ(fleet.OwnerOf("s"), 0U);
  EXPECT_THAT(fleet.client(0).Statements("s"), ElementsAre("First", "Second"));
}

TEST(Cluster, ADataFolderMovesInAndBackWithItsUidsRevisionsAndRequestIds) {
  Postgres database;
  database.Start();
  Daemon lone;
  const Json first = Connection(lone.address()).Add("s", "First", {{"request_id", "r1"}}).body;
  const Json listed = Connection(lone.address()).Call("ListSessions", Json::object());
  EXPECT_THAT(Migrate(lone.data_dir(), database.url()).err, HasSubstr("in use"));
  lone.Stop();
  ASSERT_THAT(Migrate(lone.data_dir(), database.url()).out, HasSubstr("Commits copied: 1"));

  const TempDir backups;
  Daemon shared({.flags = {"--backup-dir", backups.path()}, .store = database.url()});
  const Connection client(shared.address());
  EXPECT_EQ(client.Call("ListSessions", Json::object()), listed);
  EXPECT_EQ(client.Add("s", "First", {{"request_id", "r1"}}).body, first);
  const Json second = client.Add("s", "Second", {{"request_id", "r2"}}).body;
  const std::string backup = client.Call("CreateBackup", Json::object())["path"];
  EXPECT_THAT(Migrate(database.url(), lone.data_dir()).err, HasSubstr("stop them all first"));
  shared.Stop();
  ASSERT_THAT(Migrate(database.url(), lone.data_dir()).out, HasSubstr("Commits copied: 1"));
  EXPECT_THAT(Migrate(backup, lone.data_dir()).out, HasSubstr("Sessions: 1\nCommits copied: 0"));

  lone.Start();
  EXPECT_EQ(Connection(lone.address()).Add("s", "Second", {{"request_id", "r2"}}).body, second);
  EXPECT_THAT(Connection(lone.address()).Statements("s"), ElementsAre("First", "Second"));
}

TEST(Cluster, NoRefusalToStartRepeatsAPassword) {
  Postgres database;
  database.Start();
  const std::string place = "@127.0.0.1:" + std::to_string(database.port()) + "/postgres";
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes = {
      {{"--store", "postgresql://forge:hunter2" + place}, "password authentication failed"},
      {{"--store", "postgresql://forge:hunter2%" + place}, "malformed"},
      {{"--store", "postgresql://forge:a@hunter2" + place}, "malformed"},
      {{"--store", "postgresql://forge:hunter2/a" + place}, "malformed"},
      {{"--store", "host=127.0.0.1 password=hunter2"}, "postgresql://"},
      {{"--stor", "postgresql://forge:hunter2" + place}, "not expected"},
      {{"--data-dir", "postgresql://forge:hunter2" + place}, "--store"},
      {{"migrate", "postgre://forge:hunter2" + place, "folder"}, "postgresql://"}};
  const TempDir scratch;
  for (auto [words, cause] : mistakes) {
    words.insert(words.begin(), {kServerBinary, "--listen", "unix:" + (scratch.path() / "socket").string()});
    EXPECT_THAT(Refusal(words), AllOf(HasSubstr(cause), Not(HasSubstr("hunter2"))));
  }
}

}  // namespace
}  // namespace forge::testing
