#include "tools/target_choice.h"

#include <algorithm>
#include <optional>

#include "targets/registry.h"
#include "util/lexer.h"

namespace caprock::tools {

std::vector<std::string> split_at_commas(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (std::string_view rest : lists) {
    while (!rest.empty()) {
      const size_t length = std::min(rest.find_first_of(", "), rest.size());
      if (length) items.emplace_back(rest.substr(0, length));
      rest.remove_prefix(std::min(length + 1, rest.size()));
    }
  }
  return items;
}

std::vector<const Target*> select_targets(const std::vector<std::string>& names) {
  std::vector<const Target*> selected;
  const auto add = [&selected](const Target* target) {
    if (std::ranges::find(selected, target) == selected.end()) selected.push_back(target);
  };
  for (const std::string& name : split_at_commas(names)) {
    if (name == "all") {
      std::ranges::for_each(targets(), add);
    } else {
      add(&find_target(name));
    }
  }
  if (selected.empty()) fail_bad_input("name a target with -t; 'caprock targets' lists them");
  return selected;
}

bool names_all(const std::vector<std::string>& names) {
  return std::ranges::count(split_at_commas(names), "all") > 0;
}

const Target* optional_target(const std::string& name) {
  return name.empty() ? nullptr : &find_target(name);
}

const Target& target_for_ir(const Target* chosen, std::string_view text) {
  if (chosen) return *chosen;
  const std::optional<TextFormat> format = read_text_format(text);
  if (!format) fail_bad_input("the text has no version comment; name its target with -t");
  for (const Target* target : targets())
    if (target->backend() == format->kind) return *target;
  fail_bad_input("no back end of this build reads {} text", quote_text(format->kind));
}

const Target& target_for_code(const Target* chosen) {
  if (!chosen) fail_bad_input("this is not text; if it is machine code, name its target with -t");
  return *chosen;
}

}  // namespace caprock::tools
