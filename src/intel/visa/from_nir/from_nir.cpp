// Values and control flow.

#include "intel/visa/from_nir/from_nir.h"

#include <algorithm>

#include "compiler/backend/parallel_copy.h"
#include "compiler/nir/analysis/divergence.h"
#include "intel/visa/from_nir/selector.h"
#include "util/bits.h"

namespace caprock::visa {
namespace {

constexpr uint32_t kUndefined = UINT32_MAX;
constexpr uint32_t kKeepDenormals = 1 << 6 | 1 << 7 | 1 << 10;
constexpr uint64_t kMaxScratchBytes = 1 << 20;

Type storage_type(unsigned bit_size) { return unsigned_type(bit_size == 1 ? 4 : bit_size / 8); }

bool has_phis(const nir::Block& block) {
  return !block.instrs.empty() && block.instrs.first()->as<nir::Phi>();
}

bool is_empty(const nir::CfList& list) {
  return list.is_single_block() && list.first_block()->instrs.empty();
}

}  // namespace

nir::CompilerOptions nir_options_for(const intel::DeviceInfo& device) {
  using enum nir::Op;
  nir::CompilerOptions options;
  options.alu_ops.add({iabs, find_lsb, uclz, ubfe, ibfe, urol, uror, pack_32_2x16_split,
                       unpack_32_2x16_split_x, unpack_32_2x16_split_y, pack_half_2x16_split,
                       unpack_half_2x16_split_x, unpack_half_2x16_split_y},
                      32);
  if (device.has_math_int_div) options.alu_ops.add({udiv, umod, idiv, irem}, 32);
  options.lower_txd_3d = !device.has_sample_d_3d;
  options.normalize_cube_coords = true;
  options.has_subgroup_scans = false;
  options.ffma_needs_registers = true;
  return options;
}

void from_nir(nir::Shader& shader, const intel::DeviceInfo& device, unsigned simd_width,
              Kernel& kernel, intel::LaunchState& launch) {
  const uint64_t scratch = align_up<uint64_t>(shader.info.scratch_size, 4) * simd_width;
  if (scratch > kMaxScratchBytes) fail_unsupported("more than 1 MB of scratch memory for a thread");
  kernel.simd_width = simd_width;
  kernel.scratch_bytes = align_up<uint64_t>(scratch, device.grf_bytes);
  kernel.shared_bytes = shader.info.shared_size;
  Selector(shader, device, kernel, launch).run();
}

Selector::Selector(nir::Shader& shader, const intel::DeviceInfo& device, Kernel& kernel,
                   intel::LaunchState& launch)
    : shader_(shader),
      device_(device),
      kernel_(kernel),
      launch_(launch),
      bindings_(shader, launch),
      out_(kernel),
      first_value_(shader.entry->num_defs, kUndefined) {}

void Selector::run() {
  nir::analyze_divergence(*shader_.entry);
  out_.emit(Op::function, {}, {out_.label()});
  const nir::FloatControls& controls = shader_.info.float_controls;
  float_mode_ = kKeepDenormals | (controls.rounding_rtz ? kRoundTowardZero : 0);
  if (controls.denorm_flush_to_zero & 32) float_mode_ &= ~(1U << 7);
  if (controls.denorm_flush_to_zero & 16) float_mode_ &= ~(1U << 10);
  set_float_mode(float_mode_ == kKeepDenormals ? 0 : kKeepDenormals, float_mode_);
  prepare_thread();
  select_list(shader_.entry->body);
  out_.emit(Op::ret, {}, {});
}

void Selector::set_float_mode(uint32_t mask, uint32_t bits) {
  const Operand control = as_scalar({.kind = OperandKind::region, .variable = kControl});
  if (mask & ~bits) out_.emit(Op::and_, Lanes::scalar(), {control, control, dword(~mask | bits)});
  if (bits) out_.emit(Op::or_, Lanes::scalar(), {control, control, dword(bits)});
}

Operand Selector::value(nir::Scalar scalar) {
  const nir::Def& def = *scalar.def;
  const Type type = storage_type(def.bit_size);
  if (const std::optional<uint64_t> bits = nir::const_value(scalar))
    return immediate(type, def.bit_size == 1 ? 0 - *bits : *bits);
  if (def.as<nir::Undef>()) return immediate(type, 0);
  // A phi is first named by the copy into it.
  if (first_value_[def.index] == kUndefined) {
    for (unsigned comp = 0; comp < def.num_components; ++comp)
      define(def, comp, out_.temporary(out_.all(), type));
  }
  return out_.view(values_[first_value_[def.index] + scalar.comp], type);
}

Operand Selector::typed(nir::Scalar scalar, nir::BaseType base) {
  const Operand bits = value(scalar);
  const unsigned bytes = type_bytes(bits.type);
  if (base != nir::BaseType::float_)
    return out_.view(bits, integer_type(bytes, base != nir::BaseType::uint));
  return out_.view(bits, bytes == 2 ? Type::hf : bytes == 4 ? Type::f : Type::df);
}

// A scalar that channels would see at different times is kept for each of them.
void Selector::define(const nir::Def& def, unsigned comp, Operand operand) {
  if (def.divergent && is_scalar(operand) && operand.kind != OperandKind::immediate &&
      !loops_.empty())
    operand = out_.compute(Op::mov, operand.type, {operand}, true);
  if (first_value_[def.index] == kUndefined) {
    first_value_[def.index] = values_.size();
    values_.resize(values_.size() + def.num_components, dword(0));
  }
  values_[first_value_[def.index] + comp] = operand;
}

void Selector::jump(const Operand& label, bool is_uniform, const Condition* condition) {
  Instruction& branch = out_.emit(Op::goto_, is_uniform ? Lanes{} : out_.all(), {label});
  if (!condition) return;
  branch.predicate = condition->predicate.variable;
  branch.predicate_inverse = condition->inverse;
}

void Selector::copy_to_phis(const nir::Block& from, const nir::Block& to) {
  std::vector<std::pair<Operand, Operand>> copies;  // (destination, source)
  std::vector<std::pair<VariableId, uint32_t>> writers;
  const auto root_of = [this](const Operand& operand) {
    const VariableId parent = kernel_.variables[operand.variable].alias;
    return parent == kNoVariable ? operand.variable : parent;
  };
  for (nir::Phi& phi : to.phis()) {
    const nir::Src* incoming = phi.src_from(&from);
    for (uint8_t comp = 0; incoming && comp < phi.num_components; ++comp) {
      const Operand dst = value({&phi, comp});
      const Operand src = value({incoming->def, comp});
      if (src.variable == dst.variable) continue;
      writers.emplace_back(dst.variable, copies.size());
      copies.emplace_back(dst, src);
    }
  }
  std::ranges::sort(writers);
  std::vector<uint32_t> reads;
  for (const auto& [dst, src] : copies) {
    const VariableId root = src.kind == OperandKind::immediate ? kNoVariable : root_of(src);
    const auto writer = std::ranges::lower_bound(writers, std::pair(root, 0U));
    reads.push_back(writer != writers.end() && writer->first == root
                        ? writer->second
                        : backend::kReadsNoDestination);
  }
  for (const backend::CopyStep& step : backend::sequence_parallel_copies(reads)) {
    auto& [dst, src] = copies[step.index];
    if (step.kind == backend::CopyStep::Kind::save)
      src = out_.compute(Op::mov, src.type, {src});
    else
      out_.emit(Op::mov, out_.all(), {dst, src});
  }
}

void Selector::select_block(const nir::Block& block) {
  for (const nir::Instr& instr : block.instrs) {
    out_.line = instr.line;
    if (const auto* alu = instr.as<nir::Alu>()) select_alu(*alu);
    if (const auto* intrinsic = instr.as<nir::Intrinsic>()) select_intrinsic(*intrinsic);
    if (const auto* tex = instr.as<nir::Tex>()) select_texture(*tex);
  }
  const std::array<nir::Block*, 2> next = nir::tree_successors(block);
  if (next[0] && !next[1]) copy_to_phis(block, *next[0]);
  if (const nir::Jump* leave = block.jump())
    jump(leave->jump == nir::JumpKind::break_ ? loops_.back().exit : loops_.back().next_trip,
         false);
}

void Selector::select_if(const nir::If& branch) {
  Condition test = condition({branch.condition.def, 0}, branch.block_before());
  const bool has_else = !is_empty(branch.else_list) || has_phis(*branch.block_after());
  const nir::Block& first = *branch.then_list.first_block();
  if (!has_else && first.jump() && first.instrs.first() == first.jump() &&
      first.jump()->jump == nir::JumpKind::break_ && !has_phis(*nir::tree_successors(first)[0]))
    return jump(loops_.back().exit, test.is_uniform, &test);

  const Operand otherwise = out_.label();
  test.inverse = !test.inverse;
  jump(otherwise, test.is_uniform, &test);
  select_list(branch.then_list);
  const bool skips_else = has_else && !branch.then_list.last_block()->jump();
  const Operand end = skips_else ? out_.label() : Operand();
  if (skips_else) jump(end, test.is_uniform);
  place(otherwise);
  if (has_else) select_list(branch.else_list);
  if (skips_else) place(end);
}

void Selector::select_loop(const nir::Loop& loop) {
  const Operand header = out_.label();
  loops_.push_back({out_.label(), out_.label()});
  place(header);
  select_list(loop.body);
  place(loops_.back().next_trip);
  jump(header, true);
  place(loops_.back().exit);
  loops_.pop_back();
}

// The front end limits the nesting.
void Selector::select_list(const nir::CfList& list) {
  for (const nir::CfNode& node : list) {
    if (const auto* block = node.as<nir::Block>()) select_block(*block);
    if (const auto* branch = node.as<nir::If>()) select_if(*branch);
    if (const auto* loop = node.as<nir::Loop>()) select_loop(*loop);
  }
}

}  // namespace caprock::visa
