#include "gallium/drivers/r600/sb/finalize.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "gallium/drivers/r600/sb/builder.h"
#include "gallium/drivers/r600/sb/slots.h"
#include "util/diagnostic.h"

namespace caprock::r600::sb {
namespace {

bool is_export(const CfInst& inst) { return inst.info().kind == CfKind::export_; }

bool waits_for_writes(const Instr& instr) {
  return instr.kind == InstrKind::reload ||
         (instr.kind == InstrKind::fetch && effects_of(instr).reads);
}

bool is_acknowledged(const Instr& instr) {
  return instr.kind == InstrKind::spill ||
         (instr.kind == InstrKind::write && !is_export(*instr.cf) &&
          instr.cf->type & kWriteAcknowledged);
}

class Finalizer {
 public:
  Finalizer(const Shader& shader, SourceLines* lines) : shader_(shader), lines_(lines) {
    code_.chip = shader.chip;
  }

  Bytecode run() {
    survey();
    if (shader_.calls_fetch_shader) add(CfOp::call_fs);
    for (const Block* block : shader_.blocks) {
      if (block->parent && block->parent->otherwise == block) begin_else(*block);
      emit_instrs(*block);
      if (block->opens) begin_region(*block->opens);
      if (block->jump != Jump::none) end_list(*block);
      note_line(block->branch() ? block->branch()->line : 0);
    }
    end_program();
    note_line(0);
    lay_out_clauses(code_);
    return std::move(code_);
  }

 private:
  struct OpenRegion {
    uint32_t start;               // Its JUMP or ELSE, or its LOOP_START.
    std::vector<uint32_t> exits;  // The breaks and continues of a loop.
  };

  void survey() {
    size_t groups = 0;
    for (const Block* block : shader_.blocks) {
      for (const Instr& instr : block->instrs) {
        groups += instr.begins_group;
        kills_ |= instr.is(AluFamily::kill);
        if (takes_derivatives(instr)) derivatives_end_ = block->index + 1;
        if (is_acknowledged(instr) && first_write_ == UINT32_MAX)
          first_write_ = outermost_start(*block);
      }
    }
    code_.groups.reserve(groups);
  }

  // The first block of the outermost loop around a block, or else the block itself.
  static uint32_t outermost_start(const Block& block) {
    const Block* start = &block;
    while (start->loop_depth > 0) start = start->parent->before;
    return start == &block ? block.index : start->index + 1;
  }

  // For the control flow and fetch instructions that have none yet.
  void note_line(uint32_t line) {
    if (!lines_) return;
    lines_->cf.resize(code_.cf.size(), line);
    lines_->fetches.resize(code_.fetches.size(), line);
  }

  // An instruction that takes several slots knows only its first.
  void note_lines(const Group& group, const AluGroup& assembled) {
    for (const uint8_t slot : std::span(assembled.slots).first(assembled.insts.size())) {
      const Instr* owner = nullptr;
      for (const Instr* instr : group)
        if (instr->slot <= slot && (!owner || instr->slot > owner->slot)) owner = instr;
      lines_->alu.push_back(owner ? owner->line : 0);
    }
  }

  uint32_t here() const { return code_.cf.size(); }
  CfInst& at(uint32_t address) { return code_.cf[address].inst; }

  CfInst& add(CfOp op) {
    CfInst& inst = code_.cf.emplace_back().inst;
    inst.op = op;
    inst.barrier = true;
    return inst;
  }

  // Control flow.

  // Killed pixels run on as helpers. They sit out the loops that no derivative follows, where they
  // might never finish.
  bool loop_drops_invalid_pixels(const Region& loop) const {
    return kills_ && derivatives_end_ <= outermost_start(*loop.first);
  }

  void begin_region(const Region& region) {
    open_.push_back({here()});
    add(region.is_loop() ? CfOp::loop_start_dx10 : CfOp::jump).valid_pixel_mode =
        region.is_loop() && loop_drops_invalid_pixels(region);
    if (region.is_loop()) loops_.push_back(open_.size() - 1);
  }

  void begin_else(const Block& block) {
    if (block.instrs.empty() && block.jump == Jump::depart && block.target == block.parent) return;
    at(open_.back().start).addr = here();
    open_.back().start = here();
    add(CfOp::else_);
  }

  void end_list(const Block& block) {
    const Region& region = *block.parent;
    const bool falls_through =
        block.target == &region && (block.jump == Jump::repeat) == region.is_loop();
    if (!falls_through) {
      open_[loops_.back()].exits.push_back(here());
      add(block.jump == Jump::repeat ? CfOp::loop_continue : CfOp::loop_break);
    }
    if (block.index + 1 != region.after->index) return;
    if (region.is_loop())
      end_loop();
    else
      end_if();
    open_.pop_back();
    jump_target_ = here();
  }

