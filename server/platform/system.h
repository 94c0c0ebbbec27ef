// The calls that are not the same on every POSIX system. A port writes a neighbour of linux.cc, and nothing else.
#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <vector>

namespace forge::platform {

// These return 0, or the errno of their failure.
int ExchangeAtomically(const std::filesystem::path& a, const std::filesystem::path& b);
int TakeRoomOnDisk(int file, size_t bytes);

// What these open is closed on exec. A failure gives -1, and sets errno.
int StreamSocket(int family);
std::array<int, 2> Pipe();
std::array<int, 2> SocketPair();

// Has every descriptor from `first` on closed by the next exec. Safe after a fork.
void CloseOnExecFrom(int first);

// The next of these blocked signals, or -1 if none came in time.
int AwaitSignal(const sigset_t& signals, std::chrono::seconds limit);
// Whether a process sent the signal. One from the terminal goes to the whole process group.
bool SentByProcess(const siginfo_t& signal);

// The process at the other end of a Unix socket, or 0 if it has no id here, as in another container.
pid_t PeerProcess(int socket);
// Whether the other end of a connection has closed it, even if unread bytes remain.
bool PeerHasLeft(int socket);
// True too while it waits for its parent to reap it.
bool HasEnded(pid_t process);
std::vector<std::filesystem::path> FilesOpenIn(pid_t process);
// The running program's file, or an empty path.
std::filesystem::path OwnProgram();

}  // namespace forge::platform
