// A topological order that can be edited, and a queue that follows it.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "server/graph/belief.h"

namespace forge::graph {

// A sequence of the nodes 0 to n-1 in which moving one to either end takes amortised constant time. Positions have
// gaps, and any edit may renumber them.
class Order {
 public:
  uint32_t position(Node node) const { return positions_[node]; }
  Node at(uint32_t position) const { return slots_[position]; }  // kNoNode in a gap.
  uint32_t end() const { return static_cast<uint32_t>(slots_.size()); }

  void Assign(std::vector<Node> sequence);
  void AppendNext();  // Puts node n at the back.
  void RemoveLast();  // Removes node n-1.

  // The nodes keep their order among themselves.
  void MoveToFront(std::vector<Node> nodes);
  void MoveToBack(std::vector<Node> nodes);

 private:
  void Sort(std::vector<Node>& nodes) const;
  void Repack(size_t headroom);
  void Renumber();

  std::vector<Node> slots_;
  std::vector<uint32_t> positions_;
  uint32_t front_ = 0;  // Every slot before this one is free.
};

// A set of positions that yields the lowest first. It is a bitmap with a summary bit for each word, so a sweep that
// visits everything costs little more than a loop, and one that visits little skips 4,096 positions at a step.
class Frontier {
 public:
  // Makes room for the positions below `end`.
  void Reserve(uint32_t end) {
    if (end <= words_.size() * 64) return;
    words_.resize(end / 64 + 1);
    summary_.resize(words_.size() / 64 + 1);
  }

  bool empty() const { return occupied_words_ == 0; }

  void Push(uint32_t position) {
    const size_t word = position / 64;
    if (words_[word] == 0) {
      summary_[word / 64] |= uint64_t{1} << (word % 64);
      if (occupied_words_++ == 0 || word / 64 < lowest_) lowest_ = word / 64;
    }
    words_[word] |= uint64_t{1} << (position % 64);
  }

  // Requires !empty().
  uint32_t Pop() {
    while (summary_[lowest_] == 0) ++lowest_;
    const size_t word = lowest_ * 64 + std::countr_zero(summary_[lowest_]);
    const auto position = static_cast<uint32_t>(word * 64 + std::countr_zero(words_[word]));
    words_[word] &= words_[word] - 1;
    if (words_[word] == 0) {
      summary_[lowest_] &= summary_[lowest_] - 1;
      --occupied_words_;
    }
    return position;
  }

 private:
  std::vector<uint64_t> words_;
  std::vector<uint64_t> summary_;
  size_t lowest_ = 0;  // No summary word before this one is occupied.
  size_t occupied_words_ = 0;
};

}  // namespace forge::graph
