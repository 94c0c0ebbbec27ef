#include "server/detect/model/session_view.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "server/base/strings.h"
#include "server/detect/model/budgets.h"

namespace forge::detect {
namespace {

// What the indexes will take for each byte of a packed reading, as measured on prose.
constexpr size_t kListedBytes = 2;

size_t BytesOf(const search::Keywords& keywords) {
  return (keywords.words.capacity() + keywords.numbers.capacity() + keywords.beginnings.capacity()) *
         sizeof(search::Keyword);
}

}  // namespace

const Index& SessionView::index() const {
  while (ListSome()) {
  }
  return index_;
}

const WrittenIndex& SessionView::written() const {
  index();
  return written_;
}

const Changes& SessionView::changes() const {
  while (noted_ < readings.size()) NoteIfChange(noted_++);
  return changes_;
}

bool SessionView::ListSome() const {
  if (listed_ == readings.size()) return false;
  const Node belief = listed_++;
  if (noted_ == belief) NoteIfChange(noted_++);
  unlisted_bytes_ -= readings.packed_size(belief);
  // The latest is about to be examined, and so is worth keeping unpacked.
  if (listed_ == readings.size()) {
    List(belief, readings[belief]);
  } else {
    List(belief, readings.Unpack(belief));
  }
  return true;
}

void SessionView::List(Node belief, const claims::Reading& reading) const {
  index_.Add(belief, reading, general(belief));
  written_.Add(belief, reading, general(belief));
}

void SessionView::NoteIfChange(Node belief) const {
  if (kind(belief) != Kind::kAction) return;
  if (const claims::Reading reading = readings.Unpack(belief); !reading.read_only) changes_.Add(belief, reading);
}

void SessionView::Unlist(Node belief) {
  if (changes_.contains(belief)) changes_.Remove(belief, readings[belief]);
  if (belief < listed_) {
    index_.Remove(belief, readings[belief], general(belief));
    written_.Remove(belief, readings[belief], general(belief));
  } else {
    unlisted_bytes_ -= readings.packed_size(belief);
  }
}

void SessionView::Append(std::string_view packed) {
  const Node belief = readings.size();
  readings.Append(packed);
  unlisted_bytes_ += packed.size();
  if (general(belief) && kind(belief) != Kind::kAction) guesses.push_back(belief);
}

void SessionView::Replace(Node belief, std::string_view packed) {
  Unlist(belief);
  readings.Replace(belief, packed);
  if (belief < noted_) NoteIfChange(belief);
  if (belief < listed_) {
    List(belief, readings[belief]);
  } else {
    unlisted_bytes_ += packed.size();
  }
}

void SessionView::RemoveLast() {
  const Node belief = readings.size() - 1;
  Unlist(belief);
  listed_ = std::min(listed_, belief);
  noted_ = std::min(noted_, belief);
  readings.RemoveLast();
  observed_before.erase(belief);
  if (const auto kept = keywords_.extract(belief)) keyword_bytes_ -= BytesOf(kept.mapped());
  if (!guesses.empty() && guesses.back() == belief) guesses.pop_back();
}

std::vector<Node> SessionView::Neighbours(Node belief, Node end) const {
  std::vector<Node> found;
  found.reserve(kMostNeighbours + kRecentBeliefs);
  for (const Neighbour& neighbour : index().Before(end, readings[belief])) {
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

size_t SessionView::estimated_bytes() const {
  return readings.estimated_bytes() + index_.estimated_bytes() + written_.estimated_bytes() +
         kListedBytes * unlisted_bytes_ + TableBytes(keywords_) + keyword_bytes_;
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
