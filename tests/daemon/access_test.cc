// Who gets in: tokens, TLS, and where the daemon agrees to listen.

#include <csignal>
#include <set>

#include "tests/daemon/checks.h"
#include "tests/daemon/curl.h"

namespace forge::testing {
namespace {

namespace fs = std::filesystem;

constexpr char kAdmin[] = "admin-token-0123456789";
constexpr char kReader[] = "reader-token-0123456789";
constexpr char kOurs[] = "ours-token-0123456789";
constexpr char kTheirs[] = "theirs-token-0123456789";
constexpr char kTokenFile[] =
    "admin-token-0123456789   admin  write\n"
    "reader-token-0123456789  reader read\n"
    "ours-token-0123456789    us     write ours/\n"
    "theirs-token-0123456789  them   write theirs/\n";

// A request for each method, which succeeds when they are sent in this order. All but the first three name the session
// ours/s unless they name another.
const Json kRequests = R"([
  ["CreateBackup", {}],
  ["ListSessions", {}],
  ["OpenPage", {}],
  ["AddBelief", {"belief": {"id": "a", "kind": 1, "statement": "The sky is grey"}}],
  ["AddBeliefs", {"beliefs": [{"id": "b", "kind": 1, "statement": "Lawns need water"},
                              {"id": "c", "kind": 3, "statement": "Owls hunt"}]}],
  ["GetBelief", {"belief_id": "a"}],
  ["ListBeliefs", {}],
  ["SearchBeliefs", {"query": "sky"}],
  ["UpdateBelief", {"belief_id": "a", "confidence": 0.9}],
  ["UpdateInvestigation", {"goal": "Why is the sky blue?"}],
  ["RetractBelief", {"belief_id": "c", "reason": "wrong"}],
  ["RestoreBelief", {"belief_id": "c"}],
  ["ReplaceBelief", {"belief_id": "c", "reason": "vague", "successor": {"statement": "Owls hunt at night"}}],
  ["AddDependencies", {"edges": [{"belief_id": "b", "depends_on": {"id": "a"}}]}],
  ["TraceBelief", {"belief_id": "b"}],
  ["GetImpact", {"belief_id": "a"}],
  ["FindPaths", {"from_id": "b", "to_id": "a"}],
  ["RemoveDependency", {"belief_id": "b", "depends_on_id": "a"}],
  ["PreviewConfidence", {"belief_id": "a"}],
  ["ListFoundations", {}],
  ["ListWeakPoints", {}],
  ["RenderGraph", {}],
  ["ListClaimNames", {}],
  ["CheckBelief", {"belief": {"kind": 1, "statement": "The sky is blue"}}],
  ["ScanSession", {}],
  ["FindRelatedBeliefs", {"belief_id": "a"}],
  ["ReportContradiction", {"belief_ids": ["a", "b"], "description": "it rains"}],
  ["ListContradictions", {}],
  ["GetContradiction", {"contradiction_id": "c1"}],
  ["InvestigateContradiction", {"contradiction_id": "c1"}],
  ["IgnoreContradiction", {"contradiction_id": "c1", "reason": "harmless"}],
  ["ReopenContradiction", {"contradiction_id": "c1"}],
  ["ResolveContradiction", {"contradiction_id": "c1", "reason": "explained"}],
  ["GetSessionStatus", {}],
  ["UpdateSettings", {"threshold": 0.8}],
  ["Watch", {}],
  ["ListHistory", {}],
  ["CreateCheckpoint", {"name": "here"}],
  ["ListCheckpoints", {}],
  ["ForkSession", {"new_session": "ours/fork"}],
  ["ExportSession", {}],
  ["ImportSession", {"session": "ours/import"}],
  ["DeleteSession", {}]
])"_json;

class TokenTest : public ::testing::Test {
 protected:
  Connection As(const std::string& token) const { return Connection(daemon_.address(), {.token = token}); }

  const std::string http_ = "127.0.0.1:" + std::to_string(FreePort());
  TempDir files_;
  Daemon daemon_{
      {.flags = {"--tokens", files_.Write("tokens", kTokenFile), "--log-level", "debug", "--http-listen", http_}}};
};