  void end_if() {
    if (at(here() - 1).op == CfOp::alu && jump_target_ != here()) {
      at(here() - 1).op = CfOp::alu_pop_after;
    } else {
      CfInst& pop = add(CfOp::pop);
      pop.pop_count = 1;
      pop.addr = here();
    }
    CfInst& skip = at(open_.back().start);
    skip.addr = here();
    skip.pop_count = 1;
  }

  void end_loop() {
    const OpenRegion& loop = open_.back();
    for (uint32_t exit : loop.exits) at(exit).addr = here();
    CfInst& end = add(CfOp::loop_end);
    end.addr = loop.start + 1;
    end.valid_pixel_mode = at(loop.start).valid_pixel_mode;
    at(loop.start).addr = here();
    loops_.pop_back();
  }

  void end_program() {
    bool seen[3] = {};
    for (uint32_t address = here(); address-- > 0;)
      if (CfInst& inst = at(address); is_export(inst) && !std::exchange(seen[inst.type], true))
        inst.op = CfOp::export_done;
    if (shader_.chip == Chip::cayman) {
      add(CfOp::cf_end);
      return;
    }
    if (code_.cf.empty() || at(here() - 1).info().kind < CfKind::export_) add(CfOp::nop);
    at(here() - 1).end_of_program = true;
  }

  // Clauses.

  void emit_instrs(const Block& block) {
    note_line(0);
    unacknowledged_ =
        block.index > first_write_ || (block.index == first_write_ && block.loop_depth > 0);
    for (Instr* first = block.instrs.first(); first;) {
      Instr* end = first->in_clause ? clause_end(*first) : first->next;
      if (first->in_group())
        emit_alu_clause(first, end, !end && block.branch());
      else if (first->in_clause)
        emit_fetch_clause(first, end);
      else
        emit_write(*first);
      note_line(first->in_clause ? 0 : first->line);
      first = end;
    }
  }

  void emit_alu_clause(Instr* first, const Instr* end, bool branches) {
    KcacheLines lines;
    for (const Instr* instr = first; instr != end; instr = instr->next)
      for (const Operand& source : instr->srcs())
        if (source.is_kcache()) lines.add(source);
    const auto locks = lines.locks();

    // Cayman's ALU_PUSH_BEFORE can misbehave inside nested loops.
    const bool pushes_apart = branches && shader_.chip == Chip::cayman && loops_.size() > 1;
    if (pushes_apart) {
      CfInst& push = add(CfOp::push);
      push.addr = here();
    }
    if (locks[2].lines) std::copy_n(&locks[2], 2, &add(CfOp::alu_ext).kcache[2]);
    std::copy_n(locks.begin(), 2,
                add(branches && !pushes_apart ? CfOp::alu_push_before : CfOp::alu).kcache.begin());
    CfEntry& entry = code_.cf.back();
    entry.first = code_.groups.size();
    for (; first != end; ++entry.size) {
      const Group group = next_group(first);
      const std::string problem =
          assemble_group(shader_, group, locks, code_.groups.emplace_back());
      if (!problem.empty()) fail_finding("sb: {}", problem);
      if (lines_) note_lines(group, code_.groups.back());
    }
  }

  void emit_fetch_clause(const Instr* first, const Instr* end) {
    for (const Instr* instr = first; instr != end; instr = instr->next)
      if (waits_for_writes(*instr) && std::exchange(unacknowledged_, false)) add(CfOp::wait_ack);
    add(CfOp::tex);
    CfEntry& entry = code_.cf.back();
    entry.first = code_.fetches.size();
    for (const Instr* instr = first; instr != end; instr = instr->next) {
      if (instr->kind == InstrKind::reload)
        emit_reload(*instr);
      else
        emit_fetch(*instr);
      note_line(instr->line);
    }
    entry.size = code_.fetches.size() - entry.first;
  }

  // Returns the register, and gives each operand's selector.
  uint8_t gather(std::span<const Operand> operands, std::span<uint8_t> selectors) const {
    uint8_t gpr = 0;
    for (unsigned k = 0; k < operands.size(); ++k) {
      const Operand& operand = operands[k];
      selectors[k] = operand.is_none()       ? kSelectMask
                     : operand.is_literal(0) ? kSelectZero
                                             : kSelectOne;
      if (!operand.is_value()) continue;
      gpr = shader_.values[operand.id].gpr;
      selectors[k] = shader_.values[operand.id].chan;
    }
    return gpr;
  }

