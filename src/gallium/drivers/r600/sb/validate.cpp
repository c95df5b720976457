// The rules that one instruction, group or region can be checked against on its own.

#include "gallium/drivers/r600/sb/validate.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "gallium/drivers/r600/sb/slots.h"
#include "gallium/drivers/r600/sb/text.h"

namespace caprock::r600::sb {

std::span<const Rule> rules() {
  static constexpr Rule kRules[] = {
      {kRuleSsa,
       "definitions dominate uses, a phi has a source for each edge, and operands suit their "
       "instruction",
       "every pass relies on it"},
      {kRuleSrcAllocated, "each register source has a register and channel",
       "the encoder would read some other register"},
      {kRuleDstAllocated, "each register result has a register and channel",
       "the encoder would overwrite some other register"},
      {kRuleSrcWritten, "a source's channel has been written before",
       "it would hold what another wavefront left there"},
      {kRuleSrcValue, "the channel holds that value, or one known equal to it",
       "two values that are live together were given one channel"},
      {kRuleRelOffset, "a relative operand has an index", "the address register would be stale"},
      {kRuleRelWrite,
       "a write with a constant index defines one element; with a variable index, the whole "
       "array's channel",
       "a variable index may reach any element, and so any value kept among them"},
      {kRuleRelRead, "an indexed read sees the array's current contents",
       "a value was placed in an element that is still needed"},
      {kRuleGroupAluOnly, "an ALU group holds only ALU instructions",
       "fetches and writes have clauses and encodings of their own"},
      {kRuleGroupParallel, "every slot of a group reads before any slot writes",
       "a result reaches only later groups, and that of a fetch only later clauses"},
      {kRulePhiSrc,
       "each phi source is in place on its depart edge, and each loop phi's first source at loop "
       "entry",
       "a phi becomes no instruction"},
      {kRuleLoopCarried,
       "loop phi sources are in place on every repeat edge, and values live through a loop survive "
       "it",
       "a clobber late in a loop shows only on the next trip"},
      {kRuleMerge, "a value used after a merge survives on every path into it",
       "a clobber on one side shows only in the lanes that took it"},
      {kRuleClauseLocal,
       "clause temporaries, PV/PS and the address register are dead past their clause or group",
       "another wavefront runs between two clauses"},
      {kRuleGroupResources,
       "slot and transcendental-unit limits, read ports and bank swizzles, literal count, "
       "constant-cache lines",
       "hardware would read the wrong operands without a fault"},
      {kRuleStackDepth, "the declared stack size covers the control flow",
       "an overflow corrupts another wavefront's masks"},
      {kRuleWaitAck,
       "in machine code, WAIT_ACK lies on every path from a scratch write to a read of its slot, "
       "and from a RAT operation to the fetch of its result",
       "writes complete in the background, so the read may come first"},
  };
  return kRules;
}

#ifndef NDEBUG

namespace validator {

namespace {

class Validator {
 public:
  explicit Validator(const Shader& shader) : shader_(shader), defined_in_(shader.values.size()) {}

  Findings run() {
    for (ValueId input : shader_.inputs) defined_in_[input] = shader_.blocks[0];
    for (const Block* block : shader_.blocks) check_definitions(*block);
    for (const Block* block : shader_.blocks) check_phis(*block);
    if (!shader_.is_allocated || !findings_.empty()) return std::move(findings_);

    for (const Block* block : shader_.blocks) {
      for (const IntrusiveList<Instr>* list : {&block->phis, &block->instrs})
        for (const Instr& instr : *list) check_registers(instr);
    }
    if (!findings_.empty()) return std::move(findings_);
    for (const Block* block : shader_.blocks)
      for (Instr* first = block->instrs.first(); first;) first = check_clause(*first);
    check_stack();
    check_allocation(shader_, findings_);
    if (!findings_.empty()) return std::move(findings_);
    for (const Block* block : shader_.blocks)
      for (const Instr& instr : block->instrs) check_vectors(instr);
    return std::move(findings_);
  }

 private:
  template <class... Args>
  void report(std::string_view rule, const Instr& instr, fmt::format_string<Args...> format,
              Args&&... args) {
    findings_.push_back(
        make_finding(shader_, rule, instr, fmt::format(format, std::forward<Args>(args)...)));
  }

  // SSA.

  bool is_available(const Operand& operand, const Block& block) const {
    const Block* home = operand.is_value() ? defined_in_[operand.id] : &block;
    return home && home->dominates(block);
  }

  void define(const Instr& instr) {
    for (ValueId result : instr.dsts())
      if (result != kNoValue) defined_in_[result] = instr.block;
  }

