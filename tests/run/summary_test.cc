// The readers of test counts, on what the real runners printed.
#include "client/run/summary.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/run/junit.h"
#include "tests/support/files.h"

namespace forge::run {
namespace {

using ::testing::HasSubstr;
using testing::ReadFile;

const std::string kOutput = FORGE_SOURCE_DIR "/tests/run/output/";
constexpr auto kAnyTime = std::filesystem::file_time_type::min();

std::string Counts(const v1::Run::Tests& tests) {
  return absl::StrCat(tests.passed(), " ", tests.failed(), " ", tests.skipped());
}

std::string CountsIn(std::string_view output, size_t piece = 1 << 16) {
  SummaryReader reader;
  for (size_t at = 0; at < output.size(); at += piece) reader.Read(0, output.substr(at, piece));
  const std::optional<Summary> summary = reader.Finish();
  return summary ? Counts(summary->tests) : "- - -";
}

std::string CountsOfReport(const std::string& path) {
  const auto tests = ReadJUnit({path}, kAnyTime);
  return tests.ok() ? Counts(*tests) : std::string(tests.status().message());
}

TEST(Summary, RealOutputIsCountedHoweverItArrives) {
  size_t cases = 0;
  for (const absl::string_view row : absl::StrSplit(ReadFile(kOutput + "expected.tsv"), '\n', absl::SkipEmpty())) {
    if (row[0] == '#') continue;
    const std::vector<std::string> cells = absl::StrSplit(row, '\t');
    SCOPED_TRACE(cells[0]);
    ++cases;
    const std::string expected = absl::StrCat(cells[2], " ", cells[3], " ", cells[4]);
    if (cells[0].ends_with(".xml")) {
      EXPECT_EQ(CountsOfReport(kOutput + cells[0]), expected);
      continue;
    }
    const std::string output = ReadFile(kOutput + cells[0]);
    EXPECT_EQ(CountsIn(output), expected);
    EXPECT_EQ(CountsIn(absl::StrReplaceAll(output, {{"\n", "\r\n"}}), 7), expected);
  }
  EXPECT_GT(cases, 100);
}

TEST(Summary, ALogIsNoSummary) {
  EXPECT_EQ(CountsIn("3 failed\n1 failed, 2 passed in 0.1s\n12 files copied in 0.25s\nFAIL\n--- FAIL: x (0.00s)\n"),
            "- - -");
  EXPECT_EQ(CountsIn("3 passed in 0.02s\n12 files copied in 0.25s\n"), "3 0 0");
  EXPECT_EQ(CountsIn(std::string(100'000, '=') + "\n\xff\xfe\n3 passed in 0.02s", 1000), "3 0 0");
}

TEST(Summary, TheTwoStreamsDoNotSplitEachOthersLines) {
  SummaryReader reader;
  reader.Read(0, "2 failed, 3 pas");
  reader.Read(1, "warning\n");
  reader.Read(0, "sed in 0.02s\n");
  EXPECT_EQ(Counts(reader.Finish().value().tests), "3 2 0");
}

TEST(JUnit, AReportIsReadAsUsersSaveIt) {
  const testing::TempDir folder;
  const std::string clean = ReadFile(kOutput + "junit/vitest.xml");
  for (const std::string& text : {"\uFEFF" + clean, "\n\n" + clean, absl::StrReplaceAll(clean, {{"\n", "\r\n"}})}) {
    EXPECT_EQ(CountsOfReport(folder.Write("report.XML", text)), "3 1 2");
  }
  folder.Write("second.xml", clean);
  EXPECT_EQ(CountsOfReport(folder.path()), "6 2 4");
}

TEST(JUnit, WhatIsNoReportOfThisRunIsNamed) {
  const testing::TempDir folder;
  EXPECT_THAT(CountsOfReport(folder.Write("cut.xml", "<testsuite><testcase>")), HasSubstr("cut.xml is not XML"));
  EXPECT_THAT(CountsOfReport(folder.Write("pom.xml", "<project/>")), HasSubstr("is not a JUnit report"));
  const auto later = std::filesystem::file_time_type::max();
  EXPECT_THAT(std::string(ReadJUnit({kOutput + "junit"}, later).status().message()), HasSubstr("wrote no report"));
}

}  // namespace
}  // namespace forge::run
