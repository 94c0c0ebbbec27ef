#include "client/cli/value_lists.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"

namespace forge::cli {
namespace {

// A word after the first value of an option that repeats.
struct Spare {
  size_t position = 0;
  size_t option_position = 0;
};

struct Survey {
  std::vector<Spare> spares;
  // The words that can belong to no option: the command's name, and arguments.
  size_t free_words = 0;
};

bool IsOption(const std::string& word) { return word.size() > 1 && word[0] == '-' && !absl::ascii_isdigit(word[1]); }

std::string OptionName(const std::string& word) { return word.substr(0, word.find('=')); }

Survey SurveyWords(const std::vector<std::string>& words, const std::vector<Parameter>& parameters) {
  Survey survey;
  size_t list = words.size();  // The place of the option whose values these are, if it repeats.
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "--") {
      survey.free_words += words.size() - i - 1;
      break;
    }
    if (!IsOption(words[i])) {
      if (list < i) survey.spares.push_back({.position = i, .option_position = list});
      survey.free_words += list < i ? 0 : 1;
      continue;
    }
    list = words.size();
    const std::string name = OptionName(words[i]);
    const auto valued =
        std::ranges::find_if(parameters, [&](const Parameter& known) { return known.syntax.starts_with(name + " "); });
    if (valued == parameters.end()) continue;
    if (valued->syntax.ends_with("...")) list = i;
    if (name == words[i]) ++i;
  }
  return survey;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> SpreadValueLists(const std::vector<std::string>& words, const Command& command,
                                                          const std::vector<Parameter>& globals) {
  auto [spares, free_words] = SurveyWords(words, command.parameters + globals);
  size_t wanted = 1 + std::ranges::count(command.name, ' ');
  for (const Parameter& parameter : command.parameters) wanted += parameter.syntax.starts_with('-') ? 0 : 1;

  const size_t lacking = wanted - std::min(wanted, free_words);
  if (spares.size() <= lacking) return words;
  if (lacking > 0 && spares.front().option_position != spares.back().option_position) {
    return absl::InvalidArgumentError(
        "cannot tell the arguments from the values of " + OptionName(words[spares.front().option_position]) + " and " +
        OptionName(words[spares.back().option_position]) + "; put the arguments before the options");
  }
  spares.resize(spares.size() - lacking);

  std::vector<std::string> spread;
  auto spare = spares.begin();
  for (size_t i = 0; i < words.size(); ++i) {
    if (spare != spares.end() && spare->position == i) spread.push_back(OptionName(words[spare++->option_position]));
    spread.push_back(words[i]);
  }
  return spread;
}

}  // namespace forge::cli
