// caprock rules

#include <map>
#include <set>

#include "compiler/nir/validate/validate.h"
#include "targets/registry.h"
#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/table.h"
#include "tools/target_choice.h"

namespace caprock::tools {
namespace {

constexpr std::string_view kMarkdownHead = R"(# Validator rules

`caprock rules --markdown` writes this page from the code. A finding names its rule by these ids,
which are stable. The first part of an id is the validator that checks it.
)";

std::string_view family_of(const Rule& rule) { return rule.id.substr(0, rule.id.find('.')); }

std::string markdown_cell(std::string_view text) {
  std::string escaped;
  for (const char c : text) (escaped += c == '|' || c == '<' || c == '*' ? "\\" : "") += c;
  return escaped;
}

std::string to_markdown(const std::vector<Rule>& rules) {
  std::string text(kMarkdownHead);
  std::map<std::string_view, std::string> rows;
  std::vector<std::string_view> families;
  for (const Rule& rule : rules) {
    if (!rows.contains(family_of(rule))) families.push_back(family_of(rule));
    rows[family_of(rule)] += fmt::format("| `{}` | {} | {} |\n", rule.id, markdown_cell(rule.holds),
                                         markdown_cell(rule.reason));
  }
  for (const std::string_view family : families)
    text +=
        fmt::format("\n## {}\n\n| Rule | Holds | Why |\n|---|---|---|\n{}", family, rows[family]);
  return text;
}

std::string to_json(const std::vector<Rule>& rules) {
  Table table{{"id", "holds", "reason"}};
  for (const Rule& rule : rules)
    table.rows.push_back({std::string(rule.id), std::string(rule.holds), std::string(rule.reason)});
  return table.to_json();
}

std::string to_text(const std::vector<Rule>& rules) {
  std::string text;
  for (const Rule& rule : rules)
    text += fmt::format("{:22} {}\n{:22} Why: {}.\n", rule.id, rule.holds, "", rule.reason);
  return text;
}

class RulesCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"rules", "List the validators' rules, with their reasons",
            "caprock rules\n"
            "caprock rules -t tgl --json"};
  }

  void declare(Arguments& arguments) override {
    arguments.list("-t,--target", "TARGET", targets_, "Only the rules that this target checks");
    arguments.flag("--json", json_, "Print JSON");
    arguments.flag("--markdown", markdown_, "Print the manual's page");
  }

  Status run() override {
    std::vector<Rule> rules(nir::rules().begin(), nir::rules().end());
    std::set<std::string_view> listed;
    const std::vector<const Target*> all(targets().begin(), targets().end());
    for (const Target* target : targets_.empty() ? all : select_targets(targets_))
      for (const Rule& rule : target->rules())
        if (listed.insert(rule.id).second) rules.push_back(rule);
    print_output(json_ ? to_json(rules) : markdown_ ? to_markdown(rules) : to_text(rules));
    return Status::ok;
  }

 private:
  std::vector<std::string> targets_;
  bool json_ = false;
  bool markdown_ = false;
};

}  // namespace

std::unique_ptr<Command> make_rules_command() { return std::make_unique<RulesCommand>(); }

}  // namespace caprock::tools
