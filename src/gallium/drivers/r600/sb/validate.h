#pragma once

#include <span>
#include <string_view>

#include "compiler/backend/operand_names.h"
#include "gallium/drivers/r600/isa/validate.h"
#include "gallium/drivers/r600/sb/ir.h"
#include "util/diagnostic.h"

namespace caprock::r600::sb {

inline constexpr std::string_view kRuleSsa = "sb.ssa";
inline constexpr std::string_view kRuleSrcWritten = "sb.src-written";
inline constexpr std::string_view kRuleSrcValue = "sb.src-value";
inline constexpr std::string_view kRuleRelOffset = "sb.rel-offset";
inline constexpr std::string_view kRuleRelWrite = "sb.rel-write";
inline constexpr std::string_view kRuleRelRead = "sb.rel-read";
inline constexpr std::string_view kRuleGroupAluOnly = "sb.group-alu-only";
inline constexpr std::string_view kRuleGroupParallel = "sb.group-parallel";
inline constexpr std::string_view kRulePhiSrc = "sb.phi-src";
inline constexpr std::string_view kRuleLoopCarried = "sb.loop-carried";
inline constexpr std::string_view kRuleMerge = "sb.merge";

std::span<const Rule> rules();

// Every rule that applies to the shader as it stands. Not built under NDEBUG, nor are the others.
Findings validate(const Shader& shader);

namespace validator {

// Follows which value each register holds. The shader must keep all the other rules.
void check_allocation(const Shader& shader, Findings& findings);

// Whether allocation has kept the instructions and sources that a valid shader had before it.
backend::OperandNames operand_names(const Shader& shader);
Findings validate_against(const backend::OperandNames& before, const Shader& shader);

Finding make_finding(const Shader& shader, std::string_view rule, const Instr& instr,
                     std::string message);

}  // namespace validator

}  // namespace caprock::r600::sb
