// Generated from the rules of opt/rules.
#include "compiler/nir/opt/rule_table.h"

namespace caprock::nir {

using enum RuleNodeKind;

static_assert(${variables} <= kMaxRuleVariables && ${widths} < kMaxRuleWidths);

constinit const RuleNode kRuleNodes[] = {
% for node in tables.nodes:
    ${node},
% endfor
};

constinit const uint16_t kRuleConditions[] = {${", ".join(map(str, tables.conditions))}};

constinit const std::array<uint64_t, 3> kRuleLiterals[] = {
% for literal in tables.literals:
    {${literal}},
% endfor
};

constinit const RuleVariant kRuleVariants[] = {
% for variant in tables.variants:
    ${variant},
% endfor
};

constinit const unsigned kNumRuleVariants = ${len(tables.variants)};

constinit const RuleGroup kRuleGroups[] = {
% for group in tables.groups:
    ${group},
% endfor
};

constinit const std::array<uint16_t, 2 * kNumOps + 1> kRuleStarts = {${", ".join(map(str, tables.starts))}};

}  // namespace caprock::nir