class EitherTransport : public TokenTest, public ::testing::WithParamInterface<std::string> {
 protected:
  std::unique_ptr<Stream> Open(const std::string& token, const std::string& method, const Json& request) const {
    if (GetParam() == "gRPC") return As(token).Open(method, request);
    return OpenOverHttp("http://" + http_, method, request, token.empty() ? Flags() : Bearer(token));
  }

  // A watch has succeeded once it has started.
  Reply Attempt(const std::string& token, const std::string& method, const Json& request) const {
    const std::unique_ptr<Stream> call = Open(token, method, request);
    return method == "Watch" && call->Read() ? Reply{.code = "OK"} : call->Finish();
  }
};

INSTANTIATE_TEST_SUITE_P(Tokens, EitherTransport, ::testing::Values("gRPC", "HTTP"),
                         [](const auto& row) { return row.param; });

TEST_P(EitherTransport, EveryMethodIsGuarded) {
  std::set<std::string> untested;
  std::set<std::string> writes = {"CreateBackup"};
  for (const MethodInfo& method : ApiMethods()) {
    untested.insert(method.name);
    if (method.takes_write_options) writes.insert(method.name);
  }
  ASSERT_THAT(As(kOurs).Add("ours/seed", "Opened the case"), Succeeds());

  for (const Json& row : kRequests) {
    const std::string method = row[0];
    SCOPED_TRACE(method);
    untested.erase(method);
    Json request = row[1];
    if (method != "CreateBackup" && method != "ListSessions" && method != "OpenPage")
      request.emplace("session", "ours/s");
    if (method == "ImportSession") request["data"] = As(kOurs).Call("ExportSession", {{"session", "ours/s"}})["data"];
    const Json before = As(kAdmin).Call("ListSessions", Json::object());

    EXPECT_THAT(Attempt("", method, request), FailsWith("UNAUTHENTICATED", "BAD_TOKEN"));
    EXPECT_THAT(Attempt("unknown-token-0123456789", method, request), FailsWith("UNAUTHENTICATED", "BAD_TOKEN"));
    if (writes.contains(method)) {
      EXPECT_THAT(Attempt(kReader, method, request), FailsWith("PERMISSION_DENIED", "ACCESS_DENIED"));
    } else {
      EXPECT_THAT(Attempt(kReader, method, request), Succeeds());
    }
    if (method == "ListSessions") {
      EXPECT_EQ(Attempt(kTheirs, method, request).body["sessions"], Json::array());
    } else if (method != "OpenPage") {
      EXPECT_THAT(Attempt(kTheirs, method, request), FailsWith("PERMISSION_DENIED", "ACCESS_DENIED"));
    }

    EXPECT_EQ(As(kAdmin).Call("ListSessions", Json::object()), before) << "a refused call changed something";
    EXPECT_THAT(Attempt(method == "CreateBackup" ? kAdmin : kOurs, method, request), Succeeds());
  }
  EXPECT_THAT(untested, ::testing::IsEmpty()) << "give each method a row in kRequests";
  EXPECT_THAT(daemon_.log(), AllOf(HasSubstr("code=UNAUTHENTICATED"), Not(HasSubstr("token-0123456789"))));
}

TEST_F(TokenTest, APrefixHoldsForForksAndForWatchingEverything) {
  const auto watch = As(kTheirs).Open("Watch", {{"all_sessions", true}, {"from_revision", 1}});
  ASSERT_TRUE(watch->Read());
  ASSERT_THAT(As(kOurs).Add("ours/s", "Kept a secret"), Succeeds());
  ASSERT_THAT(As(kTheirs).Add("theirs/s", "Minded their business"), Succeeds());
  EXPECT_EQ(watch->Read().value()["session"]["name"], "theirs/s");
  for (const char* token : {kOurs, kTheirs}) {
    EXPECT_THAT(As(token).Try("ForkSession", {{"session", "ours/s"}, {"new_session", "theirs/copy"}}),
                FailsWith("PERMISSION_DENIED", "ACCESS_DENIED"));
  }
}

