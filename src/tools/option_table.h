#pragma once

// What the subcommands declare, as data: the manual page and shell completion are made from it.

#include <string>
#include <vector>

#include "tools/command.h"

namespace caprock::tools {

struct OptionEntry {
  bool is_positional() const { return !names[0].starts_with('-'); }

  std::vector<std::string> names;
  std::string placeholder;  // Empty for a flag.
  std::string help;
  std::string group;
  bool repeats = false;
  std::vector<std::string> values;  // Where there are few.
};

struct CommandEntry {
  CommandHelp help;
  std::vector<OptionEntry> options;
};

std::vector<CommandEntry> option_table(const Commands& commands);

std::string joined(const std::vector<std::string>& words, const char* separator);

}  // namespace caprock::tools
