// A deliberate fault, by which .ci/lint-cpp knows that its check of locks works. Nothing builds this file.
#include "server/base/mutex.h"

struct Counter {
  void Add() { ++count; }

  forge::Mutex mutex;
  int count ABSL_GUARDED_BY(mutex) = 0;
};
