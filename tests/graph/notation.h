// A graph in a few lines of text, one belief to a line or between semicolons:
//
//   NAME KIND [CONFIDENCE] [<- PREMISE[*STRENGTH][/TYPE][#LABEL] ...]
//
// For example "a observation 0.99; b assumption; c inference <- a*0.9 b/causal#1". Premises come first.
#pragma once

#include <map>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

#include "server/graph/graph.h"

namespace forge::graph {

class TextGraph : public Graph {
 public:
  explicit TextGraph(const std::string& text) {
    std::istringstream lines(std::regex_replace(text, std::regex(";"), "\n"));
    for (std::string line; std::getline(lines, line);) AddLine(line);
  }

  Node operator[](const std::string& name) const { return nodes_.at(name); }

  // The names, separated by spaces, of nodes or of things that have a `node`.
  template <typename Range>
  std::string Names(const Range& items) const {
    std::string text;
    for (const auto& item : items) {
      if (!text.empty()) text += ' ';
      if constexpr (requires { item.node; }) {
        text += names_[item.node];
      } else {
        text += names_[item];
      }
    }
    return text;
  }

 private:
  void AddLine(const std::string& line) {
    static const std::map<std::string, Kind> kKinds = {{"observation", Kind::kObservation},
                                                       {"inference", Kind::kInference},
                                                       {"assumption", Kind::kAssumption},
                                                       {"action", Kind::kAction},
                                                       {"expectation", Kind::kExpectation}};
    std::istringstream words(line);
    std::string name;
    std::string kind_name;
    if (!(words >> name >> kind_name)) return;
    std::optional<double> number;
    std::string word;
    while (words >> word && word != "<-") number = std::stod(word);
    std::vector<Edge> edges;
    while (words >> word) edges.push_back(ParseEdge(word));
    nodes_[name] = Add(kKinds.at(kind_name), number, edges);
    names_.push_back(name);
  }

  Edge ParseEdge(const std::string& word) const {
    static const std::map<std::string, EdgeType> kTypes = {{"", EdgeType::kEvidential},
                                                           {"causal", EdgeType::kCausal},
                                                           {"derivation", EdgeType::kDerivation},
                                                           {"basis", EdgeType::kMeasurementBasis}};
    static const std::regex kEdge(R"((\w+)(?:\*([\d.]+))?(?:/(\w+))?(?:#(\d+))?)");
    std::smatch parts;
    std::regex_match(word, parts, kEdge);
    return {.target = nodes_.at(parts[1]),
            .type = kTypes.at(parts[3]),
            .label = static_cast<uint16_t>(parts[4].matched ? std::stoi(parts[4]) : 0),
            .strength = parts[2].matched ? std::stod(parts[2]) : 1};
  }

  std::map<std::string, Node> nodes_;
  std::vector<std::string> names_;
};

}  // namespace forge::graph
