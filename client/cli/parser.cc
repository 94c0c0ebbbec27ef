// The only file that knows CLI11.
#include "client/cli/parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "absl/strings/match.h"
#include "client/cli/value_lists.h"
#include "server/base/help_format.h"

namespace forge::cli {
namespace {

constexpr char kProgram[] = "forge-client";

constexpr std::pair<const char*, const char*> kGroups[] = {
    {"belief", "Record beliefs, and ask what rests on what"},
    {"reason", "List contradictions, and take them to a close"},
    {"session", "Manage sessions; each is one investigation"},
    {"daemon", "Look after your private daemon"},
};

constexpr char kIntroduction[] = R"(Examples:
  forge-client belief add "Called normalize_weights() on all layers" --kind action
  forge-client belief add "All layers have RMS ≈ 1.0" --kind expectation --depends-on b1
  forge-client belief add "Layer 2 has RMS 1.62" --kind observation
  forge-client reason contradiction c1 --explain

To debug: state the `session goal`, add beliefs of --kind hypothesis, and test them. Record what you see with
--refutes ID or --confirms ID, and end with `session conclude`. `session status` says where things stand.
`run -- COMMAND` records a test's real result, and `setup HOST` puts Forge into a coding assistant.

These options go before or after the command. Every command has its own --help.
Exit status: 0 done, 1 --fail-on matched or `doctor` found a problem, 2 refused, 3 the daemon could not be reached or failed.)";

std::vector<Parameter> GlobalParameters() {
  return {
      {"--server ADDR", "", "unix:PATH, or HOST:PORT,...; by default a private daemon is started [FORGE_SERVER]"},
      {"--session NAME", "", "The investigation to work in; by default the project's, or \"default\" [FORGE_SESSION]"},
      {"--author NAME", "", "Who is writing; the default is your login name [FORGE_AUTHOR]"},
      {"--at-revision N", "", "Read the session as it was at this revision"},
      {"--json", "", "Print the reply as JSON"},
      {"--color WHEN", "", "auto, always or never [NO_COLOR]"},
      {"--wait SECONDS", "", "Keep trying this long, even if the daemon is not there yet"},
      {"--timeout SECONDS", "", "Give up on a reply after this long; the default is 600"},
      {"--tls", "", "Use TLS, trusting the system's authorities [FORGE_TLS=1]"},
      {"--tls-ca FILE", "", "Use TLS, trusting the authorities in this PEM file [FORGE_TLS_CA]"},
      {"--tls-cert FILE", "", "Your certificate, for mutual TLS [FORGE_TLS_CERT]"},
      {"--tls-key FILE", "", "Its private key [FORGE_TLS_KEY]"},
      {"--token-file FILE", "", "A file that holds your bearer token [FORGE_TOKEN_FILE, or FORGE_TOKEN itself]"},
      {"--allow-plaintext-token", "", "Send the token to another machine without TLS"},
  };
}

class Parser {
 public:
  explicit Parser(const std::vector<Command>& commands) {
    app_.formatter(std::make_shared<HelpFormat>());
    // Subcommands inherit these.
    app_.fallthrough()->require_subcommand(0, 1)->get_help_ptr()->description("Print this help");
    app_.set_version_flag("--version", std::string(kProgram) + " " FORGE_VERSION "\n", "Print the version");
    for (const Parameter& parameter : globals_) Declare(app_, parameter).take_last();
    for (const auto& [name, summary] : kGroups) app_.add_subcommand(name, summary);
    for (const Command& command : commands) Declare(command);
    app_.footer(kIntroduction);
  }

  // As far as Parse() came; null if it found no command.
  const Command* chosen() const { return chosen_; }

