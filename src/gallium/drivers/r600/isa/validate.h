#pragma once

#include <string_view>

#include "gallium/drivers/r600/isa/bytecode.h"
#include "gallium/drivers/r600/isa/launch_state.h"
#include "util/diagnostic.h"

namespace caprock::r600 {

// The rules of sb's checker that machine code can break too.
inline constexpr std::string_view kRuleGroupResources = "sb.group-resources";
inline constexpr std::string_view kRuleClauseLocal = "sb.clause-local";
inline constexpr std::string_view kRuleStackDepth = "sb.stack-depth";
inline constexpr std::string_view kRuleWaitAck = "sb.wait-ack";
inline constexpr std::string_view kRuleSrcAllocated = "sb.src-allocated";
inline constexpr std::string_view kRuleDstAllocated = "sb.dst-allocated";

// The fewest entries that machine code may declare. Mesa keeps two elements spare on Cayman, as sb
// does here, but LLVM keeps none.
constexpr unsigned least_stack_entries(Chip chip, unsigned loops, unsigned pushes) {
  return chip == Chip::cayman ? loops + div_round_up(pushes, 4)
                              : stack_entries(chip, loops, pushes);
}

// With a launch state it also checks the register count and the stack size.
Findings validate_bytecode(const Bytecode& program, const LaunchState* launch);

// kRuleWaitAck alone. Only a launch state tells which fetches read the results of RAT operations.
void check_acknowledgements(const Bytecode& program, const LaunchState* launch, Findings& findings);

// What is wrong with a group's slots, read ports and constants; empty if nothing is.
std::string check_group_resources(Chip chip, const AluGroup& group,
                                  const std::array<KcacheLock, kKcacheSets>& locks);

}  // namespace caprock::r600
