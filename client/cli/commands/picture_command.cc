// `belief visualize`. The daemon draws DOT and Mermaid, and Graphviz turns DOT into an image here.
#include <filesystem>

#include "absl/strings/ascii.h"
#include "client/cli/context.h"
#include "client/cli/files.h"
#include "client/cli/progress.h"
#include "client/cli/views.h"
#include "client/input/fields.h"
#include "client/process.h"

namespace forge::cli {
namespace {

absl::StatusOr<std::string> RunGraphviz(const std::string& dot, const std::string& format) {
  const Progress progress("Drawing");
  const auto drawn = client::Capture({"dot", "-T" + format}, dot);
  if (!drawn.ok()) {
    return absl::FailedPreconditionError("--format " + format + " needs Graphviz's dot; install the graphviz package");
  }
  if (drawn->succeeded) return drawn->output;
  return absl::InternalError("Graphviz failed" + Because(drawn->errors.substr(0, drawn->errors.find('\n'))));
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