  // Call it once. Here an option takes one value each time that it is given.
  absl::StatusOr<Invocation> Parse(std::vector<std::string> words) {
    if (!words.empty() && words.front() == "help") {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    try {
      app_.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::CallForHelp&) {
      return Invocation{.text = app_.help()};
    } catch (const CLI::CallForVersion& version) {
      return Invocation{.text = version.what()};
    } catch (const CLI::ArgumentMismatch& mismatch) {
      const std::string text = mismatch.what();
      return Refuse(text.substr(0, text.find(':')) + " takes exactly one value");
    } catch (const CLI::ParseError& error) {
      return Refuse(error.what());
    }
    if (words.empty()) return Invocation{.text = app_.help()};
    if (chosen_ == nullptr) return Refuse("a command is missing");
    Invocation invocation{.command = chosen_};
    for (const auto& [option, parameter] : declared_) {
      if (option->count() > 0) invocation.arguments[option->get_name()] = {parameter->field, option->results()};
    }
    return invocation;
  }

 private:
  void Declare(const Command& command) {
    const std::string name(command.name);
    const size_t space = name.find(' ');
    CLI::App& group = space == std::string::npos ? app_ : *app_.get_subcommand(name.substr(0, space));
    CLI::App& app = *group.add_subcommand(name.substr(space + 1), std::string(command.summary));
    // Only the command that is called pays for setting up its options.
    app.preparse_callback([this, &app, &command](size_t) {
      chosen_ = &command;
      for (const Parameter& parameter : command.parameters) Declare(app, parameter);
      std::string footer = "Examples:\n";
      for (const std::string_view example : command.examples) {
        footer.append("  ").append(kProgram).append(" ").append(example).append("\n");
      }
      app.footer(footer + "\nFor --session, --server, --json and the other global options, see forge-client --help.");
    });
  }

  CLI::Option& Declare(CLI::App& app, const Parameter& parameter) {
    std::string syntax(parameter.syntax);
    const bool named = syntax.starts_with('-');
    const bool repeats = syntax.ends_with("...");
    const bool required = named ? parameter.required : !syntax.starts_with('[');
    std::erase_if(syntax, [](char c) { return c == '.' || c == '[' || c == ']'; });
    const size_t space = syntax.find(' ');
    CLI::Option& option = named && space == std::string::npos
                              ? *app.add_flag(syntax, parameter.help)
                              : *app.add_option(syntax.substr(0, space), CLI::callback_t(), parameter.help);
    if (space != std::string::npos) option.type_name(syntax.substr(space + 1));
    if (repeats) option.expected(1, -1)->allow_extra_args(!named)->take_all();
    declared_.emplace_back(&option, &parameter);
    return *option.required(required);
  }

  // As far as the command line was understood: "forge-client belief".
  std::string CommandSoFar() const {
    std::string name = kProgram;
    for (const CLI::App* app = &app_; !app->get_subcommands().empty();) {
      app = app->get_subcommands().front();
      name += " " + app->get_name();
    }
    return name;
  }

  absl::Status Refuse(std::string problem) const {
    const std::vector<std::string> extras = app_.remaining(/*recurse=*/true);
    const auto extra = std::find_if(extras.begin(), extras.end(), [](const auto& word) { return word != "--"; });
    if (extra != extras.end() && extra->starts_with('-')) {
      problem = "there is no option " + *extra;
      if (!extra->starts_with("--")) problem += " (text that starts with a dash goes last, after --)";
    } else if (extra != extras.end()) {
      problem = chosen_ == nullptr ? "there is no command \"" + *extra + "\""
                                   : "\"" + *extra + "\" is one argument too many (quote text that has spaces)";
    }
    return absl::InvalidArgumentError(problem + "; see " + CommandSoFar() + " --help");
  }

  const std::vector<Parameter> globals_ = GlobalParameters();
  CLI::App app_{"Forge holds what you believe while you debug, and says at once when it cannot all be true.\n",
                kProgram};
  std::vector<std::pair<const CLI::Option*, const Parameter*>> declared_;
  const Command* chosen_ = nullptr;
};

bool RunsAnother(const Command& command) {
  return std::ranges::count(command.parameters, kOtherCommand, &Parameter::syntax) > 0;
}

// The other command's words never pass through CLI11, which would take some for options or lists.
absl::StatusOr<Invocation> ParseRunner(const std::vector<Command>& commands, const std::vector<std::string>& words) {
  const auto dashes = std::ranges::find(words, "--");
  const bool has_command = words.end() - dashes > 1;
  std::vector<std::string> own(words.begin(), dashes);
  own.insert(own.end(), {"--", "COMMAND"});
  auto invocation = Parser(commands).Parse(own);
  if (invocation.ok() && invocation->command == nullptr) return invocation;
  const bool stray_word = absl::StrContains(invocation.status().message(), "one argument too many");
  if (!has_command || stray_word) {
    return absl::InvalidArgumentError(
        "put the command last, after --, as in: forge-client run --tests b2 -- pytest -q");
  }
  if (invocation.ok()) invocation->arguments["COMMAND"].values.assign(dashes + 1, words.end());
  return invocation;
}

}  // namespace

absl::StatusOr<Invocation> ParseCommandLine(const std::vector<Command>& commands, int argc, const char* const* argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  Parser parser(commands);
  auto invocation = parser.Parse(words);
  if (parser.chosen() != nullptr && RunsAnother(*parser.chosen())) return ParseRunner(commands, words);
  if (invocation.ok() || parser.chosen() == nullptr) return invocation;
  // CLI11's own lists would swallow an argument that follows them, and split a value such as "[1, 2]".
  const auto spread = SpreadValueLists(words, *parser.chosen(), GlobalParameters());
  if (!spread.ok()) return spread.status();
  return Parser(commands).Parse(*spread);
}

}  // namespace forge::cli
