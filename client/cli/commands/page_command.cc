// `ui`, which leads a browser to the daemon's page.
#include <fcntl.h>

#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "client/cli/context.h"
#include "client/cli/files.h"
#include "client/defaults.h"
#include "client/process.h"

namespace forge::cli {
namespace {

std::string PercentEncoded(const std::string& text) {
  std::string encoded;
  for (const unsigned char c : text) {
    encoded += absl::ascii_isalnum(c) || c == '-' ? std::string(1, static_cast<char>(c)) : absl::StrFormat("%%%02X", c);
  }
  return encoded;
}

bool HasDesktop() { return std::getenv("DISPLAY") != nullptr || std::getenv("WAYLAND_DISPLAY") != nullptr; }

// Other users can read a program's arguments, so the browser is given a private file that leads on to the address.
void Browse(const std::string& address) {
  const auto folder = client::PrivateRuntimeDir();
  if (!folder.ok() || !address.starts_with("http")) return;
  const std::string path = *folder / "page.html";
  OutputFile file(path);
  const std::string quoted = absl::StrReplaceAll(address, {{"&", "&amp;"}, {"\"", "&quot;"}});
  if (!file.Write(R"(<meta http-equiv="refresh" content="0;url=)" + quoted + "\">\n").ok() || !file.Finish().ok())
    return;
  const client::Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  client::Spawn({{"xdg-open", path}, {nothing.get(), nothing.get(), nothing.get()}, "/", /*detached=*/true})
      .IgnoreError();
}

absl::Status Open(Context& context) {
  auto page = context.client().Call(v1::OpenPageRequest());
  if (absl::IsUnimplemented(page.status())) {
    return absl::FailedPreconditionError(
        "the daemon is older than this client, and has no page; upgrade and restart it "
        "(`forge-client daemon stop` for a private one)");
  }
  if (!page.ok()) return page.status();
  std::string& address = *page->mutable_url();
  address += page->secret().empty() ? "#" : "#secret=" + PercentEncoded(page->secret()) + "&";
  address += "author=" + PercentEncoded(context.client().options().author);
  if (context.session() != "default" || !context.NamedSession().empty())
    address += "&session=" + PercentEncoded(context.session());
  context.json() ? PrintJson(*page) : context.screen().Line({address});
  if (isatty(STDOUT_FILENO) && HasDesktop() && !context.json() && !context.Has("--print")) Browse(address);
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> PageCommands() {
  return {
      {"ui",
       "Open the daemon's live page in a browser, and print its address",
       {{"--print", "", "Only print it, as happens anyway without a terminal and a desktop"}},
       {"ui --print"},
       Open},
  };
}

}  // namespace forge::cli