  void check_definitions(const Block& block) {
    for (const Instr& phi : block.phis) define(phi);
    for (Instr* cursor = block.instrs.first(); cursor;) {
      // Which slot may read which is a rule of its own.
      const Group group = next_group(cursor);
      for (const Instr* instr : group)
        if (instr->in_group()) define(*instr);
      for (const Instr* instr : group) {
        check_operands(*instr);
        define(*instr);
      }
    }
  }

  void check_operands(const Instr& instr) {
    for (unsigned i = 0; i < instr.num_srcs; ++i) {
      const Operand& source = instr.src[i];
      if (!is_available(source, *instr.block))
        report(kRuleSsa, instr, "operand {}: no definition of %{} dominates it", i, source.id);
      else if (!accepts_modifiers(instr, source))
        report(kRuleSsa, instr, "operand {}: the instruction cannot apply these modifiers", i);
      else if (source.is_none() && i >= instr.data_srcs().size())
        report(kRuleRelOffset, instr, "operand {}: a relative operand has no index", i);
      else if (source.is_none() && instr.kind == InstrKind::alu)
        report(kRuleSsa, instr, "operand {} is missing", i);
    }
    const Instr* last = instr.block->instrs.last();
    if (instr.is(AluFamily::pred) && !(instr.block->branch() && shares_group(instr, *last)))
      report(kRuleSsa, instr, "a PRED_SET must end the block before an if");
  }

  static bool shares_group(const Instr& earlier, const Instr& later) {
    const Instr* at = &later;
    while (at != &earlier && at->in_group() && !at->begins_group) at = at->prev;
    return at == &earlier;
  }

  void check_phis(const Block& block) {
    for (const Instr& phi : block.phis) {
      const bool follows_branch =
          block.parent && !block.parent->is_loop() &&
          (block.parent->first == &block || block.parent->otherwise == &block);
      if (follows_branch || phi.num_srcs != block.predecessors.size()) {
        report(kRuleSsa, phi, "the phi has {} sources for {} departs and repeats", phi.num_srcs,
               follows_branch ? 0 : block.predecessors.size());
        continue;
      }
      for (unsigned i = 0; i < phi.num_srcs; ++i)
        if (phi.src[i].is_none() || phi.src[i].has_modifiers() ||
            !is_available(phi.src[i], *shader_.blocks[block.predecessors[i]]))
          report(kRuleSsa, phi, "operand {} is no plain operand that is defined on its edge", i);
    }
  }

  // Registers.

  bool has_register(const Value& value) const {
    if (value.file == File::scratch) return value.gpr < shader_.scratch_slots;
    return value.file == File::lds_queue || value.gpr < shader_.gpr_count ||
           (value.gpr >= kFirstClauseTemp && value.gpr != kNoGpr);
  }

  bool has_registers(const Operand& element) const {
    const Array& array = shader_.arrays[element.array()];
    return uint32_t{array.gpr} + array.size <= shader_.gpr_count;
  }

  bool is_encodable(const Instr& instr, const Operand& source) const {
    if (source.is_element()) return has_registers(source);
    if (source.is_value()) {
      const Value& value = shader_.values[source.id];
      if (source.forward != Forward::none) return instr.kind == InstrKind::alu && instr.in_group();
      const bool wants_scratch = instr.kind == InstrKind::reload;
      return has_register(value) &&
             (instr.kind == InstrKind::phi || wants_scratch == (value.file == File::scratch));
    }
    if (instr.kind == InstrKind::alu || source.is_none()) return true;
    const bool selected = source.is_literal(0) || source.is_literal(kFloatOne);
    const auto vectors = source_vectors(instr);
    return selected && !vectors.empty() && vectors[0].selects_constants;
  }

  void check_registers(const Instr& instr) {
    for (unsigned i = 0; i < instr.num_srcs; ++i) {
      const bool is_index = i >= instr.data_srcs().size();
      if (is_index && instr.in_clause ? !instr.src[i].is_value()
                                      : !is_encodable(instr, instr.src[i]))
        report(kRuleSrcAllocated, instr, "operand {} is in none of the {} registers", i,
               shader_.gpr_count);
    }
    if (instr.dst_element.is_element() && !has_registers(instr.dst_element))
      report(kRuleDstAllocated, instr, "the array is not within the {} registers",
             shader_.gpr_count);
    const bool can_mask = instr.kind == InstrKind::alu && instr.in_group() &&
                          (instr.info().sources < 3 || instr.src[2].forward == Forward::dot);
    for (ValueId result : instr.dsts()) {
      if (result == kNoValue) continue;
      const Value& value = shader_.values[result];
      const bool masked = can_mask && value.gpr == kNoGpr && value.chan != kNoChannel;
      const bool in_its_file = instr.kind == InstrKind::phi ||
                               (instr.kind == InstrKind::spill) == (value.file == File::scratch);
      if (!masked && !(has_register(value) && in_its_file))
        report(kRuleDstAllocated, instr, "%{} is in none of the {} registers", result,
               shader_.gpr_count);
    }
  }

