#include "gallium/drivers/r600/isa/validate.h"

#include <algorithm>

#include "gallium/drivers/r600/isa/read_ports.h"

namespace caprock::r600 {
namespace {

std::span<const AluSource> sources_of(const AluInst& inst) {
  return std::span(inst.src).first(inst.info().sources);
}

unsigned slots_running(const AluGroup& group, AluOp op) {
  unsigned mask = 0;
  for (unsigned i = 0; i < group.insts.size(); ++i)
    if (group.insts[i].op == op) mask |= 1U << group.slots[i];
  return mask;
}

std::string check_slot(Chip chip, const AluGroup& group, unsigned position) {
  const AluInst& inst = group.insts[position];
  const unsigned slot = group.slots[position];
  const Unit unit = unit_of(chip, inst.info());
  unsigned needed = 0;
  if (unit == Unit::quad) needed = 0xf;
  if (unit == Unit::pair) needed = 3U << (slot & 2);
  if (unit == Unit::trans && chip == Chip::cayman) needed = 7;
  // LLVM runs FLT_TO_INT there, though Mesa, like sb here, keeps it to the vector slots.
  const bool suits_trans = unit == Unit::any || unit == Unit::trans || inst.op == AluOp::flt_to_int;
  if (slot == kTransSlot && !suits_trans)
    return fmt::format("{} cannot run in the transcendental slot", inst.info().name);
  if (const unsigned missing = needed & ~slots_running(group, inst.op))
    return fmt::format("{} also needs slot {}", inst.info().name,
                       kSlotNames[*set_bits(missing).begin()]);
  for (unsigned i = 0; i < position; ++i) {
    const AluInst& other = group.insts[i];
    if (inst.writes_gpr() && other.writes_gpr() && inst.dst_gpr == other.dst_gpr &&
        inst.dst_chan == other.dst_chan && inst.dst_rel == other.dst_rel &&
        inst.pred_sel == other.pred_sel)
      return fmt::format("two slots write R{}.{}", inst.dst_gpr, kChannelNames[inst.dst_chan]);
  }
  return {};
}

PortRead port_read(const AluSource& source) {
  using Kind = PortRead::Kind;
  // A relative read may be of any register, so it shares a port only with its like.
  if (source.is_gpr()) return {Kind::gpr, source.chan, source.sel + (source.rel ? kNumGprs : 0U)};
  if (source.is_kcache()) return {Kind::kcache, source.chan, source.sel};
  if (source.is_literal() || source.is_inline_constant()) return {Kind::constant};
  return {source.is_previous() ? Kind::previous : Kind::free};
}

class Validator {
 public:
  Validator(const Bytecode& program, const LaunchState* launch)
      : program_(program), launch_(launch) {}

  Findings run() {
    for (address_ = 0; address_ < program_.cf.size(); ++address_) {
      const CfEntry& entry = program_.cf[address_];
      follow_stack(entry.inst);
      if (entry.inst.info().kind == CfKind::alu) check_alu_clause(entry);
      if (entry.inst.info().kind == CfKind::fetch) check_fetch_clause(entry);
      if (entry.inst.info().kind >= CfKind::export_) check_write(entry.inst);
    }
    check_acknowledgements(program_, launch_, findings_);
    return std::move(findings_);
  }

 private:
  void report(std::string_view rule, uint32_t address, std::string instruction,
              std::string_view message) {
    findings_.push_back({.rule = rule,
                         .message = fmt::format("offset {:#x}: {}", address * kWordBytes, message),
                         .instruction = std::move(instruction)});
  }

  // Registers past the count belong to other wavefronts.
  unsigned gpr_count() const { return launch_ ? launch_->gpr_count : kFirstClauseTemp; }
  bool is_clause_temp(unsigned gpr) const { return gpr >= std::max(kFirstClauseTemp, gpr_count()); }

  template <class Describe>
  void check_register(std::string_view rule, unsigned gpr, uint32_t address, Describe describe) {
    if (is_clause_temp(gpr))
      report(kRuleClauseLocal, address, describe(), "only ALU clauses have clause temporaries");
    else if (gpr >= gpr_count())
      report(rule, address, describe(),
             fmt::format("R{} is beyond the {} registers declared", gpr, gpr_count()));
  }

  // Control flow is structured, so one walk in address order sees every depth.
  void follow_stack(const CfInst& inst) {
    int pushed = inst.op == CfOp::push || inst.op == CfOp::alu_push_before;
    if (inst.op == CfOp::pop) pushed = -inst.pop_count;
    if (inst.op == CfOp::alu_pop_after) pushed = -1;
    if (inst.op == CfOp::alu_pop2_after) pushed = -2;
    const int entered = inst.op == CfOp::loop_start || inst.op == CfOp::loop_start_dx10 ||
                        inst.op == CfOp::loop_start_no_al;
    pushes_ = std::max(0, pushes_ + pushed);
    loops_ = std::max(0, loops_ + entered - (inst.op == CfOp::loop_end));
    const unsigned needed = least_stack_entries(program_.chip, loops_, pushes_);
    const unsigned declared = launch_ ? launch_->stack_entries : kMaxStackEntries;
    if ((pushed > 0 || entered) && needed > declared)
      report(kRuleStackDepth, address_, to_string(inst),
             fmt::format("the control flow stack overflows: it needs {} entries and has {}", needed,
                         declared));
  }

