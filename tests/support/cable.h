#pragma once

#include <atomic>
#include <thread>

namespace forge::testing {

// A TCP relay to a port of loopback, which a test can cut.
class Cable {
 public:
  explicit Cable(int target_port);
  ~Cable();

  int port() const { return port_; }

  // While it is cut, neither end hears anything. What they sent arrives once it is mended, however late.
  void set_cut(bool cut) { cut_ = cut; }

 private:
  void Accept(const std::stop_token& stop);
  void Carry(const std::stop_token& stop, int near) const;

  const int target_port_;
  const int listener_;
  int port_ = 0;
  std::atomic<bool> cut_ = false;
  std::jthread acceptor_;
};

}  // namespace forge::testing
