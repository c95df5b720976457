// caprock manual

#include <string_view>

#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/listing.h"
#include "tools/option_table.h"
#include "tools/version.h"

namespace caprock::tools {
namespace {

constexpr std::string_view kOpening = R"(.SH NAME
caprock \- a GPU shader compiler that checks its own work
.SH SYNOPSIS
.B caprock
.I command
.RI [ options ]
.SH DESCRIPTION
Caprock compiles SPIR-V, GLSL and HLSL to Intel, NVIDIA and AMD machine code,
validates its IR after every pass, and runs that machine code on simulators.
Results go to standard output and messages to standard error.
.SH COMMANDS
)";

constexpr std::string_view kClosing = R"(.SH EXIT STATUS
.TP
.B 0
All is well.
.TP
.B 1
A finding: a broken rule, a wrong result or a simulator fault.
.TP
.B 2
Bad input or usage.
.TP
.B 3
Valid input that needs a feature Caprock lacks, which the message names.
.PP
One bad file never ends a batch, whose status is the first of 1, 2 and 3 that any file earned.
.SH ENVIRONMENT
.TP
.BR CAPROCK_DEBUG ", " NIR_DEBUG ", " INTEL_DEBUG ", " R600_DEBUG
Flags separated by commas; the flag
.B help
lists them.
.SH SEE ALSO
The full manual, with every variable, is installed in
.IR share/doc/caprock .
)";

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string(1, c);
  }
  return escaped;
}

std::string command_section(const CommandEntry& command) {
  std::string synopsis = fmt::format("caprock {}", command.help.name);
  std::string options;
  std::string_view group;
  for (const OptionEntry& option : command.options) {
    if (option.is_positional()) synopsis += ' ' + option.names[0] + (option.repeats ? "..." : "");
    if (option.group != group) options += fmt::format(".PP\n{}:\n", roff(group = option.group));
    options += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", roff(joined(option.names, ", ")),
                           roff(option.placeholder), roff(option.help));
  }
  std::string examples;
  for (const std::string_view line : split_lines(command.help.examples))
    examples += roff(line) + '\n';
  return fmt::format(".SS {}\n{}.\n{}.PP\nExamples:\n.RS\n.EX\n{}.EE\n.RE\n", roff(synopsis),
                     roff(command.help.summary), options, examples);
}

class ManualCommand final : public Command {
 public:
  explicit ManualCommand(const Commands& commands) : commands_(commands) {}

  CommandHelp help() const override {
    return {"manual", "Print the manual page", "caprock manual | man -l -"};
  }

  void declare(Arguments& /*arguments*/) override {}

  Status run() override {
    std::string page = ".TH CAPROCK 1 \"\" \"Caprock " CAPROCK_VERSION "\"\n.nh\n.ad l\n";
    page += kOpening;
    for (const CommandEntry& command : option_table(commands_)) page += command_section(command);
    print_output(page.append(kClosing));
    return Status::ok;
  }

 private:
  const Commands& commands_;
};

}  // namespace

std::unique_ptr<Command> make_manual_command(const Commands& commands) {
  return std::make_unique<ManualCommand>(commands);
}

}  // namespace caprock::tools