  void add_fetch(FetchInst inst) {
    if (inst.op == FetchOp::read_scratch) inst.array_size = shader_.scratch_slots - 1;
    if (inst.info().kind != FetchKind::texture && inst.src_sel[0] >= kChannels) inst.src_sel[0] = 0;
    code_.fetches.push_back(inst);
  }

  void emit_fetch(const Instr& instr) {
    const std::span<const Operand> sources = instr.data_srcs();
    FetchInst inst = *instr.fetch;
    inst.dst_sel.fill(kSelectMask);
    for (size_t first = kChannels; first < sources.size(); first += kChannels) {
      FetchInst setup = inst;
      setup.op = inst.info().level != FetchLevel::gradients ? FetchOp::set_texture_offsets
                 : first == kChannels                       ? FetchOp::set_gradients_h
                                                            : FetchOp::set_gradients_v;
      setup.texel_offset = {};
      setup.inst_mod = 0;
      setup.src_gpr = gather(sources.subspan(first, kChannels), setup.src_sel);
      add_fetch(setup);
    }
    inst.src_gpr = gather(sources.first(std::min<size_t>(sources.size(), kChannels)), inst.src_sel);
    for (unsigned k = 0; k < instr.num_dsts; ++k) {
      if (instr.dst[k] == kNoValue) continue;
      inst.dst_gpr = shader_.values[instr.dst[k]].gpr;
      inst.dst_sel[shader_.values[instr.dst[k]].chan] = k;
    }
    add_fetch(inst);
  }

  void emit_reload(const Instr& instr) {
    const Value& from = shader_.values[instr.src[0].id];
    const Value& to = shader_.values[instr.dst[0]];
    FetchInst inst = scratch_read();
    inst.array_base = from.gpr;
    inst.dst_gpr = to.gpr;
    inst.dst_sel.fill(kSelectMask);
    inst.dst_sel[to.chan] = from.chan;
    add_fetch(inst);
  }

  void emit_write(const Instr& instr) {
    unacknowledged_ |= is_acknowledged(instr);
    CfInst inst = instr.kind == InstrKind::spill ? spill_write(instr) : filled_write(instr);
    inst.barrier = true;
    if (inst.op == CfOp::wait_ack && !std::exchange(unacknowledged_, false)) return;
    if (inst.op == CfOp::mem_scratch) inst.array_size = shader_.scratch_slots - 1;
    if (!extends_burst(inst)) code_.cf.push_back({inst});
  }

  CfInst spill_write(const Instr& instr) const {
    const Value& to = shader_.values[instr.dst[0]];
    CfInst inst = scratch_write();
    inst.array_base = to.gpr;
    inst.comp_mask = 1U << to.chan;
    inst.gpr = shader_.values[instr.src[0].id].gpr;
    return inst;
  }

  CfInst filled_write(const Instr& instr) const {
    CfInst inst = *instr.cf;
    const std::span<const Operand> sources = instr.data_srcs();
    if (sources.empty()) return inst;
    std::array<uint8_t, kChannels> unused{};
    inst.gpr = gather(sources.first(kChannels), is_export(inst) ? inst.swizzle : unused);
    if (sources.size() > kChannels) inst.index_gpr = gather(sources.subspan(kChannels), unused);
    if (is_export(inst)) inst.elem_size = kVectorElement;
    return inst;
  }

  bool extends_burst(const CfInst& inst) {
    if (!is_export(inst) || code_.cf.empty() || jump_target_ == here()) return false;
    CfInst& last = at(here() - 1);
    const unsigned length = last.burst_count + 1;
    if (!is_export(last) || last.type != inst.type || length == kMaxBurst ||
        last.swizzle != inst.swizzle || last.gpr + length != inst.gpr ||
        last.array_base + length != inst.array_base)
      return false;
    ++last.burst_count;
    return true;
  }

  const Shader& shader_;
  SourceLines* lines_;
  Bytecode code_;
  std::vector<OpenRegion> open_;
  std::vector<size_t> loops_;  // In `open_`.
  uint32_t jump_target_ = 0;
  bool kills_ = false;
  uint32_t derivatives_end_ = 0;       // No block from this one on takes any.
  uint32_t first_write_ = UINT32_MAX;  // No acknowledged write runs before this block.
  bool unacknowledged_ = false;
};

}  // namespace

Bytecode finalize(const Shader& shader, SourceLines* lines) {
  return Finalizer(shader, lines).run();
}

}  // namespace caprock::r600::sb
