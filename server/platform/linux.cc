// Calls newer than glibc 2.17 go by their numbers, so that one build runs on old systems.
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <string>

#include "server/platform/system.h"

namespace forge::platform {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kRenameExchange = 1U << 1;
constexpr long kCloseRange = 436;  // The same on every architecture.
constexpr unsigned kCloseRangeOnExec = 1U << 2;
constexpr rlim_t kMostDescriptorsTried = 1 << 16;

fs::path FolderOf(pid_t process) { return "/proc/" + std::to_string(process); }

}  // namespace

int ExchangeAtomically(const fs::path& a, const fs::path& b) {
  return ::syscall(SYS_renameat2, AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), kRenameExchange) == 0 ? 0 : errno;
}

int TakeRoomOnDisk(int file, size_t bytes) { return ::posix_fallocate(file, 0, static_cast<off_t>(bytes)); }

int StreamSocket(int family) { return ::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0); }

std::array<int, 2> Pipe() {
  std::array<int, 2> ends{};
  return ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ends : std::array{-1, -1};
}

std::array<int, 2> SocketPair() {
  std::array<int, 2> ends{};
  return ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? ends : std::array{-1, -1};
}

void CloseOnExecFrom(int first) {
  if (::syscall(kCloseRange, first, ~0U, kCloseRangeOnExec) == 0) return;
  rlimit files{};  // Before Linux 5.11.
  ::getrlimit(RLIMIT_NOFILE, &files);
  const auto end = static_cast<int>(std::min(files.rlim_cur, kMostDescriptorsTried));
  for (int descriptor = first; descriptor < end; ++descriptor) ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

int AwaitSignal(const sigset_t& signals, std::chrono::seconds limit) {
  const timespec time{.tv_sec = limit.count()};
  return ::sigtimedwait(&signals, nullptr, &time);
}

bool SentByProcess(const siginfo_t& signal) { return signal.si_code <= 0; }

pid_t PeerProcess(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer.pid;
}

bool PeerHasLeft(int socket) {
  pollfd state{socket, POLLRDHUP};
  return ::poll(&state, 1, 0) > 0;
}

// Its last thread to go gives up its files.
bool HasEnded(pid_t process) {
  std::error_code gone;
  const auto threads = fs::hard_link_count(FolderOf(process) / "task", gone) - 2;
  std::string status;
  std::getline(std::ifstream(FolderOf(process) / "stat"), status);
  return gone || (threads <= 1 && status.find(") Z ") != std::string::npos);
}

std::vector<fs::path> FilesOpenIn(pid_t process) {
  std::vector<fs::path> files;
  std::error_code gone;
  for (fs::directory_iterator link(FolderOf(process) / "fd", gone), end; link != end; link.increment(gone)) {
    files.push_back(fs::read_symlink(link->path(), gone));
  }
  return files;
}

fs::path OwnProgram() {
  std::error_code unknown;
  return fs::read_symlink("/proc/self/exe", unknown);
}

}  // namespace forge::platform
