// Each line is a belief, whose first byte picks its kind. Reading and comparing them never fails, and all that comes
// out is valid text.
#include <cstdlib>

#include "server/base/strings.h"
#include "tests/detect/investigation.h"
#include "tests/fuzz/text.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace forge;
  const std::string text = AsText(data, size);
  detect::Investigation investigation;
  for (const std::string_view line : Split(text, "\n")) {
    const auto kind = static_cast<graph::Kind>(1 + static_cast<uint8_t>(line[0]) % 5);
    const detect::Examination examination = investigation.Add({kind, std::string(line)});
    std::vector<std::string> shown = examination.notes;
    for (const detect::Finding& finding : examination.findings) shown.push_back(finding.description);
    if (!std::ranges::all_of(shown, IsText)) std::abort();
  }
  return 0;
}
