#include "server/claims/notation/notation.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace forge::claims {
namespace {

using ::testing::HasSubstr;

Claim Parsed(std::string_view text) { return ParseClaim(text, Vocabulary::BuiltIn()).value(); }

TEST(Notation, PrintsWhatItParses) {
  for (const char* text : {"rms[layer=2, tensor=mlp_gate] = 1.62",
                           "rms[layer=*] ~= 1.0",
                           "checkout.latency.p99[run=14] < 180 ms",
                           "weights in [-1.53, 1.63]",
                           "codec in {\"zstd\", \"lz4\"}",
                           "codec not in {\"zstd\", \"lz4\"}",
                           "numpy.version >= 1.26.4",
                           "cache.enabled",
                           "not listens[port=80]",
                           "header + payload + trailer = frame.size",
                           "range[layer=2] = 6.7 * range[layer=0]",
                           "sum(rows[partition=*]) = rows.total",
                           "cdn.timeout > gateway.timeout",
                           "draining and idle -> not accepting",
                           "status[path=\"/a b\"] != 200",
                           "a.end = a.start + 5 s",
                           "fuel = 3 barrels",
                           "underruns = 14 /min",
                           "höhe = 4 KiB",
                           "x = 1 * y"}) {
    EXPECT_EQ(Print(Parsed(text)), text);
  }
}

TEST(Notation, ReadsBackTheUnitThatAnEquationConvertsTo) {
  for (const std::string unit : {"ha", "km²", "ms", "KiB", "rps", "kHz", "mA", "kWh", "kPa", "km", "kg", "°C"}) {
    const std::string printed = Print(Parsed("a = b + 3 " + unit));
    EXPECT_EQ(Print(Parsed(printed)), printed) << unit;
  }
  EXPECT_EQ(Print(Parsed("a = b + 3 ha")), "a = b + 30000 m²");
}

TEST(Notation, TheLimitOfAnEquationCountsNamesAlone) {
  std::string longest = "total = part.n1";
  for (int part = 2; part < 32; ++part) longest += " + part.n" + std::to_string(part);
  EXPECT_EQ(Print(Parsed(longest + " + 5")), longest + " + 5");
  EXPECT_THAT(ParseClaim(longest + " + part.n32", Vocabulary::BuiltIn()).status().message(),
              HasSubstr("at most 32 names"));
}

TEST(Notation, OtherSpellingsMeanTheSame) {
  const std::vector<std::pair<std::string, std::string>> rows = {{"LM_Head.dtype == float32", "lm_head.dtype = FP32"},
                                                                 {"x[b=2,a=1]≥3", "x[a=1, b=2] >= 3"},
                                                                 {"flag = false", "not flag"},
                                                                 {"not x < 3", "x >= 3"},
                                                                 {"a - b = c.d", "a = b + c.d"},
                                                                 {"a / 2 < b", "0.5 * a < b"},
                                                                 {"t.p50 = 1", "t.median = 1"}};
  for (const auto& [one, other] : rows) {
    EXPECT_EQ(Parsed(one), Parsed(other)) << one;
    EXPECT_EQ(Parsed(Print(Parsed(one))), Parsed(one)) << one;
  }
}

TEST(Notation, ALoneWordIsTextAndADottedOneIsAName) {
  EXPECT_NE(Parsed("dtype = bf16").atom(), nullptr);
  EXPECT_EQ(Parsed("dtype = model.dtype").atom(), nullptr);
}

TEST(Notation, AnErrorGivesItsColumnAndAnExample) {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"", "column 1, expected a name"},         {"größe[layer 2] = 1", "column 13, expected = and a value"},
      {"rms = ", "column 7, expected a number"}, {"x in [5, 1]", "the lower end first"},
      {"a * b = 3", "claims are linear"},        {"a / 0 = b.c", "no zero factor or divisor"},
      {"a = 1 and b = 2", "separate claims"},    {"x = \"open", "a closing quote"},
      {"sum(rows) = total", "a * in the scope"}, {"a = b.c + 9e99 + 9e99", "no number past 1e100"},
  };
  for (const auto& [text, words] : rows) {
    const std::string message(ParseClaim(text, Vocabulary::BuiltIn()).status().message());
    EXPECT_THAT(message, HasSubstr(words)) << text;
    EXPECT_THAT(message, HasSubstr("A claim looks like"));
  }
}

}  // namespace
}  // namespace forge::claims
