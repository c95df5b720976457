#include "compiler/nir/validate/validate.h"

#include <algorithm>
#include <utility>

#include "compiler/nir/text/print.h"
#include "compiler/nir/validate/checks.h"
#include "util/bits.h"

#ifndef NDEBUG

namespace caprock::nir {
namespace validator {
namespace {

// One fault can break a rule at every later use; the first findings tell as much as all.
constexpr size_t kMaxFindings = 1000;
constexpr size_t kMaxQuoted = 20;

bool is_legal_size(const Def& def) {
  constexpr uint32_t kCounts = 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4 | 1 << 5 | 1 << 8 | 1 << 16;
  const unsigned bits = def.bit_size;
  return def.num_components <= kMaxComponents && (kCounts >> def.num_components & 1) &&
         (bits == 32 || bits == 1 || bits == 8 || bits == 16 || bits == 64);
}

void check_constant(const LoadConst& constant, Report& report) {
  for (unsigned i = 0; i < constant.num_components; ++i) {
    if (constant.value[i] > low_bits(constant.bit_size))
      report.error(rule::kAluType, at(constant), "component {} has bits set above its size", i);
  }
}

void check_instr(const Instr& instr, const std::vector<const Variable*>& declared, Report& report) {
  const bool may_lack_result = instr.kind == InstrKind::intrinsic ||
                               instr.kind == InstrKind::jump || instr.kind == InstrKind::call;
  if (!is_legal_size(instr) && (instr.has_def() || !may_lack_result)) {
    return report.error(rule::kAluType, at(instr), "no value has {} components of {} bits",
                        instr.num_components, instr.bit_size);
  }
  switch (instr.kind) {
    case InstrKind::alu: return check_alu(*instr.as<Alu>(), report);
    case InstrKind::load_const: return check_constant(*instr.as<LoadConst>(), report);
    case InstrKind::intrinsic: return check_intrinsic(*instr.as<Intrinsic>(), report);
    case InstrKind::tex: return check_tex(*instr.as<Tex>(), report);
    case InstrKind::deref: return check_deref(*instr.as<Deref>(), declared, report);
    case InstrKind::call: return check_call(*instr.as<Call>(), report);
    default: return;
  }
}

void check_function(Function& function, const std::vector<const Variable*>& declared,
                    Report& report) {
  const std::vector<const Block*> blocks = check_cfg(function, report);
  if (blocks.empty()) return;
  const Dominators dominators(blocks);
  if (has_any(function.valid_metadata, Metadata::dominance))
    check_cached_dominance(blocks, dominators, report);
  if (!check_ssa(function, blocks, dominators, report)) return;

  for (const Block* block : blocks) {
    for (const Instr* instr = block->instrs.first(); instr; instr = instr->next)
      check_instr(*instr, declared, report);
    if (const If* branch = block->next ? block->next->as<If>() : nullptr) {
      const Def& condition = *branch->condition.def;
      report.expect_equal(rule::kAluType, at(*branch), 1, condition.bit_size,
                          "the bit size of an if's condition is wrong");
      report.expect_equal(rule::kAluType, at(*branch), 1, condition.num_components,
                          "the component count of an if's condition is wrong");
    }
  }
}

void declare(std::span<Variable* const> variables, bool are_local,
             std::vector<const Variable*>& declared, Report& report) {
  for (const Variable* variable : variables) {
    if (variable->index >= declared.size() || declared[variable->index]) {
      report.error(rule::kDeref, {}, "the variable '{}' has no index of its own", variable->name);
      continue;
    }
    declared[variable->index] = variable;
    if ((variable->mode == VarMode::function_temp) != are_local)
      report.error(rule::kDeref, {}, "the variable '{}' is in the wrong list", variable->name);
  }
}

}  // namespace

void Report::add(std::string_view rule, Place place, fmt::string_view format,
                 fmt::format_args args) {
  if (++count_ > kMaxFindings) return;
  Finding& finding = findings_.emplace_back();
  finding.rule = rule;
  finding.message = fmt::vformat(format, args);
  if (locate_) {
    locate_(place, finding);
  } else if (place.instr && count_ <= kMaxQuoted) {
    finding.instruction = print_instr(*place.instr);
  } else if (place.node) {
    const Block* block = place.node->as<Block>();
    if (block || place.node->prev) {
      finding.instruction = fmt::format("{}block b{}", block ? "" : "after ",
                                        (block ? block : place.node->block_before())->index);
    }
  }
}

void Report::compare(std::string expected, std::string actual) {
  if (count_ > kMaxFindings) return;
  findings_.back().expected = std::move(expected);
  findings_.back().actual = std::move(actual);
}

void Report::add_mismatch(std::string_view rule, Place place, uint64_t expected, uint64_t actual,
                          const char* what, unsigned number) {
  add(rule, place, what, fmt::make_format_args(number));
  compare(fmt::format("{}", expected), fmt::format("{}", actual));
}

}  // namespace validator

Findings validate(const Shader& shader, const Locate& locate) {
  validator::Report report(locate);
  if (std::ranges::find(shader.functions, shader.entry) == shader.functions.end())
    report.error(rule::kCfg, {}, "the shader has no entry point");
  else if (!shader.entry->params.empty())
    report.error(rule::kCfg, {}, "the entry point has parameters");

  std::vector<const Variable*> declared(shader.num_variables);
  validator::declare(shader.variables, false, declared, report);
  for (Function* function : shader.functions) {
    validator::declare(function->locals, true, declared, report);
    validator::check_function(*function, declared, report);
    for (const Variable* local : function->locals)
      if (local->index < declared.size()) declared[local->index] = nullptr;
  }
  if (!report.count()) validator::check_call_graph(shader, report);
  return report.take();
}

}  // namespace caprock::nir

#endif
