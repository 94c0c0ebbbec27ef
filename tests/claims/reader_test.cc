// Each stage of the reader alone, and then the whole.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "server/claims/english/clauses.h"
#include "server/claims/english/parse.h"
#include "server/claims/lexicon/quantities.h"
#include "server/claims/model/values.h"
#include "server/claims/understand.h"
#include "server/detect/sameness/alignment.h"

namespace forge::claims {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Texts = std::vector<std::string>;

const Vocabulary& BuiltIn() { return Vocabulary::BuiltIn(); }

Texts Tokens(std::string_view text) {
  Texts texts;
  for (const Token& token : Tokenize(text)) texts.emplace_back(token.text);
  return texts;
}

Amount AmountOf(std::string_view text) {
  const std::vector<Token> tokens = Tokenize(text);
  const Quantity quantity = ReadQuantity(tokens, BuiltIn()).value();
  EXPECT_EQ(quantity.length, tokens.size()) << text;
  return Bounded(quantity.amount, quantity.relation);
}

Reading Read(std::string_view statement, Mood mood = Mood::kStatement, const Vocabulary& vocabulary = BuiltIn()) {
  return Understand({statement, mood}, vocabulary).value();
}

using detect::Overlap;

Overlap Align(std::string_view one, std::string_view other) {
  return detect::Measure(Read(one).claims.at(0).atom()->topic, Read(other).claims.at(0).atom()->topic);
}

TEST(Tokens, KeepIdentifiersAndNumbersWhole) {
  EXPECT_THAT(Tokens("`GET /a` on eu-west-1 took 1,204.5ms (flush())"),
              ElementsAre("GET /a", "on", "eu-west-1", "took", "1,204.5ms", "(", "flush()", ")"));
  EXPECT_THAT(Tokens("1e-6, 0x1A48, 2026-01-31, 5-40"),
              ElementsAre("1e-6", ",", "0x1A48", ",", "2026-01-31", ",", "5", "-", "40"));
}

TEST(Tokens, OpenContractionsHyphensAndQuotedSettings) {
  EXPECT_THAT(Tokens("it won't, can’t be little-endian"),
              ElementsAre("it", "will", "not", ",", "can", "not", "be", "little", "endian"));
  EXPECT_THAT(Tokens("`port: 80`"), ElementsAre("port", ":", "80"));
}

TEST(Quantities, ManySpellingsOfOneAmount) {
  const std::vector<std::tuple<double, std::string, Texts>> rows = {
      {6728, "", {"6728", "6,728", "0x1A48", "6_728", "6.728e3", "6.728k"}},
      {12, "", {"twelve", "a dozen"}},
      {2e6, "m²", {"2 km²", "2km²", "200 ha", "2,000,000 m²"}},
      {25e6, "", {"25M", "25 million", "twenty five million"}},
      {0.25, "", {"25%", "25 percent", "0.25", ".25"}},
      {370, "s", {"370 s", "6m 10s", "6m10s", "6 minutes 10 seconds", "370000ms"}},
      {4294967296, "B", {"4Gi", "4 GiB", "4096 MiB", "4294967296 bytes"}},
      {200, "/s", {"200 rps", "200 req/s", "200 requests per second", "12,000 req/min", "200 Hz"}},
      {125000, "B/s", {"1 Mbps", "1 Mbit/s", "125 kB/s"}},
      {-1.5, "", {"-1.5", "−1.5"}},
      {20, "USD", {"$20", "20 dollars", "2000 cents"}},
  };
  for (const auto& [value, unit, spellings] : rows) {
    for (const std::string& spelling : spellings) {
      EXPECT_DOUBLE_EQ(AmountOf(spelling).low, value) << spelling;
      EXPECT_EQ(AmountOf(spelling).unit, unit) << spelling;
    }
  }
}

TEST(Quantities, NamesAreNoNumbers) {
  for (const char* name : {"8c1f2ab", "10.0.0.1", "3rd", "half", "1e999"}) {
    EXPECT_FALSE(ReadQuantity(Tokenize(name), BuiltIn())) << name;
  }
}

TEST(Values, AgreeDifferOrAreNoise) {
  using enum Agreement;
  const std::vector<std::tuple<std::string, std::string, Agreement>> rows = {
      {"223673856", "223673860", kConflict},
      {"1.623", "1.629", kNoise},
      {"428 MB", "428,094,816 bytes", kAgree},
      {"64 MB", "64 MiB", kAgree},
      {"1024 MB", "1 GB", kAgree},
      {"64 MB", "70 MiB", kConflict},
      {"about 250 ms", "270 ms", kAgree},
      {"about 250 ms", "280 ms", kConflict},
      {"under 350", "350", kConflict},
      {"at most 350", "350", kAgree},
      {"5-40 ms", "18 ms", kAgree},
      {"between 200 and 400 MiB", "1.4 GiB", kConflict},
      {"3 or more", "2", kConflict},
      {"v1.9 or later", "1.10.2", kAgree},
      {"v3.11", "3.11.4", kAgree},
      {"3.0.13", "3.0.2", kConflict},
      {"4 hours", "5 hours", kConflict},
      {"5 s", "5 MB", kIncomparable},
      {"40%", "40", kIncomparable},
  };
  for (const auto& [one, other, agreement] : rows) {
    EXPECT_EQ(Compare(AmountOf(one), AmountOf(other)), agreement) << one << " and " << other;
    EXPECT_EQ(Compare(AmountOf(other), AmountOf(one)), agreement) << other << " and " << one;
  }
}

TEST(Clauses, PartOnlyWhereEachSideSaysSomething) {
  const auto count = [](std::string_view text) { return Clauses(LookUp(text, BuiltIn())).size(); };
  EXPECT_EQ(count("In run 7, threads 9 and 14 are blocked"), 1);
  EXPECT_EQ(count("auth took 120 ms, database 0.6 s and render 350 ms"), 3);
}

TEST(Clauses, HaveNoWordBeforeTheirFirst) {
  const std::vector<Word> words = LookUp("the cache is on and the codec is zstd", BuiltIn());
  const Clause clause = Parse(Words(words).subspan(5));
  EXPECT_EQ(clause.Before(words[6]).text, "the");
  EXPECT_EQ(clause.Before(words[5]).text, "");
  EXPECT_EQ(clause.Before(words[1]).text, "");
}

TEST(Clauses, FindTheVerbAmongNounsThatCouldBeOne) {
  const auto verb = [](std::string_view text) {
    const std::vector<Word> words = LookUp(text, BuiltIn());
    return words[FindVerb(words).value()].text;
  };
  EXPECT_EQ(verb("the read timeout is long"), "is");
  EXPECT_EQ(verb("the build logs show a warning"), "show");
  EXPECT_EQ(verb("the job never runs twice"), "runs");
}

TEST(Alignment, TellsRivalsFromFullerDescriptions) {
  EXPECT_TRUE(Align("Layer 2 RMS is 1.0", "Layer 3 RMS is 1.6").clash);
  EXPECT_TRUE(Align("The connect timeout is 2 s", "The read timeout is 30 s").rivals);
  EXPECT_TRUE(Align("`user_events` has 88 rows", "`user_events_daily` has 41 rows").rivals);
  const Overlap reworded = Align("The header size is 24 bytes", "The size of the header is 32 bytes");
  EXPECT_EQ(reworded.first.all() + reworded.second.all(), 0);
}

TEST(Reader, ShowsWhatItReadInNotation) {
  const std::vector<std::pair<std::string, Texts>> rows = {
      {"Layer 2 weights have RMS=1.62 and range [-1.53, 1.63]",
       {"weights.rms[layer=2] = 1.62", "range[layer=2] in [-1.53, 1.63]"}},
      {"In run 14, `/checkout` p99 was under 180 ms", {"checkout.p99[run=14] < 180 ms"}},
      {"The cache isn't enabled", {"not cache_enabled"}},
      {"The cache is disabled", {"cache_disabled"}},
      {"The KV cache is kept in half precision", {"kv_cache = \"fp16\""}},
      {"The CDN timeout exceeds the gateway timeout", {"cdn_timeout > gateway_timeout"}},
      {"If the node is draining, it is not accepting", {"node_draining -> not accepting"}},
  };
  for (const auto& [statement, claims] : rows) EXPECT_EQ(ReadAs(Read(statement)), claims) << statement;
}

TEST(Reader, QuestionsHedgesPlansAndCounterfactualsAssertNothing) {
  for (const char* statement :
       {"Is the timeout 30 s?", "The timeout might be 30 s", "Need to check whether the timeout is 30 s",
        "If the channel were unbounded, it would never block", "With the fix applied, the test would pass",
        "The timeout should be 30 s"}) {
    EXPECT_THAT(Read(statement).claims, IsEmpty()) << statement;
    EXPECT_TRUE(Read(statement).noncommittal) << statement;
  }
  EXPECT_THAT(ReadAs(Read("The timeout should be 30 s", Mood::kExpectation)), ElementsAre("timeout = 30 s"));
}

TEST(Reader, KeepsTheSpanOfEachClaim) {
  const std::string statement = "Größe is 4 KiB, but the header is 24 bytes";
  const Claim claim = Read(statement).claims.back();
  EXPECT_EQ(statement.substr(claim.begin, claim.end - claim.begin), "the header is 24 bytes");
}

TEST(Reader, TellsActionsThatLookFromThoseThatChange) {
  for (const char* action :
       {"Read `envoy.yaml`", "Ran the tests", "Re-ran the benchmark", "Ran `ss -ltnp`", "Captured a heap profile"}) {
    EXPECT_TRUE(Read(action, Mood::kAction).read_only) << action;
  }
  for (const char* action :
       {"Ran `pip install -U urllib3`", "Frobnicated the cache", "Checked the log and restarted it",
        "Ran the tests and set `debug` to true", "Captured the payment"}) {
    EXPECT_FALSE(Read(action, Mood::kAction).read_only) << action;
  }
}

TEST(Reader, SaysWhatAnActionImplies) {
  EXPECT_THAT(ReadAs(Read("Deleted `app.lock`", Mood::kAction)), ElementsAre("app_lock_absent"));
  EXPECT_THAT(ReadAs(Read("Raised the pool size from 10 to 50", Mood::kAction)), ElementsAre("pool = 50"));
  EXPECT_THAT(ReadAs(Read("Disabled gzip", Mood::kAction)), ElementsAre("gzip_disabled"));
  EXPECT_THAT(ReadAs(Read("Changed the loader to skip padding", Mood::kAction)), IsEmpty());
}

// A stage that was quadratic would take hours on these, and so run into the test's time limit.
TEST(Reader, LongAndPathologicalStatementsGiveBoundedReadings) {
  for (const char* unit :
       {"1 ", "a, ", "(", "`", "'x ", "not ", "x is 1. ", "if a then ", "1,", "a-", "under ", "層"}) {
    std::string statement;
    while (statement.size() < 100'000) statement += unit;
    EXPECT_LE(Read(statement).claims.size(), 24) << unit;
  }
}

TEST(Vocabulary, AUsersFileExtendsItHoweverItWasSaved) {
  for (const char* file : {"[synonyms]\nlatency: lag\n[units]\n0.05 s: tick\n",
                           "\xEF\xBB\xBF[Synonyms]\r\n\r\nLatency: LAG # slang\r\n[UNITS]\r0.05 s: Tick"}) {
    const Vocabulary vocabulary = Vocabulary::Extended(file).value();
    EXPECT_EQ(Read("lag", Mood::kStatement, vocabulary).words, Read("latency").words);
    EXPECT_DOUBLE_EQ(
        std::get<Amount>(Read("The lag is 40 ticks", Mood::kStatement, vocabulary).claims.at(0).atom()->value).low, 2);
  }
}

TEST(Vocabulary, AFaultNamesItsLine) {
  const auto fault = [](std::string_view file) { return std::string(Vocabulary::Extended(file).status().message()); };
  EXPECT_THAT(fault("a: b"), HasSubstr("line 1: a section"));
  EXPECT_THAT(fault("\n[sinonyms]"), HasSubstr("line 2: no section"));
  EXPECT_THAT(fault("[units]\r\n\r\nmany s: tick"), HasSubstr("line 3: a line of [units] looks like"));
  EXPECT_THAT(fault(std::string("\xFF\xFE[\0", 4)), HasSubstr("not UTF-8"));
}

}  // namespace
}  // namespace forge::claims
