// caprock completion

#include <span>
#include <string_view>

#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/option_table.h"

namespace caprock::tools {
namespace {

using OptionTable = std::span<const CommandEntry>;

// For all three shells.
std::string shell_word(std::string_view text) {
  std::string result = "'";
  for (const char c : text) result += c == '\'' ? "'\\''" : std::string(1, c);
  return result + '\'';
}

// Where it finds no word, bash goes on to file names.
std::string for_bash(OptionTable commands) {
  std::string names;
  std::string cases;
  for (const CommandEntry& command : commands) {
    names += fmt::format("{} ", command.help.name);
    std::string flags = "--help";
    std::string operands;
    for (const OptionEntry& option : command.options) {
      if (option.is_positional()) {
        operands = joined(option.values, " ");
        continue;
      }
      flags += ' ' + joined(option.names, " ");
      if (option.placeholder.empty()) continue;
      for (const std::string& name : option.names)
        cases += fmt::format("    {},{},*) words={} ;;\n", command.help.name, name,
                             shell_word(joined(option.values, " ")));
    }
    cases += fmt::format("    {},*,-) words={} ;;\n", command.help.name, shell_word(flags));
    if (!operands.empty())
      cases += fmt::format("    {},*) words={} ;;\n", command.help.name, shell_word(operands));
  }
  return fmt::format(R"(_caprock() {{
  local word=$2 previous=$3 words=''
  # Bash splits --option=value into three words.
  if [ "$previous" = = ]; then previous=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  case ${{COMP_WORDS[1]}},$previous,${{word:0:1}} in
{}  esac
  if [ "$COMP_CWORD" -eq 1 ]; then words='{}--help --version'; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _caprock caprock
)",
                     cases, names);
}

std::string zsh_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == ':') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string zsh_specifications(const OptionEntry& option) {
  const std::string action =
      option.values.empty() ? "_files" : '(' + joined(option.values, " ") + ')';
  const char* star = option.repeats ? "*" : "";
  std::string text;
  for (const std::string& name : option.names) {
    std::string specification = fmt::format("{}{}[{}]", star, name, zsh_text(option.help));
    if (option.is_positional())
      specification = fmt::format("{}:{}:{}", star, name, action);
    else if (!option.placeholder.empty())
      specification += fmt::format(":{}:{}", zsh_text(option.placeholder), action);
    text += " \\\n    " + shell_word(specification);
  }
  return text;
}

std::string for_zsh(OptionTable commands) {
  std::string names;
  std::string cases;
  for (const CommandEntry& command : commands) {
    names += "\n    " + shell_word(fmt::format("{}:{}", command.help.name, command.help.summary));
    cases += fmt::format("  {}) _arguments '--help[Show the options]'", command.help.name);
    for (const OptionEntry& option : command.options) cases += zsh_specifications(option);
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef caprock
if (( CURRENT == 2 )); then
  local -a subcommands=({})
  _describe command subcommands
  return
fi
shift words
(( CURRENT-- ))
case $words[1] in
{}esac
)",
                     names, cases);
}

std::string for_fish(OptionTable commands) {
  std::string text;
  for (const CommandEntry& command : commands) {
    text += fmt::format("complete -c caprock -f -n __fish_use_subcommand -a {} -d {}\n",
                        command.help.name, shell_word(command.help.summary));
    for (const OptionEntry& option : command.options) {
      if (option.is_positional() && option.values.empty()) continue;
      text +=
          fmt::format("complete -c caprock -n '__fish_seen_subcommand_from {}'", command.help.name);
      for (const std::string& name : option.names)
        if (!option.is_positional())
          text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      if (!option.values.empty())
        text += " -x -a " + shell_word(joined(option.values, " "));
      else if (!option.placeholder.empty())
        text += " -r";
      text += fmt::format(" -d {}\n", shell_word(option.help));
    }
  }
  return text;
}

class CompletionCommand final : public Command {
 public:
  explicit CompletionCommand(const Commands& commands) : commands_(commands) {}

  CommandHelp help() const override {
    return {"completion", "Print a shell's completion script",
            "caprock completion bash >~/.local/share/bash-completion/completions/caprock\n"
            "caprock completion fish >~/.config/fish/completions/caprock.fish"};
  }

  void declare(Arguments& arguments) override {
    arguments.choice("SHELL", {"bash", "zsh", "fish"}, shell_, "bash, zsh or fish");
  }

  Status run() override {
    const std::vector<CommandEntry> table = option_table(commands_);
    print_output(shell_ == "bash"  ? for_bash(table)
                 : shell_ == "zsh" ? for_zsh(table)
                                   : for_fish(table));
    return Status::ok;
  }

 private:
  const Commands& commands_;
  std::string shell_;
};

}  // namespace

std::unique_ptr<Command> make_completion_command(const Commands& commands) {
  return std::make_unique<CompletionCommand>(commands);
}

}  // namespace caprock::tools
