#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "util/diagnostic.h"

namespace caprock::tools {

// Where a subcommand declares its arguments. `names` is as in "-t,--target"; a name without dashes
// is a required positional argument. This keeps CLI11, which compiles slowly, in one file.
class Arguments {
 public:
  virtual ~Arguments() = default;

  virtual void flag(const char* names, bool& value, const char* help) = 0;
  virtual void text(const char* names, const char* placeholder, std::string& value,
                    const char* help) = 0;
  // An option that may be repeated, or a positional argument that takes all that is left.
  virtual void list(const char* names, const char* placeholder, std::vector<std::string>& values,
                    const char* help) = 0;
  virtual void choice(const char* names, std::vector<std::string> choices, std::string& value,
                      const char* help) = 0;
  virtual void number(const char* names, uint32_t min, uint32_t max, uint32_t& value,
                      const char* help) = 0;
  // The following options stand under this heading in --help.
  virtual void group(const char* heading) = 0;
};

struct CommandHelp {
  const char* name;
  const char* summary;
  const char* examples;  // One command a line.
};

class Command {
 public:
  virtual ~Command() = default;

  virtual CommandHelp help() const = 0;
  virtual void declare(Arguments& arguments) = 0;
  // For a command that passes on what follows `--`: where that goes, word for word.
  virtual std::vector<std::string>* words_after_dashes() { return nullptr; }
  // An Error that escapes is printed, and its status ends the program.
  virtual Status run() = 0;
};

using Commands = std::vector<std::unique_ptr<Command>>;

// Parses the command line and runs the subcommand that it names.
Status run_command_line(const Commands& commands, int argc, const char* const* argv);

}  // namespace caprock::tools
