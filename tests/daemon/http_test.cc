// The API over HTTP, and whom it keeps out. access_test.cc has the tokens and TLS.
#include "tests/daemon/checks.h"
#include "tests/daemon/curl.h"

namespace forge::testing {
namespace {

using ::testing::StartsWith;

constexpr char kAdd[] = "/forge.v1.BeliefService/AddBelief";
constexpr char kList[] = "/forge.v1.SessionService/ListSessions";
const Json kBelief = {{"session", "s"}, {"belief", {{"kind", "BELIEF_KIND_ACTION"}, {"statement", "Came in"}}}};

class Http : public ::testing::Test {
 protected:
  std::unique_ptr<Stream> Open(const std::string& method, const Json& request) const {
    return OpenOverHttp(origin_, method, request);
  }
  std::string Post(const std::string& path, const std::string& body, const Flags& headers = {},
                   const std::string& type = "application/json") const {
    Flags flags = {"--header", "Content-Type: " + type, "--data-binary", "@-"};
    for (const std::string& header : headers) flags.insert(flags.end(), {"--header", header});
    return Curl(origin_ + path, flags, body);
  }

  const std::string port_ = std::to_string(FreePort());
  const std::string origin_ = "http://127.0.0.1:" + port_;
  Daemon daemon_{{.flags = {"--http-listen", "127.0.0.1:" + port_, "--http-host", "Forge.example",
                            "--max-request-bytes", "64KiB", "--max-watchers", "1"}}};
};

TEST_F(Http, AWriteReachesAWatchAndAnExportCanBeImported) {
  const auto watch = Open("Watch", {{"session", "s"}});
  EXPECT_TRUE(watch->Read().value()["started"]);
  EXPECT_EQ(Open("AddBelief", kBelief)->Finish().body["outcome"]["totalOpened"], 0);
  EXPECT_EQ(watch->Read().value()["events"][0]["statement"], "Came in");

  const Json data = Open("ExportSession", {{"session", "s"}})->Finish().body["data"];
  const std::string pieces = Enveloped(R"({"session":"copy"})") + Enveloped(Json{{"data", data}}.dump());
  EXPECT_THAT(Post("/forge.v1.SessionService/ImportSession", pieces, {}, "application/connect+json"),
              HasSubstr("\"totalBeliefs\":1"));

  EXPECT_EQ(daemon_.Stop(), 0);
  EXPECT_THAT(watch->Finish(), FailsWith("UNAVAILABLE", "SHUTTING_DOWN"));
  EXPECT_THAT(daemon_.log(), Not(HasSubstr("abruptly")));
}

TEST_F(Http, AWatcherThatLeavesGivesUpItsPlace) {
  auto watch = Open("Watch", {{"session", "s"}});
  ASSERT_TRUE(watch->Read());
  EXPECT_THAT(Open("Watch", {{"session", "s"}})->Finish(), FailsWith("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED"));
  watch.reset();
  EXPECT_TRUE(Eventually([&] { return Open("Watch", {{"session", "s"}})->Read().has_value(); }));
}

TEST_F(Http, JsonIsTakenAsPeopleWriteIt) {
  EXPECT_THAT(Post(kList, ""), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(Post(kList, "\uFEFF{\r\n\"page_size\": 1}\r\n", {}, "Application/JSON; charset=utf-8"),
              StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(Post(kAdd, kBelief.dump(), {"Transfer-Encoding: chunked", "Expect: 100-continue"}),
              HasSubstr("HTTP/1.1 200"));
}

TEST_F(Http, ABadRequestIsToldWhatIsWrong) {
  EXPECT_THAT(
      Post(kAdd, R"({"session":"s","belief":{"kind":1}})"),
      AllOf(StartsWith("HTTP/1.1 400"), HasSubstr("forge-error-field: statement"), HasSubstr("invalid_argument")));
  for (const std::string& body : {std::string("{"), std::string(R"({"sesion":"s"})"),
                                  std::string("{\"session\":\"\xff\"}"), std::string(50'000, '[')}) {
    EXPECT_THAT(Post(kAdd, body),
                AllOf(StartsWith("HTTP/1.1 400"), HasSubstr("the JSON does not fit AddBeliefRequest")));
  }
  EXPECT_THAT(Post(kAdd, "\xff\xff", {}, "application/proto"), HasSubstr("not valid Protobuf"));
  EXPECT_THAT(Post("/forge.v1.SessionService/Watch", "{}", {}, "application/connect+json"),
              HasSubstr("its length in four bytes"));
  EXPECT_THAT(Post("/forge.v1.SessionService/AddBelief", "{}"), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(Curl(origin_ + kList), StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(Post(kList, "{}", {"Content-Encoding: gzip"}), HasSubstr("without compression"));
  EXPECT_THAT(Post(kList, "{}", {"Connect-Timeout-Ms: 0"}), HasSubstr("deadline_exceeded"));
  EXPECT_THAT(Post(kList, "{}", {"Connect-Timeout-Ms: 9999999999"}), StartsWith("HTTP/1.1 200"));
}

TEST_F(Http, ARequestPastTheLimitIsRefused) {
  const std::string large(1 << 20, ' ');
  for (const std::string header : {"Expect:", "Expect: 100-continue", "Transfer-Encoding: chunked"}) {
    EXPECT_THAT(Post(kList, large, {header}), AllOf(HasSubstr("HTTP/1.1 429"), HasSubstr("request-bytes"))) << header;
  }
  EXPECT_THAT(Post(kList, "{}", {"Cookie: " + std::string(40'000, 'x')}), StartsWith("HTTP/1.1 400"));
}

TEST_F(Http, AnotherSiteCannotCall) {
  for (const std::string& header : Flags{"Origin: http://evil.example", "Origin: http://127.0.0.1:1", "Origin: null",
                                         "Host: evil.example:" + port_, "Host: 10.0.0.1"}) {
    EXPECT_THAT(Post(kAdd, kBelief.dump(), {header}), StartsWith("HTTP/1.1 403")) << header;
    EXPECT_THAT(Curl(origin_, {"--header", header}), StartsWith("HTTP/1.1 403")) << header;
  }
  EXPECT_THAT(Post(kAdd, kBelief.dump(), {}, "text/plain"), StartsWith("HTTP/1.1 415"));
  EXPECT_THAT(Post(kList, "{}", {"Origin: " + origin_}), HasSubstr("\"sessions\":[]"));
  EXPECT_THAT(Post(kList, "{}", {"Host: forge.example", "Origin: https://forge.example"}), StartsWith("HTTP/1.1 200"));
}

TEST_F(Http, ThePageComesWithItsPolicy) {
  EXPECT_THAT(Curl(origin_ + "/?x"),
              AllOf(HasSubstr("Content-Security-Policy: default-src 'none'"), HasSubstr("page.js")));
  EXPECT_THAT(Curl(origin_ + "/page.js"), HasSubstr("Content-Type: text/javascript"));
  EXPECT_THAT(Curl(origin_ + "/../FORMAT", {"--path-as-is"}), StartsWith("HTTP/1.1 404"));
  EXPECT_EQ(Connection(daemon_.address()).Call("OpenPage", Json::object()),
            (Json{{"url", "http://forge.example:" + port_ + "/"}, {"secret", ""}}));
}

TEST(PrivatePage, NeedsASecretThatEndsWithTheDaemon) {
  Daemon daemon;
  const auto open = [&] { return Connection(daemon.address()).Call("OpenPage", Json::object()); };
  const auto list = [](const Json& page, const Flags& flags) {
    const std::string url = page["url"];
    return OpenOverHttp(url.substr(0, url.size() - 1), "ListSessions", Json::object(), flags)->Finish();
  };
  const Json first = open();
  EXPECT_EQ(open(), first);
  EXPECT_THAT(list(first, Bearer(first["secret"])), Succeeds());
  EXPECT_THAT(list(first, {}), FailsWith("UNAUTHENTICATED", "BAD_TOKEN"));
  EXPECT_THAT(daemon.log(), Not(HasSubstr(first["secret"].get<std::string>())));
  daemon.Restart();
  EXPECT_THAT(list(open(), Bearer(first["secret"])), FailsWith("UNAUTHENTICATED", "BAD_TOKEN"));
}

TEST(PrivatePage, IsNotForADaemonThatOthersCanReach) {
  const Daemon daemon({.tcp = true});
  EXPECT_THAT(Connection(daemon.address()).Try("OpenPage", Json::object()).message, HasSubstr("--http-listen"));
}

}  // namespace
}  // namespace forge::testing
