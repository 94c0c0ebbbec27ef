// Calls over HTTP, made by curl as a user would make them.
#pragma once

#include "tests/daemon/connection.h"
#include "tests/support/process.h"

namespace forge::testing {

using Flags = std::vector<std::string>;

// A message of a stream, with its prefix.
std::string Enveloped(const std::string& message);

// `origin` is such as http://127.0.0.1:80. Replies have the Connect protocol's camel case. A call that gets no answer
// has the code UNAVAILABLE.
std::unique_ptr<Stream> OpenOverHttp(const std::string& origin, const std::string& method, const Json& request,
                                     Flags flags = {});

// The status line, the headers and the body.
std::string Curl(const std::string& url, Flags flags = {}, const std::string& input = "");

inline Flags Bearer(const std::string& token) { return {"--header", "Authorization: Bearer " + token}; }

}  // namespace forge::testing