TEST_F(TokenTest, APrefixHoldsForSearchAndForSimilarGoals) {
  const Connection ours = As(kOurs);
  ASSERT_THAT(ours.Add("ours/s", "Rotated the secret"), Succeeds());
  ours.Call("UpdateInvestigation", {{"session", "ours/s"}, {"goal", "Logins fail at night"}, {"cause_id", "b1"}});
  const Json search = {{"query", "secret"}, {"all_sessions", true}};
  EXPECT_EQ(ours.Call("SearchBeliefs", search)["beliefs"][0]["session"], "ours/s");
  const Json hidden = As(kTheirs).Call("SearchBeliefs", search);
  EXPECT_EQ(hidden["beliefs"], Json::array());
  EXPECT_EQ(hidden["total"], 0);
  const auto similar = [&](const std::string& token, const std::string& session) {
    return As(token)
        .Call("UpdateInvestigation", {{"session", session}, {"goal", "Logins fail at night"}})["similar"]
        .size();
  };
  EXPECT_EQ(similar(kOurs, "ours/next"), 1);
  EXPECT_EQ(similar(kTheirs, "theirs/next"), 0);
}

TEST_F(TokenTest, TheTokenNamesTheAuthor) {
  EXPECT_EQ(As(kOurs).Add("ours/s", "Signed it", {{"author", "admin"}}).body["belief"]["author"], "us");
  const Json signed_itself = {{"kind", 1}, {"statement", "Signed it again"}, {"author", "admin"}};
  EXPECT_EQ(As(kOurs).Call("AddBelief", {{"session", "ours/s"}, {"belief", signed_itself}})["belief"]["author"], "us");
}

TEST_F(TokenTest, HealthNeedsNoToken) { EXPECT_EQ(As("").Health(), "SERVING"); }

TEST_F(TokenTest, TheListOfSessionsSaysWhoIsAsking) {
  const Json reader = As(kReader).Call("ListSessions", Json::object());
  EXPECT_EQ(reader["author"], "reader");
  EXPECT_TRUE(reader["read_only"]);
  EXPECT_FALSE(As(kOurs).Call("ListSessions", Json::object())["read_only"]);
}

TEST_P(EitherTransport, SighupRevokesATokenAndEndsItsWatchButABadFileChangesNothing) {
  const auto watch = Open(kReader, "Watch", {{"session", "s"}});
  ASSERT_TRUE(watch->Read());
  files_.Write("tokens", "half a line");
  kill(daemon_.pid(), SIGHUP);
  ASSERT_TRUE(Logs(daemon_, "event=tokens_kept"));
  EXPECT_THAT(As(kReader).Try("ListSessions", Json::object()), Succeeds());

  files_.Write("tokens", std::string(kAdmin) + " admin write");
  kill(daemon_.pid(), SIGHUP);
  ASSERT_TRUE(Eventually([&] { return As(kReader).Try("ListSessions", Json::object()).code == "UNAUTHENTICATED"; }));
  ASSERT_THAT(As(kAdmin).Add("s", "Changed the locks"), Succeeds());
  EXPECT_FALSE(watch->Read());
  EXPECT_THAT(watch->Finish(), FailsWith("UNAUTHENTICATED", "BAD_TOKEN"));
}

TEST(TokenFileTest, IsTakenAsPeopleSaveIt) {
  const std::string text =
      "# token author access\r\n\r\n \tours-token-0123456789\t\"build bot\"  WRITE ours/*  # CI\r\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : text) utf16 += {c, '\0'};
  const TempDir files;
  for (const std::string& saved : {"\xEF\xBB\xBF" + text, utf16}) {
    const Daemon daemon({.flags = {"--tokens", files.Write("tokens", saved)}});
    const Connection bot(daemon.address(), {.token = kOurs});
    EXPECT_EQ(bot.Add("ours/s", "Built it").body["belief"]["author"], "build bot");
    EXPECT_THAT(bot.Add("theirs/s", "Built it"), FailsWith("PERMISSION_DENIED", "ACCESS_DENIED"));
  }
}

