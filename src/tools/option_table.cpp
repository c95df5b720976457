#include "tools/option_table.h"

#include <string_view>
#include <utility>

#include "targets/registry.h"
#include "tools/target_choice.h"

namespace caprock::tools {
namespace {

class RecordedArguments final : public Arguments {
 public:
  explicit RecordedArguments(std::vector<OptionEntry>& options) : options_(options) {}

  void flag(const char* names, bool& /*value*/, const char* help) override { add(names, "", help); }

  void text(const char* names, const char* placeholder, std::string& /*value*/,
            const char* help) override {
    add(names, placeholder, help);
  }

  void list(const char* names, const char* placeholder, std::vector<std::string>& /*values*/,
            const char* help) override {
    OptionEntry& option = add(names, placeholder, help);
    option.repeats = true;
    if (option.placeholder == "TARGET") option.values.emplace_back("all");
  }

  void choice(const char* names, std::vector<std::string> choices, std::string& /*value*/,
              const char* help) override {
    add(names, joined(choices, "|"), help).values = choices;
  }

  void number(const char* names, uint32_t /*min*/, uint32_t /*max*/, uint32_t& /*value*/,
              const char* help) override {
    add(names, "N", help);
  }

  void group(const char* heading) override { group_ = heading; }

 private:
  OptionEntry& add(const char* names, std::string placeholder, const char* help) {
    OptionEntry option{split_at_commas({names}), std::move(placeholder), help, group_};
    if (option.placeholder == "TARGET")
      for (const Target* target : targets()) option.values.emplace_back(target->name());
    return options_.emplace_back(std::move(option));
  }

  std::vector<OptionEntry>& options_;
  std::string group_;
};

}  // namespace

std::vector<CommandEntry> option_table(const Commands& commands) {
  std::vector<CommandEntry> table;
  for (const std::unique_ptr<Command>& command : commands) {
    table.push_back({command->help()});
    RecordedArguments arguments(table.back().options);
    command->declare(arguments);
  }
  return table;
}

std::string joined(const std::vector<std::string>& words, const char* separator) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : separator) + word;
  return text;
}

}  // namespace caprock::tools
