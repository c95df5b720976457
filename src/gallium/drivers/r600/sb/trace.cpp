#include "gallium/drivers/r600/sb/trace.h"

#include <span>
#include <string_view>

#include <fmt/core.h>

#include "compiler/backend/code_trace.h"

namespace caprock::r600::sb {
namespace {

// Lists each clause under the instruction that starts it. A unit is one channel of a register.
class Tracer {
 public:
  Tracer(const Bytecode& code, const LaunchState& launch, const SourceLines& lines,
         CompileTrace& trace)
      : code_(code), launch_(launch), lines_(lines), trace_(trace) {}

  void run() {
    trace_.code.clear();
    std::vector<uint32_t> positions;
    for (uint32_t address = 0; address < code_.cf.size(); ++address) {
      const CfEntry& entry = code_.cf[address];
      positions.push_back(trace_.code.size());
      add_cf(entry.inst, address);
      for (const AluGroup& group : code_.groups_of(entry)) add_group(group);
      uint32_t at = entry.inst.addr;
      for (const FetchInst& fetch : code_.fetches_of(entry)) {
        add_fetch(fetch, at);
        at += kFetchWords;
      }
    }
    positions.push_back(trace_.code.size());
    for (TracedInstruction& instruction : trace_.code)
      for (uint32_t& target : instruction.jumps_to) target = positions[target];
    backend::count_live_registers(accesses_, {kFirstClauseTemp, kChannels, true}, trace_);
  }

 private:
  backend::UnitAccesses& add(uint32_t address, uint32_t line) {
    trace_.code.push_back({address * kWordBytes, line});
    return accesses_.emplace_back();
  }

  static void add_unit(std::vector<uint16_t>& units, unsigned gpr, unsigned channel) {
    if (channel < kChannels) units.push_back(gpr * kChannels + channel);
  }

  void add_cf(const CfInst& inst, uint32_t address) {
    std::vector<uint16_t>& reads = add(address, lines_.cf[address]).reads;
    add_jump(inst, trace_.code.back());
    const CfKind kind = inst.info().kind;
    if (kind < CfKind::export_) return;
    for (unsigned channel = 0; channel < kChannels; ++channel) {
      for (unsigned gpr = inst.gpr; gpr <= inst.gpr + inst.burst_count; ++gpr) {
        if (kind == CfKind::export_)
          add_unit(reads, gpr, inst.swizzle[channel]);
        else if (inst.comp_mask >> channel & 1)
          add_unit(reads, gpr, channel);
      }
    }
    if (kind != CfKind::export_ && inst.type & kWriteIndexed) add_unit(reads, inst.index_gpr, 0);
  }

  // Where one lane goes, as a control flow address.
  static void add_jump(const CfInst& inst, TracedInstruction& traced) {
    switch (inst.op) {
      // One that pops nothing lands on its ELSE.
      case CfOp::jump: traced.jumps_to.push_back(inst.addr + (inst.pop_count == 0)); return;
      case CfOp::loop_break: traced.jumps_to.push_back(inst.addr + 1); break;
      case CfOp::else_:
      case CfOp::loop_continue:
      case CfOp::loop_end: traced.jumps_to.push_back(inst.addr); break;
      default: return;
    }
    traced.falls_through = false;
  }

  // A group reads before it writes, so its last instruction stands for all of its writes.
  void add_group(const AluGroup& group) {
    for (unsigned i = 0; i < group.insts.size(); ++i) {
      const AluInst& inst = group.insts[i];
      std::vector<uint16_t>& reads = add(group.address + i, lines_.alu[next_alu_++]).reads;
      for (const AluSource& source : std::span(inst.src).first(inst.info().sources))
        if (source.is_gpr()) add_read(source, reads);
    }
    for (const AluInst& inst : group.insts)
      if (inst.writes_gpr() && !inst.dst_rel)
        add_unit(accesses_.back().writes, inst.dst_gpr, inst.dst_chan);
  }

  void add_read(const AluSource& source, std::vector<uint16_t>& reads) const {
    add_unit(reads, source.sel, source.chan);
    if (!source.rel) return;
    for (const RegisterArray& array : launch_.arrays) {
      if (array.channel != source.chan || source.sel - array.gpr >= array.size) continue;
      for (unsigned i = 0; i < array.size; ++i) add_unit(reads, array.gpr + i, array.channel);
    }
  }

  void add_fetch(const FetchInst& inst, uint32_t address) {
    backend::UnitAccesses& units = add(address, lines_.fetches[next_fetch_++]);
    const FetchKind kind = inst.info().kind;
    const unsigned sources = kind == FetchKind::texture                  ? kChannels
                             : kind == FetchKind::buffer || inst.indexed ? 1
                                                                         : 0;
    for (unsigned i = 0; i < sources; ++i) add_unit(units.reads, inst.src_gpr, inst.src_sel[i]);
    for (unsigned channel = 0; channel < kChannels; ++channel)
      if (inst.dst_sel[channel] != kSelectMask) add_unit(units.writes, inst.dst_gpr, channel);
  }

  const Bytecode& code_;
  const LaunchState& launch_;
  const SourceLines& lines_;
  CompileTrace& trace_;
  std::vector<backend::UnitAccesses> accesses_;
  size_t next_alu_ = 0;
  size_t next_fetch_ = 0;
};

}  // namespace

std::string shader_db_line(Stage stage, const Bytecode& code, const LaunchState& launch) {
  constexpr std::string_view kStages[] = {"VS", "FS", "CS"};
  return fmt::format("{} shader: {} dw, {} gprs, {} alu_groups, {} loops, {} cf, {} stack",
                     kStages[static_cast<int>(stage)], 2 * code.words, launch.gpr_count,
                     code.groups.size(), count_instructions(code).loops, code.cf.size(),
                     launch.stack_entries);
}

void trace_code(const Bytecode& code, const LaunchState& launch, const SourceLines& lines,
                CompileTrace& trace) {
  Tracer(code, launch, lines, trace).run();
}

}  // namespace caprock::r600::sb
