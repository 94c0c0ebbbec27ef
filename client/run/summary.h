// Counting tests from what a runner prints. summaries.txt has the patterns.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "forge/v1/belief.pb.h"

namespace forge::run {

struct Summary {
  v1::Run::Tests tests;
  std::string unit = "tests";
};

// Its memory does not grow with the output.
class SummaryReader {
 public:
  SummaryReader();
  ~SummaryReader();

  // The next piece of standard output (0) or standard error (1), which may end inside a line.
  void Read(size_t stream, std::string_view bytes);
  // Call it once, at the end.
  std::optional<Summary> Finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// Without a terminal's escape sequences.
std::string Uncoloured(std::string text);

}  // namespace forge::run
