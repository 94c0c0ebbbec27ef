// A fixture for tests that build a graph from lines of text and then page through it.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <regex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "tests/session/fixture.h"

namespace forge::session {

// "PREMISE[*STRENGTH][/TYPE][#LABEL]"
inline v1::Dependency ParseDependency(const std::string& word) {
  static const std::regex kEdge(R"((\w+)(?:\*([\d.]+))?(?:/(\w+))?(?:#(\w+))?)");
  std::smatch parts;
  if (!std::regex_match(word, parts, kEdge)) throw std::invalid_argument(word);
  auto edge =
      Parse<v1::Dependency>(parts[3].matched ? "type: DEPENDENCY_TYPE_" + absl::AsciiStrToUpper(parts.str(3)) : "");
  edge.set_id(parts[1]);
  if (parts[2].matched) edge.set_strength(std::stod(parts[2]));
  edge.set_label(parts[4]);
  return edge;
}

// "ID KIND [CONFIDENCE] [<- DEPENDENCY ...] [: STATEMENT]". The default statement asserts nothing.
inline v1::NewBelief ParseBelief(const std::string& line) {
  const size_t colon = line.find(": ");
  std::istringstream words(line.substr(0, colon));
  std::string id;
  std::string word;
  words >> id >> word;
  auto belief = Parse<v1::NewBelief>("kind: BELIEF_KIND_" + absl::AsciiStrToUpper(word));
  belief.set_id(id);
  belief.set_statement(colon == std::string::npos ? "What of " + id + "?" : line.substr(colon + 2));
  while (words >> word && word != "<-") belief.set_confidence(std::stod(word));
  while (words >> word) *belief.add_depends_on() = ParseDependency(word);
  return belief;
}

// The ids of beliefs, or of things that have a belief_id, separated by spaces.
template <typename Entries>
std::string Listed(const Entries& entries) {
  std::vector<std::string> ids;
  for (const auto& entry : entries) {
    if constexpr (requires { entry.belief_id(); }) {
      ids.push_back(entry.belief_id());
    } else if constexpr (requires { entry.belief(); }) {
      ids.push_back(entry.belief().id());
    } else {
      ids.push_back(entry.id());
    }
  }
  return fmt::format("{}", fmt::join(ids, " "));
}

class Investigation : public EngineTest {
 protected:
  // Every page as one response. `between` runs between pages.
  template <typename Request, typename Response>
  Response AllPages(Method<Request, Response> method, const std::string& text,
                    const std::function<void()>& between = {}) {
    auto request = Parse<Request>(text);
    Response all;
    while (true) {
      const Response page = Send(method, request).value();
      all.MergeFrom(page);
      if (page.next_page_token().empty()) return all;
      request.set_page_token(page.next_page_token());
      if (between) between();
    }
  }

  // Adds beliefs in one commit, a line of ParseBelief() each.
  void AddAll(const std::vector<std::string>& lines, const std::string& author = "") {
    auto request = Parse<v1::AddBeliefsRequest>("omit_results: true");
    request.mutable_options()->set_author(author);
    for (const std::string& line : lines) *request.add_beliefs() = ParseBelief(line);
    Send(&Engine::AddBeliefs, request).value();
  }
};

}  // namespace forge::session
