// What two topics share, and what each says that the other does not. sameness.h draws the conclusion.
#pragma once

#include "server/claims/model/claim.h"

namespace forge::detect {

// What one topic says that the other does not.
struct Surplus {
  int names = 0;
  int narrowing = 0;  // Words in a phrase that the two otherwise share: the "read" of "read timeout".
  int nouns = 0;      // Other words of the subject and the object.
  int verbs = 0;
  int settings = 0;
  int qualifiers = 0;
  int subjects = 0;       // Of the narrowing words and the nouns, those in the subject.
  int loose = 0;          // Names that the other has only in pieces.
  int displaced = 0;      // Shared words that play another part there, such as a subject that is its setting.
  bool contrast = false;  // It has a contrasting word.

  int core() const { return names + narrowing + nouns + verbs; }
  int all() const { return core() + settings + qualifiers + (contrast ? 1 : 0); }
};

struct Overlap {
  double shared = 0;  // About the number of words in common. A name counts for more, and a vague word for less.
  Surplus first;
  Surplus second;
  bool clash = false;     // They name different members of one kind: layer 2 and layer 3.
  bool rivals = false;    // Each has its own name, or its own modifier for a shared word: read and connect timeouts.
  bool parallel = false;  // Each has its own word in the same part of the sentence.
  bool pinned = false;    // Both name the same run, commit or time.
};

Overlap Measure(const claims::Topic& first, const claims::Topic& second);

// For written topics: the same name, and scopes that are equal or that a `*` covers. Statistics are left aside.
bool SameWrittenThing(const claims::Topic& first, const claims::Topic& second);

}  // namespace forge::detect
