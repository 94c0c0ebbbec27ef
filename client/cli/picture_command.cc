// `belief visualize`. The daemon draws DOT and Mermaid, and Graphviz turns DOT into an image here.
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <cerrno>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "client/cli/context.h"
#include "client/cli/files.h"
#include "client/cli/progress.h"
#include "client/cli/views.h"
#include "client/descriptor.h"
#include "client/input/fields.h"

namespace forge::cli {
namespace {

// Graphviz gets files in memory, which unlike pipes cannot fill up and deadlock.
absl::StatusOr<std::string> RunGraphviz(const std::string& dot, const std::string& format) {
  const client::Descriptor streams[] = {client::Descriptor(memfd_create("dot", MFD_CLOEXEC)),
                                        client::Descriptor(memfd_create("image", MFD_CLOEXEC)),
                                        client::Descriptor(memfd_create("errors", MFD_CLOEXEC))};
  const auto read = [&](int stream) { return ReadFile("/proc/self/fd/" + std::to_string(streams[stream].get())); };
  if (pwrite(streams[STDIN_FILENO].get(), dot.data(), dot.size(), 0) != std::ssize(dot)) {
    return absl::ErrnoToStatus(errno, "cannot hand the graph to Graphviz");
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd < std::ssize(streams); ++fd) posix_spawn_file_actions_adddup2(&actions, streams[fd].get(), fd);
  std::string program = "dot";
  std::string option = "-T" + format;
  char* const arguments[] = {program.data(), option.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    return absl::FailedPreconditionError("--format " + format + " needs Graphviz's dot; install the graphviz package");
  }
  const Progress progress("Drawing");
  int exit_status = 0;
  if (waitpid(child, &exit_status, 0) == child && exit_status == 0) return read(STDOUT_FILENO);
  const std::string complaint = read(STDERR_FILENO).value_or("");
  return absl::InternalError("Graphviz failed" + Because(complaint.substr(0, complaint.find('\n'))));
}

std::string FormatFor(const std::string& path) {
  const std::string extension = absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  if (extension == ".png" || extension == ".svg") return extension.substr(1);
  return extension == ".mmd" || extension == ".mermaid" ? "mermaid" : "dot";
}

absl::Status Visualize(Context& context, v1::RenderGraphRequest request) {
  const std::string path = context.Value("--output", "-");
  const std::string format = absl::AsciiStrToLower(context.Value("--format", FormatFor(path)));
  const bool image = format == "png" || format == "svg";
  OutputFile output(path);
  if (!image && format != "dot" && format != "mermaid") {
    return absl::InvalidArgumentError("--format must be dot, png, svg or mermaid, not " + input::Quote(format));
  }
  if (format == "png" && (output.IsTerminal() || (context.json() && output.IsStandardOutput()))) {
    return absl::InvalidArgumentError("a PNG is not text; add --output FILE");
  }
  request.set_format(format == "mermaid" ? v1::GRAPH_FORMAT_MERMAID : v1::GRAPH_FORMAT_DOT);
  auto reply = context.client().Call(request);
  if (!reply.ok()) return reply.status();
  const absl::StatusOr<std::string> picture = image ? RunGraphviz(reply->text(), format) : reply->text();
  if (!picture.ok()) return picture.status();

  if (!context.json() || !output.IsStandardOutput()) {
    if (absl::Status status = output.Write(*picture); !status.ok()) return status;
    if (absl::Status status = output.Finish(); !status.ok()) return status;
  }
  if (context.json()) {
    if (format == "svg") reply->set_text(*picture);
    PrintJson(*reply);
  } else if (!output.IsStandardOutput()) {
    const std::string part = reply->shown() < reply->total() ? std::to_string(reply->shown()) + " of " : "";
    context.screen().Line({"Drew ", part, Count(reply->total(), "belief"), " in ", path});
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> PictureCommands() {
  return {
      {"belief visualize",
       "Draw the session",
       {{"--format FORMAT", "", "dot, png, svg or mermaid; the default follows --output, or is dot"},
        {"--output FILE", "", "Where to write it; the default is standard output"},
        {"--focus ID", "focus_id", "Draw only this belief's neighbourhood"},
        {"--radius N", "radius", "How many edges from the focus to go; the default is 2"},
        {"--max-beliefs N", "max_beliefs", "Cut a larger picture to the N that matter most; the default is 150"}},
       {"belief visualize --output beliefs.png", "belief visualize --format mermaid --focus b2"},
       Takes<v1::RenderGraphRequest>(Visualize)},
  };
}

}  // namespace forge::cli