TEST(TokenFileTest, AMistakeIsNamedByItsLineAndNeverQuoted) {
  const TempDir files;
  for (const auto& [text, complaint] : std::map<std::string, std::string>{
           {"\nsecret-0123456789 ann", "line 2: expected TOKEN AUTHOR"},
           {"secret ann write", "line 1: a token is at least 16"},
           {"ann-of-green-gables write secret-0123456789", "line 1: the third field must be read or write"},
           {"secret-0123456789 \"ann write", "line 1: a quote is not closed"},
           {"secret-0123456789 \xE9 write", "line 1: the author and the session prefix must be"},
           {"secret-0123456789 ann read\nsecret-0123456789 bo write", "line 2: an earlier line has the same token"},
           {"# nobody yet\n", "holds no token"},
       }) {
    EXPECT_THAT(RefusalOf({"--tokens", files.Write("tokens", text)}),
                AllOf(HasSubstr(complaint), Not(HasSubstr("secret"))));
  }
  EXPECT_THAT(RefusalOf({"--tokens", files.path() / "absent"}), HasSubstr("No such file"));
  EXPECT_THAT(RefusalOf({"--tokens", files.path()}), HasSubstr("Is a directory"));
  EXPECT_THAT(RefusalOf({"--tokens", ""}), HasSubstr("empty"));
}

class TlsTest : public ::testing::Test {
 protected:
  struct Identity {
    std::string certificate;
    std::string key;
  };

  // Self-signed, and so its own authority.
  Identity MakeIdentity(const std::string& name) const {
    const Identity made = {files_.path() / (name + ".pem"), files_.path() / (name + ".key")};
    const ProcessResult result = RunProcess(
        {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
         "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1", "-out", made.certificate, "-keyout", made.key});
    EXPECT_EQ(result.exit_code, 0) << result.err;
    return made;
  }

  std::vector<std::string> TlsAnd(std::vector<std::string> flags) const {
    flags.insert(flags.end(), {"--tls-cert", server_.certificate, "--tls-key", server_.key});
    return flags;
  }

  TempDir files_;
  const Identity server_ = MakeIdentity("server");
  const std::string tokens_ = files_.Write("tokens", kTokenFile);
};

TEST_F(TlsTest, CarriesTokensAndRefusesPlainText) {
  const std::string probe = "127.0.0.1:" + std::to_string(FreePort());
  const Daemon daemon({.flags = TlsAnd({"--tokens", tokens_, "--health-listen", probe}), .tcp = true});
  ASSERT_TRUE(Logs(daemon, "event=started"));
  EXPECT_THAT(Connection(daemon.address(), {.token = kAdmin, .ca = server_.certificate}).Add("s", "Came in"),
              Succeeds());
  EXPECT_EQ(Connection(daemon.address(), {.ca = server_.certificate}).Add("s", "Knocked").code, "UNAUTHENTICATED");
  EXPECT_EQ(Connection(daemon.address(), {.token = kAdmin}).Add("s", "Shouted").code, "UNAVAILABLE");

  EXPECT_EQ(Connection(probe).Health(), "SERVING");
  EXPECT_EQ(Connection(probe, {.token = kAdmin}).Add("s", "Tried the side door").code, "UNIMPLEMENTED");
}

TEST_F(TlsTest, MutualTlsAdmitsOnlyTheAuthoritysClients) {
  const Identity known = MakeIdentity("known");
  const Daemon daemon({.flags = TlsAnd({"--tls-client-ca", known.certificate}), .tcp = true});
  const auto add_as = [&](const Identity& who) {
    return Connection(daemon.address(), {.ca = server_.certificate, .certificate = who.certificate, .key = who.key})
        .Add("s", "Came in");
  };
  EXPECT_THAT(add_as(known), Succeeds());
  EXPECT_EQ(add_as(MakeIdentity("stranger")).code, "UNAVAILABLE");
  EXPECT_EQ(add_as({}).code, "UNAVAILABLE");
}

