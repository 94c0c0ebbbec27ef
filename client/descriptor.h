#pragma once

#include <unistd.h>

#include <utility>

namespace forge::client {

// Owns a file descriptor, or the -1 of a call that failed to make one.
class Descriptor {
 public:
  explicit Descriptor(int fd) : fd_(fd) {}
  ~Descriptor() { Close(); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  bool ok() const { return fd_ >= 0; }
  int get() const { return fd_; }
  void Close() {
    if (ok()) close(std::exchange(fd_, -1));
  }

 private:
  int fd_;
};

}  // namespace forge::client
