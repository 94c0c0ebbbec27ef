#include "client/run/junit.h"

#include <expat.h>

#include <array>
#include <fstream>
#include <memory>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace forge::run {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t kLargestFile = uintmax_t{256} << 20;

// Writers disagree on what a suite's totals hold, so the cases are counted.
struct Tally {
  void Start(std::string_view element, const XML_Char** attributes) {
    is_junit = is_junit || element == "testsuite" || element == "testsuites";
    if (element == "failure" || element == "error") failed = true;
    if (element == "skipped") skipped = true;
    if (element != "testcase") return;
    failed = skipped = false;
    for (const XML_Char** name = attributes; *name != nullptr; name += 2) {
      const std::string_view value = name[1];
      if (std::string_view(*name) == "status" && (value == "disabled" || value == "notrun")) skipped = true;
    }
  }

  void End(std::string_view element) const {
    if (element != "testcase") return;
    if (failed) {
      tests->set_failed(tests->failed() + 1);
    } else if (skipped) {
      tests->set_skipped(tests->skipped() + 1);
    } else {
      tests->set_passed(tests->passed() + 1);
    }
  }

  v1::Run::Tests* tests = nullptr;
  bool is_junit = false;
  bool failed = false;
  bool skipped = false;
};

absl::Status ReadFile(const fs::path& path, v1::Run::Tests& tests) {
  const auto refuse = [&](const std::string& why) { return absl::InvalidArgumentError(path.string() + " " + why); };
  std::error_code unknown;
  std::ifstream file(path, std::ios::binary);
  if (!file) return refuse("cannot be read");
  if (fs::file_size(path, unknown) > kLargestFile) return refuse(absl::StrCat("is over ", kLargestFile >> 20, " MiB"));

  Tally tally{&tests};
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr), XML_ParserFree);
  XML_SetUserData(parser.get(), &tally);
  XML_SetElementHandler(
      parser.get(),
      [](void* self, const XML_Char* name, const XML_Char** attributes) {
        static_cast<Tally*>(self)->Start(name, attributes);
      },
      [](void* self, const XML_Char* name) { static_cast<Tally*>(self)->End(name); });
  file >> std::ws;  // XML allows nothing before its declaration, but a redirected report may begin with a blank line.
  for (bool last = false; !last;) {
    std::array<char, 1 << 16> piece;
    const auto size = static_cast<int>(file.read(piece.data(), piece.size()).gcount());
    last = !file;
    if (XML_Parse(parser.get(), piece.data(), size, last) != XML_STATUS_OK) {
      return refuse(absl::StrCat("is not XML: ", XML_ErrorString(XML_GetErrorCode(parser.get())), ", in line ",
                                 XML_GetCurrentLineNumber(parser.get())));
    }
  }
  return tally.is_junit ? absl::OkStatus() : refuse("is not a JUnit report: it has no <testsuite>");
}

}  // namespace

absl::StatusOr<v1::Run::Tests> ReadJUnit(const std::vector<std::string>& paths, fs::file_time_type since) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const std::string& path : paths) {
    if (fs::is_regular_file(path, absent)) files.emplace_back(path);
    for (fs::directory_iterator entry(path, absent), end; entry != end; entry.increment(absent)) {
      const bool is_xml = absl::AsciiStrToLower(entry->path().extension().string()) == ".xml";
      if (is_xml && entry->is_regular_file(absent)) files.push_back(entry->path());
    }
  }
  std::erase_if(files, [&](const fs::path& file) { return fs::last_write_time(file, absent) < since; });
  if (files.empty()) return absl::NotFoundError("the command wrote no report at " + absl::StrJoin(paths, ", "));
  v1::Run::Tests tests;
  tests.set_runner("JUnit");
  for (const fs::path& file : files) {
    if (absl::Status status = ReadFile(file, tests); !status.ok()) return status;
  }
  return tests;
}

}  // namespace forge::run
