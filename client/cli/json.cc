#include "client/cli/json.h"

#include <unistd.h>

#include <cstdio>

#include "google/protobuf/util/json_util.h"
#include "google/protobuf/wrappers.pb.h"

namespace forge::cli {

void PrintJson(const google::protobuf::Message& reply) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = isatty(STDOUT_FILENO);
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  google::protobuf::util::MessageToJsonString(reply, &json, options);  // Only an Any can fail.
  if (!options.add_whitespace) json += '\n';
  std::fwrite(json.data(), 1, json.size(), stdout);
}

std::string JsonString(const std::string& text) {
  google::protobuf::StringValue value;
  value.set_value(text);
  std::string json;
  google::protobuf::util::MessageToJsonString(value, &json);
  return json;
}

}  // namespace forge::cli
