// One HTTP request and its response, apart from the library that carries them.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace forge::http {

struct Head {
  unsigned status = 200;
  std::vector<std::pair<std::string, std::string>> headers;
};

// Answer it once: with Respond(), or with BeginStream(), any number of Send(), and EndStream().
class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual std::string_view method() const = 0;
  // Without any query.
  virtual std::string_view path() const = 0;
  // Empty if there is none.
  virtual std::string_view header(std::string_view name) const = 0;
  virtual std::string peer() const = 0;
  virtual bool PeerHasLeft() = 0;

  // The body is not read until this is called.
  virtual absl::StatusOr<std::string> ReadBody() = 0;

  virtual void Respond(const Head& head, std::string_view body) = 0;
  virtual void BeginStream(const Head& head) = 0;
  // False once the peer has gone.
  virtual bool Send(std::string_view piece) = 0;
  virtual void EndStream() = 0;
};

}  // namespace forge::http
