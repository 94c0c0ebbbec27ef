// `hook`, which an assistant calls. Whatever goes wrong, it exits with 0 and in good time.
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "client/assistant/hook.h"
#include "client/cli/context.h"
#include "client/defaults.h"
#include "client/private_daemon.h"
#include "server/base/hash.h"
#include "server/base/mutex.h"

namespace forge::cli {
namespace {

constexpr std::chrono::seconds kLongestHook{2};
constexpr size_t kLargestEvent = 16 << 20;

// The best answer so far, which is given when the work or the time is up.
class Outbox {
 public:
  void Put(std::string answer) {
    const MutexLock lock(mutex_);
    answer_ = std::move(answer);
  }

  [[noreturn]] void Send(const absl::Status& status) {
    const MutexLock lock(mutex_);
    if (!status.ok()) std::fprintf(stderr, "forge-client: %s\n", Escape(std::string(status.message())).c_str());
    std::fputs(answer_.c_str(), stdout);
    std::fflush(stdout);
    std::_Exit(0);
  }

 private:
  Mutex mutex_;
  std::string answer_ ABSL_GUARDED_BY(mutex_);
};

// Empty if it is too large.
std::string ReadEvent() {
  std::string event;
  std::array<char, 1 << 16> buffer;
  for (ssize_t count = 0; (count = read(STDIN_FILENO, buffer.data(), buffer.size())) > 0;) {
    if (event.size() <= kLargestEvent) event.append(buffer.data(), count);
  }
  return event.size() <= kLargestEvent ? event : "";
}

// A daemon that has never run has nothing to tell.
bool WorthAsking(const Context& context) {
  if (!context.client().options().address.empty() || client::FindPrivateDaemon().value_or(0) != 0) return true;
  const auto folders = client::FindDataDirs();
  std::error_code absent;
  return folders.ok() && std::filesystem::exists(folders->chosen, absent);
}

// An agent that has heard of its loose ends is not stopped for the same ones at the end of every later turn.
bool SaidBefore(const assistant::Event& event, const std::string& session_uid, const std::string& answer) {
  const auto folder = client::PrivateRuntimeDir();
  if (!folder.ok() || event.conversation.empty()) return false;
  const std::filesystem::path file = *folder / absl::StrCat("said-", absl::Hex(StableHash(session_uid)));
  const uint64_t saying = StableHash(answer, HashWord(event.conversation));
  uint64_t said = 0;
  std::ifstream(file) >> said;
  if (said != saying) std::ofstream(file) << saying;
  return said == saying;
}

absl::Status Respond(Context& context, Outbox& outbox) {
  const absl::StatusOr<const assistant::Host*> host = assistant::FindHost(context.Value("HOST"));
  if (!host.ok()) return host.status();
  const std::optional<assistant::Event> event = assistant::ParseEvent(ReadEvent());
  if (!event) return absl::OkStatus();
  std::error_code stay_here;
  std::filesystem::current_path(event->folder, stay_here);
  if (absl::Status status = context.Connect(); !status.ok() || !WorthAsking(context)) return status;

  v1::GetSessionStatusRequest request;
  request.set_author(context.client().options().author);
  request.set_max_tokens(assistant::BriefingTokens(*event));
  request.set_omit_weak_points(true);
  // A large work tree may take too long, so the first answer does without it.
  request.add_work_trees();
  auto status = context.client().Call(request);
  if (status.ok() && !status->wanted_work_trees().empty()) {
    if (!event->is_stop) outbox.Put(assistant::Answer(**host, *event, *status));
    request.clear_work_trees();
    status = context.client().Call(request);
  }
  if (!status.ok()) return absl::IsNotFound(status.status()) ? absl::OkStatus() : status.status();
  std::string answer = assistant::Answer(**host, *event, *status);
  if (!event->is_stop || !SaidBefore(*event, status->session().uid(), answer)) outbox.Put(std::move(answer));
  return absl::OkStatus();
}

absl::Status Hook(Context& context) {
  std::signal(SIGPIPE, SIG_IGN);
  Outbox outbox;
  std::thread([&outbox] {
    std::this_thread::sleep_for(kLongestHook);
    outbox.Send(absl::DeadlineExceededError("the hook ran out of time"));
  }).detach();
  outbox.Send(Respond(context, outbox));
}

}  // namespace

std::vector<Command> HookCommands() {
  return {
      {"hook",
       "Answer a coding assistant's event, read from standard input; `setup` has it called",
       {{"HOST", "", "claude-code, codex or gemini"}},
       {"hook claude-code </dev/null"},
       Hook,
       /*stands_alone=*/true},
  };
}

}  // namespace forge::cli