  // A fetch or write has one register number for each vector, even where a part is never read.
  void check_vectors(const Instr& instr) {
    uint16_t gpr = kNoGpr;
    const auto is_apart = [&](ValueId id) {
      const uint16_t before = std::exchange(gpr, shader_.values[id].gpr);
      return before != kNoGpr && before != gpr;
    };
    for (ValueId result : instr.dsts())
      if (instr.kind == InstrKind::fetch && result != kNoValue && is_apart(result))
        report(kRuleDstAllocated, instr, "%{} is not in the register of the other results", result);
    if (instr.kind != InstrKind::fetch && instr.kind != InstrKind::write) return;
    for (const SourceVector& vector : source_vectors(instr)) {
      gpr = kNoGpr;
      for (const Operand& source : vector.operands)
        if (source.is_value() && is_apart(source.id))
          report(kRuleSrcAllocated, instr, "%{} is not in the register of its vector", source.id);
    }
  }

  // Groups and clauses.

  Instr* check_clause(Instr& first) {
    if (!first.in_clause) return first.next;
    Instr* end = clause_end(first);
    KcacheLines lines;
    unsigned fetches = 0;
    bool mixed = false;
    for (const Instr* instr = &first; instr != end; instr = instr->next) {
      const bool fetches_here = instr->kind == InstrKind::fetch || instr->kind == InstrKind::reload;
      const bool belongs = first.in_group() ? instr->in_group() && instr->kind == InstrKind::alu
                                            : !instr->in_group() && fetches_here;
      if (!belongs)
        report(kRuleGroupAluOnly, *instr,
               "ALU groups hold only ALU instructions, and other clauses only fetches");
      mixed |= !belongs;
      fetches += std::max<unsigned>(1, instr->data_srcs().size() / kChannels);
      for (const Operand& source : instr->srcs())
        if (source.is_kcache()) lines.add(source);
    }
    if (mixed) return end;
    if (first.in_group())
      check_groups(first, end, lines.locks());
    else if (fetches > kMaxFetchClause)
      report(kRuleGroupResources, first, "the clause has {} fetches; {} fit", fetches,
             kMaxFetchClause);
    return end;
  }

  void check_groups(Instr& first, const Instr* end,
                    const std::array<KcacheLock, kKcacheSets>& locks) {
    unsigned words = 0;
    for (Instr* cursor = &first; cursor != end;) {
      const Group instrs = next_group(cursor);
      AluGroup group;
      std::string problem = assemble_group(shader_, instrs, locks, group);
      if (problem.empty()) problem = check_group_resources(shader_.chip, group, locks);
      if (!problem.empty()) report(kRuleGroupResources, *instrs[0], "{}", problem);
      words += group.words();
    }
    if (words > kMaxAluClauseWords)
      report(kRuleGroupResources, first, "the clause takes {} words; {} fit", words,
             kMaxAluClauseWords);
  }

  void check_stack() {
    for (const Block* block : shader_.blocks) {
      unsigned loops = 0;
      unsigned pushes = 0;
      for (const Region* region = block->opens; region; region = region->parent)
        ++(region->is_loop() ? loops : pushes);
      const unsigned needed = stack_entries(shader_.chip, loops, pushes);
      if (needed <= shader_.stack_entries) continue;
      findings_.push_back(
          {.rule = kRuleStackDepth,
           .message = fmt::format("{} loops and {} ifs overflow the stack", loops, pushes),
           .instruction = fmt::format("region #{}", block->opens->id),
           .expected = fmt::format("{} entries", needed),
           .actual = fmt::format("{} entries", shader_.stack_entries)});
      return;
    }
  }

  const Shader& shader_;
  std::vector<const Block*> defined_in_;
  Findings findings_;
};

}  // namespace

Finding make_finding(const Shader& shader, std::string_view rule, const Instr& instr,
                     std::string message) {
  return {.rule = rule,
          .message = std::move(message),
          .instruction = print(shader, instr),
          .line = instr.line};
}

}  // namespace validator

Findings validate(const Shader& shader) { return validator::Validator(shader).run(); }

#endif

}  // namespace caprock::r600::sb
