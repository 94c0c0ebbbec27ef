// The rows of methods.h by their paths, each with a way to call the engine that does not name its messages' types.
#pragma once

#include <string_view>

#include "absl/functional/function_ref.h"
#include "google/protobuf/message.h"
#include "server/engine/engine.h"

namespace forge::http {

using google::protobuf::Message;

struct Traffic {
  const Message& first;                          // Of the route's `request` type.
  absl::FunctionRef<bool(Message*)> receive;     // The later requests of a stream.
  absl::FunctionRef<bool(const Message&)> send;  // The response, or each of a stream.
};

struct Route {
  const Method* method;
  const Message* request;  // The default instance.
  bool streams;
  absl::Status (*invoke)(session::Engine&, const Call&, const Traffic&);
};

// Null unless the path is such as /forge.v1.BeliefService/AddBelief.
const Route* FindRoute(std::string_view path);

}  // namespace forge::http
