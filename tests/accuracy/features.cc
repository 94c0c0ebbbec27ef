// Prints the features of the candidate questions in each case on standard input, as one line of JSON. fit.py reads
// them.
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "server/detect/advice/related.h"
#include "tests/detect/investigation.h"

namespace forge::detect {
namespace {

using Json = nlohmann::json;

void Record(const Json& beliefs, Investigation& investigation) {
  const std::map<std::string, Kind> kinds = {{"observation", Kind::kObservation},
                                             {"inference", Kind::kInference},
                                             {"assumption", Kind::kAssumption},
                                             {"action", Kind::kAction},
                                             {"expectation", Kind::kExpectation}};
  std::map<std::string, Node> nodes;
  for (const Json& belief : beliefs) {
    Said said{.kind = kinds.at(belief["kind"]), .statement = belief["statement"]};
    if (belief.contains("confidence")) said.confidence = belief["confidence"].get<double>();
    said.affects = belief.value("affects", std::vector<std::string>());
    for (const Json& premise : belief.value("depends_on", Json::array())) {
      const auto node = nodes.find(premise.is_string() ? premise : premise["id"]);
      if (node != nodes.end()) said.premises.push_back(node->second);
    }
    nodes[belief["id"]] = investigation.graph.size();
    investigation.Admit(said);
  }
}

Json Describe(const Json& labelled) {
  Investigation investigation;
  Record(labelled["beliefs"], investigation);
  Json related = Json::array();
  for (Node belief = 0; belief < investigation.graph.size(); ++belief) {
    const SessionView& session = investigation.detector.session_view();
    const std::vector<Node> neighbours = session.Neighbours(belief, belief);
    if (session.kind(belief) != Kind::kObservation && session.kind(belief) != Kind::kInference) continue;
    for (const Candidate& candidate :
         RankCandidates(session, belief, GatherCandidates(session, belief, neighbours, {}))) {
      related.push_back({{"earlier", candidate.belief}, {"later", belief}, {"features", candidate.features}});
    }
  }
  return related;
}

}  // namespace
}  // namespace forge::detect

int main() {
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << forge::detect::Describe(nlohmann::json::parse(line)) << "\n";
  }
}
