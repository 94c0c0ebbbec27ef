// Whether two claims that were read from prose are about the same thing, and whether plainly enough for an alarm.
#pragma once

#include <cstdint>
#include <optional>

#include "server/detect/model/breach.h"
#include "server/detect/model/session_view.h"
#include "server/detect/sameness/alignment.h"

namespace forge::detect {

enum class Sameness : uint8_t { kDifferent, kDoubtful, kPlain };

// Whether two statements are the same but for these claims' values, which works in any language.
inline bool SameFrame(const claims::Claim& one, const claims::Claim& other) {
  return one.frame != 0 && one.frame == other.frame;
}

// Both claims have a single value. `overlap` is that of their topics, and `breach` the law that they would break.
Sameness JudgeSameness(const SessionView& session, BeliefClaim earlier, BeliefClaim later, const Overlap& overlap,
                       const std::optional<Breach>& breach);

// Whether a statement is one plain sentence: no label, aside or second sentence, and no step in an argument.
bool IsPlainSentence(const SessionView& session, Node belief);

}  // namespace forge::detect
