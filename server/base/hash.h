// Hashes that are stored in the log, and so may never change, as the standard ones do between builds.
#pragma once

#include <cstdint>
#include <string_view>

namespace forge {

inline constexpr uint64_t kEmptyHash = 0xcbf29ce484222325;

// FNV-1a, going on from `hash`.
constexpr uint64_t StableHash(std::string_view bytes, uint64_t hash = kEmptyHash) {
  for (const char byte : bytes) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

// The same with a zero byte to end the word, so that "a", "bc" differs from "ab", "c".
constexpr uint64_t HashWord(std::string_view word, uint64_t hash = kEmptyHash) {
  return StableHash({"\0", 1}, StableHash(word, hash));
}

}  // namespace forge
