#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace forge::gate {

// What a token allows. The default allows everything.
struct Grant {
  std::string author;
  bool may_write = true;
  std::string session_prefix;
};

// The bearer tokens of a file whose lines read
//
//   TOKEN AUTHOR read|write [SESSION-PREFIX]   # a comment
//
// Only their digests are kept, so the time that a look-up takes says nothing about a token.
class Tokens {
 public:
  // An error names the line, and never quotes it.
  static absl::StatusOr<Tokens> Load(const std::string& path);

  // Null for an unknown token.
  const Grant* Find(std::string_view token) const;

  size_t size() const { return grants_.size(); }

 private:
  using Digest = std::array<unsigned char, 32>;
  static Digest DigestOf(std::string_view token);

  absl::Status AddLine(const std::string& line);

  std::map<Digest, Grant> grants_;
};

}  // namespace forge::gate
