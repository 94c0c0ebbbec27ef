#include "client/cli/json.h"

#include <unistd.h>

#include "google/protobuf/wrappers.pb.h"
#include "server/base/json_style.h"

namespace forge::cli {

std::string Json(const google::protobuf::Message& message, bool indented) {
  google::protobuf::util::JsonPrintOptions options = FullJson();
  options.add_whitespace = indented;
  std::string json;
  return google::protobuf::util::MessageToJsonString(message, &json, options).ok() ? json
                                                                                   : "";  // Only an Any can fail.
}

void PrintJson(const google::protobuf::Message& reply, std::FILE* stream) {
  const bool indented = isatty(fileno(stream));
  const std::string json = Json(reply, indented) + (indented ? "" : "\n");
  std::fwrite(json.data(), 1, json.size(), stream);
}

std::string JsonString(const std::string& text) {
  google::protobuf::StringValue value;
  value.set_value(text);
  return Json(value);
}

}  // namespace forge::cli
