#include "client/cli/progress.h"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>

namespace forge::cli {
namespace {

constexpr size_t kCells = 24;
constexpr size_t kMovingCells = 4;
constexpr size_t kFramesPerSecond = 10;
constexpr auto kFrame = std::chrono::milliseconds(1000 / kFramesPerSecond);

std::string Bar(size_t first, size_t end) {
  std::string bar;
  for (size_t cell = 0; cell < kCells; ++cell) bar += cell >= first && cell < end ? "█" : "░";
  return bar;
}

}  // namespace

Progress::Progress(std::string label, size_t total) : label_(std::move(label)), total_(total) {
  if (isatty(STDERR_FILENO)) painter_ = std::jthread([this](const std::stop_token& stop) { Animate(stop); });
}

void Progress::Animate(const std::stop_token& stop) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any pause;
  size_t frame = 0;
  while (!pause.wait_for(lock, stop, kFrame, [&] { return stop.stop_requested(); })) {
    const size_t done = done_;
    const size_t first = frame++ % (kCells - kMovingCells + 1);
    const std::string bar =
        total_ == 0 ? Bar(first, first + kMovingCells)
                    : Bar(0, kCells * done / total_) + "  " + std::to_string(done) + " of " + std::to_string(total_);
    std::fprintf(stderr, "\r%s %s  %zu s\x1b[K", label_.c_str(), bar.c_str(), frame / kFramesPerSecond);
  }
  if (frame > 0) std::fputs("\r\x1b[K", stderr);
}

}  // namespace forge::cli
