// The layout of --help. The man pages and the completions are made from it, and CLI11's own changes with its version.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <string>
#include <vector>

namespace forge {

class HelpFormat final : public CLI::Formatter {
 public:
  HelpFormat() { label("REQUIRED", "(required)"); }

  std::string make_help(const CLI::App* app, std::string name, CLI::AppFormatMode /*mode*/) const override {
    Sections sections;
    std::string usage = "Usage: " + name + " [OPTIONS]";
    const std::vector<const CLI::Option*> inherited =
        app->get_parent() == nullptr ? std::vector<const CLI::Option*>() : app->get_parent()->get_options();
    for (const bool positional : {true, false}) {
      for (const CLI::Option* option : app->get_options()) {
        if (option->get_positional() != positional || std::ranges::count(inherited, option) > 0) continue;
        if (positional) usage += " " + make_option_usage(option);
        const std::string group = option->get_group() == "OPTIONS" ? "Options" : option->get_group();
        Add(sections, positional ? "Arguments" : group, make_option_name(option, positional) + make_option_opts(option),
            option->get_description());
      }
    }
    const std::vector<const CLI::App*> commands = app->get_subcommands({});
    for (const CLI::App* command : commands) Add(sections, "Commands", command->get_name(), command->get_description());

    std::string help = app->get_description() + "\n" + usage + (commands.empty() ? "\n" : " [COMMAND]\n");
    for (const auto& [heading, lines] : sections) help.append("\n").append(heading).append(":\n").append(lines);
    return app->get_footer().empty() ? help : help + "\n" + app->get_footer() + "\n";
  }

 private:
  using Sections = std::vector<std::pair<std::string, std::string>>;
  static constexpr size_t kColumn = 30;

  static void Add(Sections& sections, const std::string& heading, const std::string& name, const std::string& meaning) {
    auto section = std::ranges::find(sections, heading, &Sections::value_type::first);
    if (section == sections.end()) section = sections.insert(section, {heading, ""});
    const size_t used = name.size() + 2;
    const std::string gap = used + 2 <= kColumn ? std::string(kColumn - used, ' ') : "\n" + std::string(kColumn, ' ');
    section->second += "  " + name + gap + meaning + "\n";
  }
};

}  // namespace forge
