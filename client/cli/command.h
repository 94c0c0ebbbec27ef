// Commands as data. One table gives a command its syntax, its help and the request that it sends.
#pragma once

#include <functional>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace forge::cli {

class Context;

inline constexpr std::string_view kOtherCommand = "COMMAND...";

struct Parameter {
  // As in a usage line: "ID", "[ID]", "ID...", "--flag", "--option VALUE", or "--option VALUE..." for one that repeats.
  // kOtherCommand stands for all the words after "--", which are taken as they are.
  std::string_view syntax;
  // The request's field that takes the value, as a dotted path. A flag sets it to true, or to what follows an "=".
  // Empty when the command reads the parameter itself.
  std::string_view field;
  std::string help;
  // For an option. Brackets say it for an argument.
  bool required = false;
};

using Handler = std::function<absl::Status(Context&)>;

struct Command {
  // With its group, if it has one: "belief add".
  std::string_view name;
  std::string_view summary;
  std::vector<Parameter> parameters;
  // Each without the program's name.
  std::vector<std::string_view> examples;
  Handler run;
  // It calls Context::Connect() itself, because it has work to do even if that fails.
  bool stands_alone = false;
};

// A parameter that was given.
struct Argument {
  std::string_view field;
  std::vector<std::string> values;
};

// By name: "ID", "--option".
using Arguments = std::map<std::string, Argument, std::less<>>;

// Joins two tables.
template <typename Entry>
std::vector<Entry> operator+(std::vector<Entry> first, std::vector<Entry> second) {
  first.insert(first.end(), std::make_move_iterator(second.begin()), std::make_move_iterator(second.end()));
  return first;
}

std::vector<Command> BeliefCommands();
std::vector<Command> GraphCommands();
std::vector<Command> PictureCommands();
std::vector<Command> ReasonCommands();
std::vector<Command> InvestigationCommands();
std::vector<Command> SessionCommands();
std::vector<Command> TransferCommands();
std::vector<Command> ImportCommands();
std::vector<Command> RunCommands();
std::vector<Command> AssistantCommands();
std::vector<Command> HookCommands();
std::vector<Command> PageCommands();
std::vector<Command> DaemonCommands();

}  // namespace forge::cli
