#include "compiler/nir/builder.h"

#include <algorithm>
#include <bit>

#include "compiler/nir/control_flow.h"
#include "util/bits.h"
#include "util/half.h"

namespace caprock::nir {
namespace {

// An unsized result is as wide as the opcode's unsized sources.
template <class SrcBits>
unsigned result_bit_size(const OpInfo& info, SrcBits src_bits) {
  if (info.output_type.bit_size) return info.output_type.bit_size;
  for (unsigned i = 0; i < info.num_inputs; ++i)
    if (!info.input_types[i].bit_size) return src_bits(i);
  return 32;
}

void set_srcs(Instr& instr, std::span<Def* const> srcs) {
  for (size_t i = 0; i < srcs.size(); ++i) instr.src[i].set(srcs[i]);
}

}  // namespace

Builder::Builder(Instr& instr)
    : cursor(Cursor::before(instr)),
      line(instr.line),
      exact(instr.kind == InstrKind::alu && instr.as<Alu>()->exact),
      function_(instr.block->function) {}

Def* Builder::imm(std::span<const uint64_t> components, unsigned bit_size) {
  LoadConst* constant = function_->make_const(components.size(), bit_size);
  for (size_t i = 0; i < components.size(); ++i)
    constant->value[i] = components[i] & low_bits(bit_size);
  return insert(constant);
}

Def* Builder::imm_int(uint64_t value, unsigned bit_size) { return imm({&value, 1}, bit_size); }

Def* Builder::imm_float(double value, unsigned bit_size) {
  if (bit_size == 16) return imm_int(to_half(value), 16);
  if (bit_size == 32) return imm_int(std::bit_cast<uint32_t>(static_cast<float>(value)));
  return imm_int(std::bit_cast<uint64_t>(value), 64);
}

Def* Builder::imm_zero(unsigned num_components, unsigned bit_size) {
  return insert(function_->make_const(num_components, bit_size));
}

Def* Builder::undef(unsigned num_components, unsigned bit_size) {
  return insert(function_->make_instr<Undef>(0, num_components, bit_size));
}

Alu* Builder::make_alu(Op op, unsigned num_components, unsigned bit_size) {
  Alu* instr = function_->make_instr<Alu>(op_info(op).num_inputs, num_components, bit_size);
  instr->op = op;
  instr->exact = exact;
  return insert(instr);
}

Def* Builder::alu(Op op, std::span<Def* const> srcs) {
  const OpInfo& info = op_info(op);
  assert(srcs.size() == info.num_inputs);
  uint8_t components = info.output_size;
  for (size_t i = 0; i < srcs.size() && !info.output_size; ++i)
    if (!info.input_sizes[i]) components = std::max(components, srcs[i]->num_components);

  Alu* instr = make_alu(op, components,
                        result_bit_size(info, [&](unsigned i) { return srcs[i]->bit_size; }));
  for (size_t i = 0; i < srcs.size(); ++i) {
    instr->src[i].set(srcs[i]);
    if (srcs[i]->num_components == 1) instr->src[i].swizzle = Swizzle::splat(0);
  }
  return instr;
}

Def* Builder::scalar_alu(Op op, std::span<const Scalar> srcs) {
  const OpInfo& info = op_info(op);
  assert(srcs.size() == info.num_inputs);
  Alu* instr = make_alu(op, std::max<unsigned>(info.output_size, 1),
                        result_bit_size(info, [&](unsigned i) { return srcs[i].def->bit_size; }));
  for (size_t i = 0; i < srcs.size(); ++i) instr->src[i].set(srcs[i]);
  return instr;
}

Def* Builder::swizzle(Def* value, Swizzle swizzle, unsigned num_components) {
  const uint64_t moved = swizzle.nibbles ^ Swizzle::identity().nibbles;
  if (num_components == value->num_components && !(moved & low_bits(4 * num_components)))
    return value;
  Alu* instr = make_alu(Op::mov, num_components, value->bit_size);
  instr->src[0].set(value);
  instr->src[0].swizzle = swizzle;
  return instr;
}

Def* Builder::channels(Def* value, unsigned first, unsigned count) {
  return swizzle(value, {Swizzle::identity().nibbles >> (4 * first)}, count);
}

Def* Builder::vec(std::span<const Scalar> components) {
  if (components.size() == 1) return channel(components[0]);
  return scalar_alu(vec_op(components.size()), components);
}

Def* Builder::vec(std::span<Def* const> components) {
  if (components.size() == 1) return channel(components[0], 0);
  return alu(vec_op(components.size()), components);
}

Intrinsic* Builder::intrinsic(IntrinsicOp op, std::span<Def* const> srcs, unsigned num_components,
                              unsigned bit_size) {
  const IntrinsicInfo& info = intrinsic_info(op);
  assert(srcs.size() == info.num_srcs);
  auto* instr = function_->make_instr<Intrinsic>(srcs.size());
  instr->op = op;
  if (info.has_dest) {
    instr->num_components = info.dest_components ? info.dest_components : num_components;
    instr->bit_size = info.dest_bit_size ? info.dest_bit_size : bit_size;
    assert(instr->num_components && instr->bit_size);
  }
  set_srcs(*instr, srcs);
  return insert(instr);
}

Tex* Builder::tex(TexOp op, std::span<const std::pair<TexSrc, Def*>> srcs, unsigned num_components,
                  unsigned bit_size) {
  Tex* instr = function_->make_instr<Tex>(srcs.size(), num_components, bit_size);
  instr->op = op;
  for (size_t i = 0; i < srcs.size(); ++i) {
    instr->src[i].tex_src = srcs[i].first;
    instr->src[i].set(srcs[i].second);
  }
  return insert(instr);
}

Call* Builder::call(Function& callee, std::span<Def* const> arguments) {
  Call* instr = function_->make_instr<Call>(arguments.size());
  instr->callee = &callee;
  set_srcs(*instr, arguments);
  return insert(instr);
}

Deref* Builder::make_deref(DerefKind kind, VarMode mode, const Type* type,
                           std::initializer_list<Def*> srcs) {
  auto* deref = function_->make_instr<Deref>(srcs.size(), 1, mode == VarMode::global ? 64 : 32);
  deref->deref_kind = kind;
  deref->mode = mode;
  deref->type = type;
  set_srcs(*deref, srcs);
  return insert(deref);
}

Deref* Builder::deref_var(Variable* variable) {
  Deref* deref = make_deref(DerefKind::var, variable->mode, variable->type, {});
  deref->var = variable;
  return deref;
}

Deref* Builder::deref_array(Deref* parent, Def* index) {
  return make_deref(DerefKind::array, parent->mode, parent->type->element, {parent, index});
}

Deref* Builder::deref_struct(Deref* parent, uint32_t field) {
  Deref* deref = make_deref(DerefKind::struct_, parent->mode, parent->type->child(field), {parent});
  deref->field = field;
  return deref;
}

Deref* Builder::deref_child(Deref* parent, uint32_t i) {
  if (parent->type->kind == TypeKind::struct_) return deref_struct(parent, i);
  return deref_array(parent, imm_int(i));
}

Deref* Builder::deref_cast(Def* pointer, VarMode mode, const Type* type, uint32_t ptr_stride) {
  Deref* deref = make_deref(DerefKind::cast, mode, type, {pointer});
  deref->ptr_stride = ptr_stride;
  return deref;
}

Deref* Builder::deref_ptr_as_array(Deref* parent, Def* index) {
  return make_deref(DerefKind::ptr_as_array, parent->mode, parent->type, {parent, index});
}

Intrinsic* Builder::load_deref(Deref* deref, Access access) {
  assert(deref->type->is_vector_or_scalar());
  Intrinsic* load =
      intrinsic(IntrinsicOp::load_deref, {deref}, deref->type->length, deref->type->bit_size);
  load->set_access(access);
  return load;
}

Intrinsic* Builder::store_deref(Deref* deref, Def* value, uint32_t write_mask, Access access) {
  Intrinsic* store = intrinsic(IntrinsicOp::store_deref, {deref, value});
  store->set_write_mask(write_mask & low_bits(value->num_components));
  store->set_access(access);
  return store;
}

If* Builder::push_if(Def* condition) {
  If* branch = function_->make_if();
  branch->condition.set(condition);
  insert_node(cursor, branch);
  cursor = Cursor::end_of(*branch->then_list.last_block());
  return branch;
}

void Builder::push_else(If* branch) {
  if (!branch) branch = cursor.block()->parent->as<If>();
  cursor = Cursor::end_of(*branch->else_list.last_block());
}

void Builder::pop_if(If* branch) {
  cursor = Cursor::after_node(branch ? *branch : *cursor.block()->parent);
}

Loop* Builder::push_loop() {
  Loop* loop = function_->make_loop();
  loop->line = line;
  insert_node(cursor, loop);
  cursor = Cursor::end_of(*loop->header());
  return loop;
}

void Builder::pop_loop(Loop* loop) {
  cursor = Cursor::after_node(loop ? *loop : *cursor.block()->parent);
}

Jump* Builder::jump(JumpKind kind) {
  Block& block = *cursor.block();
  assert(!cursor.next() && !block.jump());
  Block* old_successor = tree_successors(block)[0];
  auto* instr = function_->make_instr<Jump>(0);
  instr->jump = kind;
  insert(instr);
  if (old_successor != tree_successors(block)[0]) remove_phi_sources(*old_successor, &block);
  function_->invalidate(Metadata::all);
  return instr;
}

void Builder::break_if(Def* condition) {
  push_if(condition);
  jump(JumpKind::break_);
  pop_if();
}

Phi* Builder::phi(Block& block, unsigned num_components, unsigned bit_size) {
  Phi* instr = function_->make_instr<Phi>(0, num_components, bit_size);
  instr->line = line;
  insert_instr(Cursor::start_of(block), instr);
  return instr;
}

Def* Builder::if_phi(Def* then_value, Def* else_value) {
  Block& block = *cursor.block();
  const If& branch = *block.prev->as<If>();
  Phi* merged = phi(block, then_value->num_components, then_value->bit_size);
  merged->add_src(arena(), branch.then_list.last_block(), then_value);
  merged->add_src(arena(), branch.else_list.last_block(), else_value);
  return merged;
}

}  // namespace caprock::nir
