// `ui`, and what the command line shares with the page: the past, and the latest first.
#include "tests/cli/cli.h"

namespace forge::testing {
namespace {

using Looking = CliTest;

TEST(Ui, ABrowserIsLedToThePageWithoutSeeingTheSecretInItsArguments) {
  const NewUser user;
  const std::string said = OutputOf(user.Type(R"(
    printf '#!/bin/sh\necho "$1" >~/draft; cat "$1" >>~/draft; mv ~/draft ~/opened' >xdg-open; chmod +x xdg-open
    DISPLAY=:0 PATH=$HOME:$PATH script --quiet --return --command "forge-client ui --session 'a/b&c' --author ada" /dev/null)"));
  EXPECT_THAT(said,
              ::testing::ContainsRegex("^http://127.0.0.1:[0-9]+/#secret=[0-9a-f]{48}&author=ada&session=a%2Fb%26c"));
  ASSERT_TRUE(Eventually([&] { return std::filesystem::exists(user.home() / "opened"); }));
  EXPECT_THAT(Lines(ReadFile(user.home() / "opened")),
              ElementsAre((user.home() / "forge/page.html").string(), HasSubstr(said.substr(0, said.find('&')))));
}

TEST_F(Looking, AnEarlierRevisionCanBeReadAndNotWritten) {
  TellStory();
  EXPECT_THAT(Column(Reply({"belief", "list", "--at-revision", "2"})["beliefs"], "id"), ElementsAre("b1", "b2"));
  EXPECT_THAT(Run({"session", "status", "--at-revision", "2"}), AllOf(HasSubstr("revision 2"), Not(HasSubstr("c1"))));
  for (Words refused : {Words{"belief", "retract", "b1"}, Words{"session", "export"}, Words{"session", "fork", "f"}}) {
    refused.insert(refused.end(), {"--at-revision", "2"});
    EXPECT_THAT(ErrorOf(Try(refused)), HasSubstr("only a read of one session"));
  }
}

TEST_F(Looking, SessionsCanBeListedByLastActivity) {
  for (const std::string name : {"a", "c", "b", "c"}) Add("action", "Did it", {"--session", name});
  const Json first = Reply({"session", "list", "--latest-first", "--limit", "2"});
  EXPECT_THAT(Column(first["sessions"], "name"), ElementsAre("c", "b"));
  EXPECT_THAT(Column(Reply({"session", "list", "--latest-first", "--page-token", first["next_page_token"]})["sessions"],
                     "name"),
              ElementsAre("a"));
}

}  // namespace
}  // namespace forge::testing
