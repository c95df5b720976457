#include "compiler/backend/spill_remarks.h"

#include <map>
#include <set>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace caprock::backend {

void remark_on_spills(std::span<const uint32_t> lines, uint32_t registers,
                      CompileContext& context) {
  if (!context.options.remarks) return;
  struct Spilled {
    uint32_t values = 0;
    std::set<std::string_view> variables;
  };
  std::map<uint32_t, Spilled> by_line;
  for (const uint32_t line : lines) ++by_line[line].values;
  for (const Assignment& assignment : context.assignments)
    if (const auto found = by_line.find(assignment.line); found != by_line.end())
      found->second.variables.insert(assignment.variable);

  for (const auto& [line, spilled] : by_line) {
    std::string origin;
    for (const std::string_view name : spilled.variables)
      origin += fmt::format("{}'{}'", origin.empty() ? " computed for " : " or ", name);
    if (origin.empty() && line) origin = " computed here";
    const bool is_one = spilled.values == 1;
    context.remarks.push_back(
        {line,
         fmt::format("{} value{}{} go{} to scratch memory for lack of registers: there are {}",
                     spilled.values, is_one ? "" : "s", origin, is_one ? "es" : "", registers)});
  }
}

}  // namespace caprock::backend