  void check_write(const CfInst& inst) {
    const auto describe = [&] { return to_string(inst); };
    const bool is_export = inst.info().kind == CfKind::export_;
    if (!is_export || *std::ranges::min_element(inst.swizzle) < kChannels ||
        inst.gpr + inst.burst_count >= kNumGprs)
      check_register(kRuleSrcAllocated, inst.gpr + inst.burst_count, address_, describe);
    if (!is_export && inst.type & kWriteIndexed)
      check_register(kRuleSrcAllocated, inst.index_gpr, address_, describe);
  }

  void check_fetch_clause(const CfEntry& entry) {
    uint32_t address = entry.inst.addr;
    for (const FetchInst& inst : program_.fetches_of(entry)) {
      const auto describe = [&] { return to_string(inst); };
      check_register(kRuleSrcAllocated, inst.src_gpr, address, describe);
      check_register(kRuleDstAllocated, inst.dst_gpr, address, describe);
      address += kFetchWords;
    }
  }

  struct ClauseState {
    unsigned temps_written = 0;  // A bit for each channel of each.
    unsigned previous_slots = 0;
    bool address_loaded = false;
  };

  void check_alu_clause(const CfEntry& entry) {
    const auto locks = program_.kcache_of(address_);
    ClauseState state;
    for (const AluGroup& group : program_.groups_of(entry)) {
      const std::string problem = check_group_resources(program_.chip, group, locks);
      if (!problem.empty())
        report(kRuleGroupResources, group.address, to_string(group.insts[0], group.literals),
               problem);
      ClauseState next = {state.temps_written, 0, state.address_loaded};
      for (unsigned i = 0; i < group.insts.size(); ++i) {
        const AluInst& inst = group.insts[i];
        check_alu_operands(group, i, state);
        next.previous_slots |= 1U << group.slots[i];
        next.address_loaded |= inst.op == AluOp::mova_int;
        if (inst.writes_gpr() && is_clause_temp(inst.dst_gpr))
          next.temps_written |= temp_bit(inst.dst_gpr, inst.dst_chan);
      }
      state = next;
    }
  }

  static unsigned temp_bit(unsigned gpr, unsigned channel) {
    return 1U << (kChannels * (gpr - kFirstClauseTemp) + channel);
  }

  void check_alu_operands(const AluGroup& group, unsigned position, const ClauseState& state) {
    const AluInst& inst = group.insts[position];
    const uint32_t address = group.address + position;
    const auto describe = [&] { return to_string(inst, group.literals); };
    const auto stale = [&](std::string_view what) {
      report(kRuleClauseLocal, address, describe(), what);
    };
    bool relative = inst.writes_gpr() && inst.dst_rel;
    for (const AluSource& source : sources_of(inst)) {
      relative |= source.rel;
      const unsigned slot = source.sel == sel::kPreviousScalar ? kTransSlot : source.chan;
      if (source.is_previous() && !(state.previous_slots >> slot & 1))
        stale(fmt::format("the previous group of the clause has no result in slot {}",
                          kSlotNames[slot]));
      if (!source.is_gpr()) continue;
      if (!is_clause_temp(source.sel))
        check_register(kRuleSrcAllocated, source.sel, address, describe);
      else if (!(state.temps_written & temp_bit(source.sel, source.chan)))
        stale("the clause has not written this temporary");
    }
    if (inst.writes_gpr() && !is_clause_temp(inst.dst_gpr))
      check_register(kRuleDstAllocated, inst.dst_gpr, address, describe);
    if (relative && inst.index_mode == 0 && !state.address_loaded)
      stale("no earlier group of the clause loads AR");
  }

  const Bytecode& program_;
  const LaunchState* launch_;
  uint32_t address_ = 0;
  int loops_ = 0;
  int pushes_ = 0;
  Findings findings_;
};

}  // namespace

std::string check_group_resources(Chip chip, const AluGroup& group,
                                  const std::array<KcacheLock, kKcacheSets>& locks) {
  GprPorts gpr_ports;
  KcachePorts kcache_ports;
  for (unsigned i = 0; i < group.insts.size(); ++i) {
    const AluInst& inst = group.insts[i];
    if (std::string problem = check_slot(chip, group, i); !problem.empty()) return problem;
    SlotReads slot{.trans = group.slots[i] == kTransSlot};
    for (const AluSource& source : sources_of(inst)) {
      slot.reads.push_back(port_read(source));
      if (!source.is_kcache()) continue;
      if (source.kcache_index() >= locks[source.kcache_set()].lines * kKcacheLine)
        return fmt::format("the clause has not locked KC{}[{}]", source.kcache_set(),
                           source.kcache_index());
      if (!kcache_ports.reserve(source.sel, source.chan))
        return "the group reads more than two halves of constants";
    }
    if (!gpr_ports.reserve(slot, inst.bank_swizzle))
      return fmt::format("slot {} finds no read port under bank swizzle {}",
                         kSlotNames[group.slots[i]], inst.bank_swizzle);
  }
  return {};
}

Findings validate_bytecode(const Bytecode& program, const LaunchState* launch) {
  return Validator(program, launch).run();
}

}  // namespace caprock::r600
