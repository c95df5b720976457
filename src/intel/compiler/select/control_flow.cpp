// Walks NIR's tree, turning phis into copies and ifs and loops into hardware's structured jumps.
#include <unordered_map>
#include <vector>

#include "compiler/backend/parallel_copy.h"
#include "intel/compiler/select/selection.h"
#include "util/diagnostic.h"

namespace caprock::brw {
namespace {

void select_output(Selection& s, const nir::Intrinsic& store) {
  nir::Def* value = store.src[0].def;
  const unsigned halves = value->bit_size == 64 ? 2 : 1;
  for (uint8_t comp : set_bits(store.write_mask())) {
    for (unsigned half = 0; half < halves; ++half) {
      const unsigned place = store.component() + comp * halves + half;
      s.outputs.at(store.base() + place / 4)[place % 4] = s.dword({value, comp}, half);
      s.launch.output_components[store.base() + place / 4] |= 1 << place % 4;
    }
  }
}

void select_intrinsic(Selection& s, const nir::Intrinsic& instr) {
  if (instr.op == nir::IntrinsicOp::store_output) return select_output(s, instr);
  if (instr.op == nir::IntrinsicOp::barrier) return select_barrier(s, instr);
  // Multiview is not offered.
  if (instr.op == nir::IntrinsicOp::load_view_index) return s.define(instr, 0, imm_ud(0));
  const Stage stage = s.shader.stage;
  if (select_uniform_load(s, instr) || (stage == Stage::vertex && select_vertex(s, instr)) ||
      (stage == Stage::fragment &&
       (select_fragment_input(s, instr) || select_kill(s, instr) || select_derivative(s, instr))) ||
      (stage == Stage::compute && select_compute(s, instr)) || select_memory(s, instr) ||
      select_image(s, instr) || select_subgroup(s, instr))
    return;
  fail_unsupported("{} on {}", instr.info().name, s.device().name);
}

// The only block of a list that does nothing but jump, or nothing at all.
nir::Block* bare_block(const nir::CfList& list) {
  nir::Block* block = list.first_block();
  if (!list.is_single_block()) return nullptr;
  for (const nir::Instr& instr : block->instrs)
    if (instr.kind != nir::InstrKind::jump && instr.kind != nir::InstrKind::load_const)
      return nullptr;
  return block;
}

class Walker {
 public:
  explicit Walker(Selection& s) : s_(s) {}

  void walk(const nir::CfList& list) {
    for (nir::CfNode& node : list) {
      if (const auto* block = node.as<nir::Block>())
        walk_block(*block);
      else if (const auto* branch = node.as<nir::If>())
        walk_if(*branch);
      else
        walk_loop(*node.as<nir::Loop>());
    }
  }

 private:
  void walk_block(const nir::Block& block) {
    for (const nir::Instr& instr : block.instrs) {
      if (instr.line) s_.bld.set_line(instr.line);
      switch (instr.kind) {
        case nir::InstrKind::alu: select_alu(s_, *instr.as<nir::Alu>()); break;
        case nir::InstrKind::intrinsic: select_intrinsic(s_, *instr.as<nir::Intrinsic>()); break;
        case nir::InstrKind::tex: select_texture(s_, *instr.as<nir::Tex>()); break;
        case nir::InstrKind::deref:
        case nir::InstrKind::call: fail_unsupported("variables or calls that were not lowered");
        default: break;
      }
    }
    copy_phi_sources(block);
    if (const nir::Jump* jump = block.jump()) s_.bld.emit(opcode_of(*jump));
  }

  static Opcode opcode_of(const nir::Jump& jump) {
    if (jump.jump == nir::JumpKind::break_) return Opcode::break_;
    if (jump.jump != nir::JumpKind::continue_) fail_unsupported("returns that were not lowered");
    return Opcode::continue_;
  }

  void copy_phi_sources(const nir::Block& pred) {
    std::vector<std::pair<Reg, Reg>> copies;
    for (nir::Phi& phi : pred.successors[0]->phis()) {
      nir::Def* source = phi.src_from(&pred)->def;
      for (uint8_t comp = 0; comp < phi.num_components; ++comp)
        for (unsigned half = 0; half < (phi.bit_size == 64 ? 2 : 1); ++half) {
          const Reg to = s_.value({&phi, comp}, half);
          const Reg from = s_.dword({source, comp}, half);
          if (from != to) copies.emplace_back(to, from);
        }
    }
    // Only on a back edge can one phi's source be another.
    if (pred.successors[0]->index <= pred.index) return copy_in_parallel(copies);
    for (const auto& [to, from] : copies) s_.bld.mov(to, from);
  }

  void copy_in_parallel(std::span<const std::pair<Reg, Reg>> copies) {
    std::unordered_map<uint32_t, uint32_t> writer;
    for (uint32_t i = 0; i < copies.size(); ++i) writer[copies[i].first.nr] = i;
    std::vector<uint32_t> reads;
    for (const auto& [to, from] : copies) {
      const auto found = from.is_vgrf() ? writer.find(from.nr) : writer.end();
      reads.push_back(found == writer.end() ? backend::kReadsNoDestination : found->second);
    }
    Reg saved;
    for (const backend::CopyStep& step : backend::sequence_parallel_copies(reads)) {
      const auto& [to, from] = copies[step.index];
      if (step.kind == backend::CopyStep::Kind::save)
        saved = s_.bld.copy(Type::ud, from);
      else
        s_.bld.mov(to, step.kind == backend::CopyStep::Kind::copy ? from : saved);
    }
  }

  void walk_scope(const nir::CfList& list) {
    s_.enter_scope();
    walk(list);
    s_.leave_scope();
  }

  Inst* branch_on(const nir::If& branch, Opcode opcode, bool inverse) {
    Condition condition = s_.condition({branch.condition.def, 0});
    condition.inverse ^= inverse;
    Inst* inst = predicated(s_.bld.emit(opcode), condition);
    s_.begin_basic_block();
    return inst;
  }

  // A phi is dead until its block, so a bare side's copies may run before the branch, in all lanes.
  void walk_if(const nir::If& branch) {
    for (const bool inverse : {false, true}) {
      const nir::Block* side = bare_block(inverse ? branch.else_list : branch.then_list);
      if (!side || !side->jump() || side->jump()->jump != nir::JumpKind::break_) continue;
      copy_phi_sources(*side);
      branch_on(branch, Opcode::break_, inverse);
      return walk(inverse ? branch.then_list : branch.else_list);
    }
    for (const bool inverse : {false, true}) {
      const nir::Block* side = bare_block(inverse ? branch.then_list : branch.else_list);
      if (!side || side->jump()) continue;
      copy_phi_sources(*side);
      branch_on(branch, Opcode::if_, inverse);
      walk_scope(inverse ? branch.else_list : branch.then_list);
      s_.bld.emit(Opcode::endif);
      return;
    }
    branch_on(branch, Opcode::if_, false);
    walk_scope(branch.then_list);
    s_.bld.emit(Opcode::else_);
    walk_scope(branch.else_list);
    s_.bld.emit(Opcode::endif);
  }

  void walk_loop(const nir::Loop& loop) {
    s_.forget_flags();
    s_.bld.emit(Opcode::do_);
    walk_scope(loop.body);
    s_.bld.emit(Opcode::while_);
  }

  Selection& s_;
};

}  // namespace

void select_control_flow(Selection& s) { Walker(s).walk(s.nir.entry->body); }

}  // namespace caprock::brw
