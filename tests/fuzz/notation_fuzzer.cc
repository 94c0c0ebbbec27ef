// Any text either fails to parse or gives a claim that survives being printed and parsed again.
#include <cstdio>
#include <cstdlib>

#include "server/claims/notation.h"
#include "tests/fuzz/text.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace forge::claims;
  const auto claim = ParseClaim(AsText(data, size), Vocabulary::BuiltIn());
  if (!claim.ok()) return 0;
  const std::string printed = Print(*claim);
  const auto again = ParseClaim(printed, Vocabulary::BuiltIn());
  if (IsText(printed) && again.ok() && Print(*again) == printed) return 0;
  std::fprintf(stderr, "printed %s\nand then %s\n", printed.c_str(),
               again.ok() ? Print(*again).c_str() : again.status().ToString().c_str());
  std::abort();
}
