// Any text either fails to parse or gives a claim that survives being printed and parsed again.
#include <cstdio>
#include <cstdlib>

#include "server/claims/notation/notation.h"
#include "tests/fuzz/text.h"

namespace {

// An equation keeps only the stem of a unit that the vocabulary lacks, and a stem need not read back as itself.
bool ShowsAStem(const forge::claims::Claim& claim) {
  const auto* equation = std::get_if<forge::claims::Equation>(&claim.body);
  if (equation == nullptr || equation->unit.empty()) return false;
  const auto* unit = forge::claims::Vocabulary::BuiltIn().FindUnit(equation->unit, false);
  return unit == nullptr || unit->base != equation->unit;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace forge::claims;
  const auto claim = ParseClaim(AsText(data, size), Vocabulary::BuiltIn());
  if (!claim.ok()) return 0;
  const std::string printed = Print(*claim);
  const auto again = ParseClaim(printed, Vocabulary::BuiltIn());
  if (IsText(printed) && (ShowsAStem(*claim) || (again.ok() && Print(*again) == printed))) return 0;
  std::fprintf(stderr, "printed %s\nand then %s\n", printed.c_str(),
               again.ok() ? Print(*again).c_str() : again.status().ToString().c_str());
  std::abort();
}
