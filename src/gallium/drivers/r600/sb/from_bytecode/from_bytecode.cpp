// Control flow and registers. Regions come from how pushes and pops nest; a JUMP only skips code
// that no lane would run.

#include <algorithm>
#include <utility>

#include "gallium/drivers/r600/sb/from_bytecode/reader.h"
#include "util/diagnostic.h"

namespace caprock::r600::sb {

BytecodeReader::BytecodeReader(const Bytecode& code, const LaunchState& launch, Shader& shader)
    : code_(code),
      launch_(launch),
      shader_(shader),
      b_(shader),
      registers_(kCells),
      array_of_(kCells, kNoArray) {}

void BytecodeReader::refuse(std::string_view what) const {
  fail_unsupported("offset {:#x}: sb does not take {}", address_ * kWordBytes, what);
}

void BytecodeReader::run() {
  b_.move_to_end(*shader_.add_block(nullptr));
  shader_.scratch_slots = launch_.scratch_slots;
  writes_buffers_ = std::ranges::any_of(
      code_.cf, [](const CfEntry& entry) { return entry.inst.info().kind == CfKind::rat; });
  declare_arrays();
  declare_inputs();
  for (address_ = 0; address_ < code_.cf.size(); ++address_) {
    read_cf(code_.cf[address_]);
    if (code_.ends_program(code_.cf[address_].inst)) break;
  }
  if (!open_.empty() || pushed_) refuse("an end of the program inside a branch or loop");
  shader_.analyze_control_flow();
}

// Without word of an array's extent, an index may reach any register of its channel.
void BytecodeReader::declare_arrays() {
  const auto declare = [&](unsigned gpr, unsigned chan) {
    if (array_of_[gpr * kChannels + chan] != kNoArray) return;
    RegisterArray extent = {0, chan, launch_.gpr_count};
    for (const RegisterArray& known : launch_.arrays)
      if (known.channel == chan && gpr - known.gpr < known.size) extent = known;
    if (gpr - extent.gpr >= extent.size || extent.gpr + extent.size > kFirstClauseTemp)
      refuse("relative addressing of clause temporaries");
    for (unsigned i = 0; i < extent.size; ++i) {
      unsigned& element = array_of_[(extent.gpr + i) * kChannels + chan];
      if (element != kNoArray) refuse("register arrays that overlap");
      element = Operand::element(shader_.arrays.size(), i).id;
    }
    shader_.arrays.push_back({.size = static_cast<uint16_t>(extent.size),
                              .chan = static_cast<uint8_t>(chan),
                              .initialized = true});
  };
  for (const AluGroup& group : code_.groups) {
    address_ = group.address;
    for (const AluInst& inst : group.insts) {
      if (inst.writes_gpr() && inst.dst_rel) declare(inst.dst_gpr, inst.dst_chan);
      for (const AluSource& source : std::span(inst.src).first(inst.info().sources))
        if (source.rel && source.is_gpr()) declare(source.sel, source.chan);
    }
  }
}

void BytecodeReader::declare_inputs() {
  for (const InputRegister& input : launch_.inputs)
    for (unsigned chan = input.channel; chan < input.channel + input_channels(input.kind); ++chan)
      if (registers_[input.gpr * kChannels + chan].is_none())
        write_cell(input.gpr * kChannels + chan,
                   Operand::value(shader_.add_input(input.gpr, chan)));
}

bool BytecodeReader::is_element(unsigned cell) const { return array_of_[cell] != kNoArray; }

Operand BytecodeReader::read_cell(unsigned cell) {
  if (is_element(cell) && registers_[cell].is_none())
    registers_[cell] = b_.read_element({array_of_[cell], OperandKind::element}, {});
  return registers_[cell];
}

void BytecodeReader::write_cell(unsigned cell, Operand value) {
  registers_[cell] = value;
  if (is_element(cell))
    b_.write_element({array_of_[cell], OperandKind::element}, {}, or_zero(value));
}

Operand BytecodeReader::index_of(IndexMode mode) const {
  return mode == IndexMode::none ? Operand{}
                                 : or_zero(registers_[kIndexCell + (mode == IndexMode::index1)]);
}

void BytecodeReader::read_cf(const CfEntry& entry) {
  const CfInst& inst = entry.inst;
  const CfKind kind = inst.info().kind;
  const bool ends_list =
      inst.op == CfOp::pop || inst.op == CfOp::else_ || inst.op == CfOp::loop_end;
  if (b_.block().jump != Jump::none && !ends_list) refuse("code after a break or continue");
  if (pushed_ && kind != CfKind::alu && kind != CfKind::alu_ext)
    refuse("a PUSH that no condition follows");
  if (kind == CfKind::flow) return read_flow(inst);
  if (kind == CfKind::fetch) return read_fetch_clause(entry);
  if (kind == CfKind::export_) return read_export(inst);
  if (kind == CfKind::memory || kind == CfKind::rat) return read_memory_write(inst);
  if (kind == CfKind::alu_ext) return;

  if (inst.op > CfOp::alu_pop2_after) refuse(inst.info().name);
  read_alu_clause(entry);
  const Operand condition = std::exchange(branch_condition_, {});
  const bool pushes = std::exchange(pushed_, false) != (inst.op == CfOp::alu_push_before);
  if (pushes == condition.is_none() || (pushes && inst.op > CfOp::alu_push_before))
    refuse("a change of the execution mask apart from its push");
  if (pushes) begin_if(condition);
  if (inst.op >= CfOp::alu_pop_after) end_if();
  if (inst.op == CfOp::alu_pop2_after) end_if();
}

void BytecodeReader::read_flow(const CfInst& inst) {
  if (inst.cond != 0) refuse("conditions on control flow instructions");
  switch (inst.op) {
    case CfOp::nop:
    case CfOp::cf_end: break;
    case CfOp::call_fs:
      if (address_ != 0) refuse("a CALL_FS that is not first");
      shader_.calls_fetch_shader = true;
      break;
    case CfOp::wait_ack: b_.write({.op = CfOp::wait_ack}, {}); break;
    case CfOp::push: pushed_ = true; break;
    case CfOp::else_: begin_else(); [[fallthrough]];
    case CfOp::jump:
      if (open_.empty() || open_.back().is_loop || inst.addr <= address_)
        refuse("a JUMP that does not skip one side of a branch");
      open_.back().skips_to = inst.addr;
      break;
    case CfOp::pop:
      for (unsigned i = 0; i < inst.pop_count; ++i) end_if();
      break;
    case CfOp::loop_start_dx10: begin_loop(inst); break;
    case CfOp::loop_end: end_loop(inst); break;
    case CfOp::loop_break:
    case CfOp::loop_continue: {
      const auto loop =
          std::find_if(open_.rbegin(), open_.rend(), [](const OpenRegion& o) { return o.is_loop; });
      if (loop == open_.rend()) refuse("a break or continue outside a loop");
      leave_list(inst.op == CfOp::loop_break ? Jump::depart : Jump::repeat, *loop);
      break;
    }
    default: refuse(inst.info().name);
  }
}

// Unless the list has been left already.
void BytecodeReader::leave_list(Jump kind, OpenRegion& target) {
  if (b_.block().jump != Jump::none) return;
  for (Operand& value : registers_) value = b_.plain(value);
  (kind == Jump::depart ? target.departs : target.repeats).push_back(registers_);
  b_.jump(kind, *target.region);
}

void BytecodeReader::begin_if(Operand condition) {
  b_.alu_instr(AluOp::pred_setne_int, condition, Operand::literal(0));
  open_.push_back({.region = &b_.begin_if(), .start = address_, .at_entry = registers_});
}

void BytecodeReader::begin_else() {
  if (open_.empty() || open_.back().is_loop || open_.back().region->otherwise)
    refuse("an ELSE outside a branch");
  OpenRegion& open = open_.back();
  if (code_.cf[address_].inst.op == CfOp::else_ && open.skips_to > address_)
    refuse("a JUMP past its ELSE");
  leave_list(Jump::depart, open);
  b_.begin_else(*open.region);
  registers_ = open.at_entry;
}

void BytecodeReader::end_if() {
  if (open_.empty() || open_.back().is_loop) refuse("a pop without its push");
  OpenRegion& open = open_.back();
  for (uint32_t skipped = address_ + 1; skipped < open.skips_to; ++skipped)
    if (code_.cf[skipped].inst.op != CfOp::pop) refuse("a jump past the end of its branch");
  if (!open.region->otherwise) begin_else();
  leave_list(Jump::depart, open);
  b_.end_region(*open.region);
  merge_departs(open);
  open_.pop_back();
}

void BytecodeReader::merge_departs(const OpenRegion& open) {
  for (unsigned cell = 0; cell < kCells; ++cell) {
    registers_[cell] = open.departs.empty() ? Operand{} : open.departs[0][cell];
    if (std::ranges::all_of(open.departs,
                            [&](const Registers& at) { return at[cell] == registers_[cell]; }))
      continue;
    registers_[cell] = {};
    if (is_element(cell)) continue;
    Instr& phi = b_.phi(b_.block(), open.departs.size());
    for (unsigned i = 0; i < phi.num_srcs; ++i) phi.src[i] = or_zero(open.departs[i][cell]);
    registers_[cell] = phi.result();
  }
}

std::vector<bool> BytecodeReader::written_in(uint32_t first, uint32_t end) const {
  std::vector<bool> written(kCells);
  std::fill(written.begin() + kPredicateCell, written.end(), true);
  for (const CfEntry& entry : std::span(code_.cf).subspan(first, end - first)) {
    for (const AluGroup& group : code_.groups_of(entry))
      for (const AluInst& inst : group.insts)
        if (inst.writes_gpr()) written[inst.dst_gpr * kChannels + inst.dst_chan] = true;
    for (const FetchInst& inst : code_.fetches_of(entry))
      for (unsigned chan = 0; chan < kChannels; ++chan)
        if (inst.dst_sel[chan] != kSelectMask) written[inst.dst_gpr * kChannels + chan] = true;
  }
  return written;
}

// Until the loop ends, each loop phi holds its first source and its cell's number.
void BytecodeReader::begin_loop(const CfInst& inst) {
  if (inst.addr <= address_ + 1) refuse("a loop that ends before it starts");
  for (Operand& value : registers_) value = b_.plain(value);
  open_.push_back({.region = &b_.begin_loop(), .is_loop = true, .start = address_});
  const std::vector<bool> written = written_in(address_, inst.addr);
  for (unsigned cell = 0; cell < kCells; ++cell) {
    if (is_element(cell)) {
      registers_[cell] = {};
    } else if (written[cell]) {
      Instr& phi = b_.phi(b_.block(), 1);
      phi.number = cell;
      phi.src[0] = or_zero(std::exchange(registers_[cell], phi.result()));
    }
  }
}

void BytecodeReader::end_loop(const CfInst& inst) {
  if (open_.empty() || !open_.back().is_loop || inst.addr != open_.back().start + 1 ||
      code_.cf[open_.back().start].inst.addr != address_ + 1)
    refuse("a LOOP_END that does not match its start");
  OpenRegion& open = open_.back();
  leave_list(Jump::repeat, open);
  for (Instr& phi : open.region->first->phis) {
    const Operand initial = phi.src[0];
    phi.num_srcs = 1 + open.repeats.size();
    if (phi.num_srcs > 3) phi.src = shader_.arena.make_array<Operand>(phi.num_srcs).data();
    phi.src[0] = initial;
    for (unsigned i = 1; i < phi.num_srcs; ++i)
      phi.src[i] = or_zero(open.repeats[i - 1][phi.number]);
  }
  b_.end_region(*open.region);
  merge_departs(open);
  open_.pop_back();
}

void from_bytecode(const Bytecode& code, const LaunchState& launch, Shader& shader) {
  BytecodeReader(code, launch, shader).run();
}

}  // namespace caprock::r600::sb
