// Control flow, and the way to each family of instructions.

#include "gallium/drivers/r600/sb/from_nir/from_nir.h"

#include <algorithm>

#include "gallium/drivers/r600/sb/from_nir/selector.h"
#include "util/diagnostic.h"

namespace caprock::r600::sb {
namespace {

// An empty then list is dropped by testing the opposite.
bool swaps_sides(const nir::If& branch) {
  return branch.then_list.is_single_block() && branch.then_list.first_block()->instrs.empty();
}

void require_32_bits(const nir::Instr& instr) {
  if (!instr.has_def() || instr.bit_size == 32 || instr.bit_size == 1) return;
  if (instr.bit_size == 64)
    fail_unsupported("r600 has no buffer device addresses or 64-bit atomics");
  fail_unsupported("r600 has no {}-bit storage", instr.bit_size);
}

std::string_view feature_of(const nir::Intrinsic& intrinsic) {
  const std::string_view name = intrinsic.info().name;
  if (name.find("global") != std::string_view::npos) return "buffer device addresses";
  return "subgroup operations or non-uniform descriptor indices";
}

}  // namespace

Selector::Selector(nir::Shader& source, const CompileContext& context, Shader& shader,
                   LaunchState& launch)
    : source_(source),
      context_(context),
      shader_(shader),
      launch_(launch),
      b_(shader),
      bindings_(source, launch),
      ranges_(*source.entry),
      first_operand_(source.entry->num_defs) {
  operands_.reserve(first_operand_.size());
  shader.values.reserve(first_operand_.size());
}

void Selector::run() {
  if (source_.info.scratch_size) lay_out_scratch();
  b_.move_to_end(*shader_.add_block(nullptr));
  origins_.push_back(source_.entry->start_block());
  // Each block that we begin stands for the NIR block that comes next.
  for (size_t i = 0; i < origins_.size(); ++i) {
    nir::Block& block = *origins_[i];
    select_block(block);
    enter_next(block);
  }
  if (shader_.stage == Stage::vertex) export_vertex();
  if (shader_.stage == Stage::fragment) export_pixel();
  if (!helper_flag_.is_none()) maintain_helper_flag();
  shader_.analyze_control_flow();
  finish_phis();
  assign_input_registers();
}

void Selector::enter_next(nir::Block& block) {
  if (block.next) {
    if (const auto* branch = block.next->as<nir::If>()) {
      const bool swaps = swaps_sides(*branch);
      b_.alu_instr(swaps ? AluOp::pred_sete_int : AluOp::pred_setne_int, get(branch->condition),
                   Operand::literal(0));
      b_.begin_if();
      origins_.push_back((swaps ? branch->else_list : branch->then_list).first_block());
    } else {
      loops_.push_back(&b_.begin_loop());
      origins_.push_back(block.next->as<nir::Loop>()->header());
    }
  } else if (block.parent) {
    Region& region = *b_.block().parent;
    const auto* branch = block.parent->as<nir::If>();
    if (branch && !region.otherwise) {
      b_.begin_else(region);
      origins_.push_back((block.in_else ? branch->then_list : branch->else_list).first_block());
    } else {
      b_.end_region(region);
      if (!branch) loops_.pop_back();
      origins_.push_back(block.parent->block_after());
    }
  }
}

void Selector::select_block(nir::Block& block) {
  for (nir::Instr& instr : block.instrs) {
    if (instr.kind == nir::InstrKind::load_const || instr.kind == nir::InstrKind::undef) continue;
    require_32_bits(instr);
    if (instr.line) shader_.line = instr.line;
    if (auto* alu = instr.as<nir::Alu>()) {
      select_alu(*alu);
    } else if (auto* intrinsic = instr.as<nir::Intrinsic>()) {
      select_intrinsic(*intrinsic);
    } else if (const auto* tex = instr.as<nir::Tex>()) {
      select_texture(*tex);
    } else if (const auto* phi = instr.as<nir::Phi>()) {
      uint8_t component = 0;
      for (Operand& result : define(*phi)) {
        phis_.push_back({phi, &b_.phi(b_.block(), 0), component++});
        result = phis_.back().instr->result();
      }
    } else if (const auto* jump = instr.as<nir::Jump>(); jump && !loops_.empty()) {
      b_.jump(jump->jump == nir::JumpKind::break_ ? Jump::depart : Jump::repeat, *loops_.back());
    } else {
      fail_finding("sb: calls, returns and dereferences must be lowered");
    }
  }
}

void Selector::finish_phis() {
  for (const auto& [phi, instr, component] : phis_) {
    const auto& predecessors = instr->block->predecessors;
    instr->num_srcs = predecessors.size();
    if (instr->num_srcs > 3) instr->src = shader_.arena.make_array<Operand>(instr->num_srcs).data();
    for (unsigned i = 0; i < predecessors.size(); ++i) {
      const nir::Src* source = phi->src_from(origins_[predecessors[i]]);
      Block& from = *shader_.blocks[predecessors[i]];
      b_.move_to_end(from);
      instr->src[i] = source ? b_.plain(get(*source, component)) : Operand::literal(0);
    }
  }
}

void Selector::select_intrinsic(nir::Intrinsic& intrinsic) {
  if (select_memory(intrinsic) || select_io(intrinsic) || select_local_memory(intrinsic) ||
      select_system_value(intrinsic) || select_pixel_control(intrinsic) || select_image(intrinsic))
    return;
  fail_unsupported("r600 has no {} ({})", feature_of(intrinsic), intrinsic.info().name);
}

std::span<Operand> Selector::define(const nir::Def& def) {
  first_operand_[def.index] = operands_.size();
  for (unsigned i = 0; i < def.num_components; ++i) operands_.emplace_back();
  return std::span(operands_).last(def.num_components);
}

void Selector::define(const nir::Def& def, std::span<const Operand> components) {
  first_operand_[def.index] = operands_.size();
  for (const Operand& component : components.first(def.num_components))
    operands_.push_back(component);
}

void Selector::define_results(const nir::Def& def, const Instr& instr, unsigned first) {
  for (Operand& component : define(def)) component = instr.result(first++);
}

nir::CompilerOptions make_nir_options() {
  using enum nir::Op;
  nir::CompilerOptions options;
  options.alu_ops.add({isub, uadd_carry, usub_borrow, umul24, umad24, find_lsb, ufind_msb_rev,
                       ifind_msb_rev, ubfe, ibfe, bfm, bitfield_select, pack_half_2x16_split,
                       unpack_half_2x16_split_x, unpack_half_2x16_split_y},
                      32);
  options.max_select_array_scalars = 8;
  // Each exit that stays in a copy takes a clause and several control flow instructions.
  options.max_asked_unroll_cost = 8 * options.max_unroll_cost;
  options.subgroup_size = kLanes;
  return options;
}

void from_nir(nir::Shader& source, const CompileContext& context, Shader& shader,
              LaunchState& launch) {
  const nir::ShaderInfo& info = source.info;
  const auto& size = info.workgroup_size;
  if (uint64_t{size[0]} * size[1] * size[2] > kMaxWorkgroupSize)
    fail_unsupported("r600 has no workgroups of more than {} invocations", kMaxWorkgroupSize);
  if (info.shared_size > kMaxLdsBytes)
    fail_unsupported("{} bytes of shared memory; r600 has {}", info.shared_size, kMaxLdsBytes);
  Selector(source, context, shader, launch).run();
}

}  // namespace caprock::r600::sb
