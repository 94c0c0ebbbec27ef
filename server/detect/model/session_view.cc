#include "server/detect/model/session_view.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "server/base/strings.h"
#include "server/detect/model/budgets.h"

namespace forge::detect {
namespace {

size_t BytesOf(const search::Keywords& keywords) {
  return (keywords.words.capacity() + keywords.numbers.capacity() + keywords.beginnings.capacity()) *
         sizeof(search::Keyword);
}

}  // namespace

std::vector<Node> SessionView::Neighbours(Node belief, Node end) const {
  std::vector<Node> found;
  found.reserve(kMostNeighbours + kRecentBeliefs);
  for (const Neighbour& neighbour : index.Before(end, readings[belief])) {
    if (neighbour.belief != belief && graph.stands(neighbour.belief)) found.push_back(neighbour.belief);
  }
  for (Node recent = belief; recent > 0 && belief - recent < kRecentBeliefs;) {
    --recent;
    if (graph.stands(recent) && std::ranges::find(found, recent) == found.end()) found.push_back(recent);
  }
  return found;
}

const search::Keywords& SessionView::keywords(Node belief) const {
  constexpr size_t kMostKept = 2048;
  if (const auto kept = keywords_.find(belief); kept != keywords_.end()) return kept->second;
  if (keywords_.size() == kMostKept) {
    keywords_.clear();
    keyword_bytes_ = 0;
  }
  const search::Keywords& found = keywords_[belief] =
      search::KeywordsOf(BothEnds(facts.statement(belief)), vocabulary_);
  keyword_bytes_ += BytesOf(found);
  return found;
}

void SessionView::ForgetKeywords(Node belief) {
  if (const auto kept = keywords_.extract(belief)) keyword_bytes_ -= BytesOf(kept.mapped());
}

size_t SessionView::estimated_bytes() const {
  return readings.estimated_bytes() + index.estimated_bytes() + written.estimated_bytes() + TableBytes(keywords_) +
         keyword_bytes_;
}

std::vector<std::pair<Node, int>> SessionView::Ancestors(Node belief) const {
  std::vector<std::pair<Node, int>> found = {{belief, 0}};
  absl::flat_hash_set<Node> seen;
  for (size_t next = 0; next < found.size(); ++next) {
    const auto [node, distance] = found[next];
    for (const graph::Edge& edge : graph.premises(node)) {
      if (found.size() <= kMostAncestors && seen.insert(edge.target).second)
        found.emplace_back(edge.target, distance + 1);
    }
  }
  found.erase(found.begin());
  return found;
}

}  // namespace forge::detect
