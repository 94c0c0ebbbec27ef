#pragma once

#include <atomic>
#include <cstddef>
#include <string>
#include <thread>

namespace forge::cli {

// A bar on standard error for as long as this object lives, if that is a terminal and the work lasts long enough to
// notice. It leaves nothing on the screen.
class Progress {
 public:
  // With a total of 0 the amount of work is unknown, and the bar shows only that time is passing.
  explicit Progress(std::string label, size_t total = 0);

  void Advance(size_t amount) { done_ += amount; }

 private:
  void Animate(const std::stop_token& stop) const;

  const std::string label_;
  const size_t total_;
  std::atomic<size_t> done_ = 0;
  std::jthread painter_;
};

}  // namespace forge::cli
