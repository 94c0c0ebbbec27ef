#include "client/assistant/documents.h"

#include <toml++/toml.h>

#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace forge::assistant {
namespace {

// Copying and printing JSON recurse.
constexpr int kDeepest = 100;

bool IsBlank(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return text.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

std::string LineEnding(std::string_view text) { return text.find("\r\n") == std::string_view::npos ? "\n" : "\r\n"; }

}  // namespace

absl::StatusOr<Json> ParseJson(std::string_view text) {
  if (IsBlank(text)) return Json::object();
  bool too_deep = false;
  const auto shallow = [&](int depth, Json::parse_event_t, const Json&) {
    too_deep = too_deep || depth > kDeepest;
    return !too_deep;
  };
  try {
    Json json = Json::parse(text, shallow, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    if (too_deep) return absl::InvalidArgumentError(absl::StrCat("is nested over ", kDeepest, " deep"));
    if (json.is_object()) return json;
    return absl::InvalidArgumentError("is not a JSON object");
  } catch (const Json::exception& error) {
    const std::string why = error.what();
    return absl::InvalidArgumentError("is not JSON: " + why.substr(why.find("] ") + 2, 200));
  }
}

bool HasComments(std::string_view json_text) { return !IsBlank(json_text) && !Json::accept(json_text); }

std::string PrintJson(const Json& json, std::string_view like) {
  if (json.empty()) return "";
  const size_t line = like.substr(0, like.find('"')).rfind('\n');
  const size_t width =
      line == std::string_view::npos ? 0 : std::min(like.find_first_not_of(" \t", line + 1), like.size()) - line - 1;
  const std::string text = width == 0 ? json.dump(2) : json.dump(static_cast<int>(width), like[line + 1]);
  return absl::StrReplaceAll(text + "\n", {{"\n", LineEnding(like)}});
}

absl::StatusOr<Json> ParseToml(std::string_view text) {
  try {
    std::ostringstream json;
    json << toml::json_formatter(toml::parse(text));
    return ParseJson(json.str());
  } catch (const toml::parse_error& error) {
    return absl::InvalidArgumentError(
        absl::StrCat("is not TOML: in line ", error.source().begin.line, ", ", std::string(error.description())));
  }
}

absl::StatusOr<std::string> WithBlock(std::string text, Markers markers, const std::string& body) {
  const std::string ending = LineEnding(text);
  const std::string lines = std::string(markers.begin) + "\n" + body + std::string(markers.end) + "\n";
  const std::string block = body.empty() ? "" : absl::StrReplaceAll(lines, {{"\n", ending}});
  size_t begin = text.find(markers.begin);
  if (begin == std::string::npos) {
    if (block.empty() || text.empty()) return text + block;
    return absl::StrCat(text, text.ends_with('\n') ? "" : ending, ending, block);
  }
  size_t end = text.find(markers.end, begin);
  if (end == std::string::npos || text.find(markers.begin, begin + 1) != std::string::npos) {
    return absl::InvalidArgumentError("does not have one line \"" + std::string(markers.end) +
                                      "\" to end one block of Forge's; mend or delete that block");
  }
  end += markers.end.size();
  if (text.compare(end, ending.size(), ending) == 0) end += ending.size();
  if (block.empty() && text.substr(0, begin).ends_with(ending + ending)) begin -= ending.size();
  return text.replace(begin, end - begin, block);
}

}  // namespace forge::assistant
