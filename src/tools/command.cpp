#include "tools/command.h"

#include <algorithm>
#include <cstdio>
#include <optional>
#include <string_view>
#include <utility>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "tools/version.h"
#include "util/lexer.h"

namespace caprock::tools {
namespace {

constexpr const char* kFooter =
    "Exit status: 0 all well, 1 a finding, 2 bad input or usage, 3 a feature that Caprock lacks.\n"
    "'caprock COMMAND --help' lists a command's options, with examples.";

class Cli11Arguments final : public Arguments {
 public:
  explicit Cli11Arguments(CLI::App& app) : app_(app) {}

  void flag(const char* names, bool& value, const char* help) override {
    app_.add_flag(names, value, help)->group(group_);
  }

  void text(const char* names, const char* placeholder, std::string& value,
            const char* help) override {
    add(names, placeholder, help, [&value](const CLI::results_t& given) {
      value = given.back();
      return true;
    });
  }

  void list(const char* names, const char* placeholder, std::vector<std::string>& values,
            const char* help) override {
    CLI::Option* option = add(names, placeholder, help, [&values](const CLI::results_t& given) {
      values = given;
      return true;
    });
    option->take_all();
    if (option->get_positional()) option->expected(1, -1)->allow_extra_args();
  }

  void choice(const char* names, std::vector<std::string> choices, std::string& value,
              const char* help) override {
    const std::string all = CLI::detail::join(choices, "|");
    add(names, all, help, [=, &value](const CLI::results_t& given) {
      value = given.back();
      if (std::ranges::find(choices, value) == choices.end())
        throw CLI::ValidationError(fmt::format("{} takes {}, not '{}'", names, all, value));
      return true;
    });
  }

  void number(const char* names, uint32_t min, uint32_t max, uint32_t& value,
              const char* help) override {
    add(names, "N", help, [=, &value](const CLI::results_t& given) {
      const std::optional<uint64_t> parsed = parse_unsigned(given.back());
      if (!parsed || *parsed < min || *parsed > max) {
        throw CLI::ValidationError(fmt::format("{} takes a number from {} to {}, not '{}'", names,
                                               min, max, given.back()));
      }
      value = *parsed;
      return true;
    });
  }

  void group(const char* heading) override { group_ = heading; }

 private:
  CLI::Option* add(const char* names, const std::string& placeholder, const char* help,
                   CLI::callback_t store) {
    CLI::Option* option = app_.add_option(names, std::move(store), help)->group(group_);
    return option->get_positional() ? option->required() : option->type_name(placeholder);
  }

  CLI::App& app_;
  std::string group_ = "Options";
};

std::string examples_footer(const char* examples) {
  std::string footer = "Examples:";
  for (const std::string& line : CLI::detail::split(examples, '\n')) footer += "\n  " + line;
  return footer;
}

Status usage_error(std::string_view message, std::string_view command) {
  fmt::print(stderr, "caprock: error: {}\nSee 'caprock {}{}--help'.\n", message, command,
             command.empty() ? "" : " ");
  return Status::bad_input;
}

}  // namespace

Status run_command_line(const Commands& commands, int argc, const char* const* argv) {
  CLI::App app("A GPU shader compiler that checks its own work.", "caprock");
  app.set_version_flag("--version", "caprock " CAPROCK_VERSION);
  app.require_subcommand(1)->footer(kFooter);

  const std::string_view named = argc > 1 ? argv[1] : "";
  Command* chosen = nullptr;
  for (const std::unique_ptr<Command>& command : commands) {
    const CommandHelp help = command->help();
    Cli11Arguments arguments(
        *app.add_subcommand(help.name, help.summary)->footer(examples_footer(help.examples)));
    if (named != help.name) continue;
    command->declare(arguments);
    chosen = command.get();
  }
  if (argc == 1) {
    fmt::print(stderr, "{}", app.help());
    return Status::bad_input;
  }
  if (!chosen && !named.starts_with('-'))
    return usage_error(fmt::format("unknown command '{}'", named), "");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Status::ok;
  } catch (const CLI::ParseError& error) {
    return usage_error(error.what(), chosen ? named : "");
  }
  if (!chosen) return usage_error("the command comes first", "");

  // CLI11 splits a word in brackets at its commas.
  const auto* dashes = std::find(argv, argv + argc, std::string_view("--"));
  if (auto* words = chosen->words_after_dashes(); words && dashes + 1 < argv + argc)
    words->assign(dashes + 1, argv + argc);
  return chosen->run();
}

}  // namespace caprock::tools