TEST_F(TlsTest, HttpHasTheSameTls) {
  const Identity known = MakeIdentity("known");
  const std::string http = "127.0.0.1:" + std::to_string(FreePort());
  const Daemon daemon({.flags = TlsAnd({"--tls-client-ca", known.certificate, "--http-listen", http})});
  const auto list = [&](const std::string& scheme, Flags flags) {
    flags.insert(flags.end(), {"--cacert", server_.certificate});
    return OpenOverHttp(scheme + http, "ListSessions", Json::object(), flags)->Finish().code;
  };
  const Identity stranger = MakeIdentity("stranger");
  EXPECT_EQ(list("https://", {"--cert", known.certificate, "--key", known.key}), "OK");
  EXPECT_EQ(list("https://", {"--cert", stranger.certificate, "--key", stranger.key}), "UNAVAILABLE");
  EXPECT_EQ(list("https://", {}), "UNAVAILABLE");
  EXPECT_EQ(list("http://", {}), "UNAVAILABLE");
}

TEST_F(TlsTest, FilesThatDoNotFitAreNamed) {
  const auto refusal = [](const std::string& certificate, const std::string& key) {
    return RefusalOf({"--tls-cert", certificate, "--tls-key", key}, /*tcp=*/true);
  };
  EXPECT_THAT(refusal(server_.certificate, MakeIdentity("other").key), HasSubstr("other.key is not the key of"));
  EXPECT_THAT(refusal(server_.key, server_.certificate), HasSubstr("server.key holds no PEM certificate"));
  EXPECT_THAT(refusal(server_.certificate, tokens_), HasSubstr("holds no unencrypted PEM private key"));
  EXPECT_THAT(RefusalOf(TlsAnd({"--tls-client-ca", tokens_}), /*tcp=*/true), HasSubstr("holds no PEM certificate"));
  EXPECT_THAT(RefusalOf({"--tls-client-ca", server_.certificate}), HasSubstr("--tls-cert"));
  EXPECT_THAT(RefusalOf(TlsAnd({})), HasSubstr("TLS is for TCP"));
}

// A data folder that cannot be made stops each of these daemons before it listens, so none is ever reachable.
TEST_F(TlsTest, ListeningBeyondLoopbackTakesTlsAndAuthenticationOrAFlag) {
  const std::string everywhere = "0.0.0.0:" + std::to_string(FreePort());
  const auto refusal = [&](std::vector<std::string> flags, const std::string& address) {
    flags.insert(flags.begin(), {kServerBinary, "--data-dir", fs::path(tokens_) / "data", "--listen", address});
    return Refusal(flags);
  };
  EXPECT_THAT(refusal({}, everywhere),
              AllOf(HasSubstr("--tls-cert"), HasSubstr("--tokens"), HasSubstr("--allow-insecure")));
  EXPECT_THAT(refusal({}, "[::]:7411"), HasSubstr("other machines can reach"));
  EXPECT_THAT(refusal({"--tokens", tokens_}, everywhere), HasSubstr("needs TLS"));
  EXPECT_THAT(refusal(TlsAnd({}), everywhere), HasSubstr("needs authentication"));
  const std::string socket = "unix:" + (files_.path() / "socket").string();
  EXPECT_THAT(refusal({"--http-listen", everywhere}, socket), HasSubstr("needs TLS"));
  EXPECT_THAT(refusal({"--metrics-listen", everywhere}, socket), HasSubstr("--public-monitoring"));

  const auto passes_the_check = HasSubstr("cannot create the folder");
  EXPECT_THAT(refusal(TlsAnd({"--tokens", tokens_}), everywhere), passes_the_check);
  EXPECT_THAT(refusal(TlsAnd({"--tls-client-ca", server_.certificate}), everywhere), passes_the_check);
  EXPECT_THAT(refusal({"--allow-insecure"}, everywhere), passes_the_check);
  EXPECT_THAT(refusal({"--metrics-listen", everywhere, "--public-monitoring"}, socket), passes_the_check);
}

}  // namespace
}  // namespace forge::testing
