#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>

#include "compiler/nir/nir.h"

namespace caprock::nir {

// Inserts instructions and control flow at its cursor. C++ leaves the order of function arguments
// open, so for output that is the same with every compiler, nest at most one call in another.
class Builder {
 public:
  explicit Builder(Function& function)
      : cursor(Cursor::before_jump(*function.body.last_block())), function_(&function) {}
  // Before `instr`, with its line and exactness.
  explicit Builder(Instr& instr);
  explicit Builder(Cursor at) : cursor(at), function_(at.block()->function) {}

  Function& function() const { return *function_; }
  Shader& shader() const { return *function_->shader; }
  Arena& arena() const { return function_->arena(); }

  template <class T>
  T* insert(T* instr) {
    instr->line = line;
    insert_instr(cursor, instr);
    return instr;
  }

  // Constants. Integers are cut to `bit_size`.
  Def* imm(std::span<const uint64_t> components, unsigned bit_size);
  Def* imm_int(uint64_t value, unsigned bit_size = 32);
  Def* imm_float(double value, unsigned bit_size = 32);
  Def* imm_bool(bool value) { return imm_int(value, 1); }
  Def* imm_zero(unsigned num_components, unsigned bit_size);
  Def* undef(unsigned num_components, unsigned bit_size);

  // The result's size follows from the opcode and sources. A scalar beside a vector is repeated.
  Def* alu(Op op, std::span<Def* const> srcs);
  Def* alu(Op op, std::initializer_list<Def*> srcs) { return alu(op, std::span(srcs)); }
  // Each source is one component, read through a swizzle.
  Def* scalar_alu(Op op, std::span<const Scalar> srcs);
  Def* scalar_alu(Op op, std::initializer_list<Scalar> srcs) {
    return scalar_alu(op, std::span(srcs));
  }
#include "compiler/nir/builder_ops.inc"

  Def* swizzle(Def* value, Swizzle swizzle, unsigned num_components);
  Def* channel(Scalar scalar) { return channel(scalar.def, scalar.comp); }
  Def* channel(Def* value, unsigned comp) { return swizzle(value, Swizzle::splat(comp), 1); }
  Def* channels(Def* value, unsigned first, unsigned count);
  Def* vec(std::span<const Scalar> components);
  Def* vec(std::span<Def* const> components);

  Def* iadd_imm(Def* a, uint64_t b) { return b ? iadd(a, imm_int(b, a->bit_size)) : a; }
  Def* imul_imm(Def* a, uint64_t b) { return b != 1 ? imul(a, imm_int(b, a->bit_size)) : a; }
  Def* iand_imm(Def* a, uint64_t b) { return iand(a, imm_int(b, a->bit_size)); }
  Def* ieq_imm(Def* a, uint64_t b) { return ieq(a, imm_int(b, a->bit_size)); }
  Def* ine_imm(Def* a, uint64_t b) { return ine(a, imm_int(b, a->bit_size)); }
  Def* ishl_imm(Def* a, uint32_t b) { return b ? ishl(a, imm_int(b)) : a; }
  Def* ishr_imm(Def* a, uint32_t b) { return b ? ishr(a, imm_int(b)) : a; }
  Def* ushr_imm(Def* a, uint32_t b) { return b ? ushr(a, imm_int(b)) : a; }
  Def* fadd_imm(Def* a, double b) { return fadd(a, imm_float(b, a->bit_size)); }
  Def* fmul_imm(Def* a, double b) { return fmul(a, imm_float(b, a->bit_size)); }

  // Sizes that the table fixes may be left out. Indices start at zero.
  Intrinsic* intrinsic(IntrinsicOp op, std::span<Def* const> srcs, unsigned num_components = 0,
                       unsigned bit_size = 0);
  Intrinsic* intrinsic(IntrinsicOp op, std::initializer_list<Def*> srcs = {},
                       unsigned num_components = 0, unsigned bit_size = 0) {
    return intrinsic(op, std::span(srcs), num_components, bit_size);
  }
  Tex* tex(TexOp op, std::span<const std::pair<TexSrc, Def*>> srcs, unsigned num_components,
           unsigned bit_size = 32);
  Call* call(Function& callee, std::span<Def* const> arguments);

  Deref* deref_var(Variable* variable);
  Deref* deref_array(Deref* parent, Def* index);  // Of an array, matrix or vector.
  Deref* deref_struct(Deref* parent, uint32_t field);
  Deref* deref_child(Deref* parent, uint32_t i);  // Field or constant element.
  Deref* deref_cast(Def* pointer, VarMode mode, const Type* type, uint32_t ptr_stride = 0);
  Deref* deref_ptr_as_array(Deref* parent, Def* index);
  Intrinsic* load_deref(Deref* deref, Access access = Access::none);
  Intrinsic* store_deref(Deref* deref, Def* value, uint32_t write_mask = ~0U,
                         Access access = Access::none);
  Def* load_var(Variable* variable) { return load_deref(deref_var(variable)); }
  void store_var(Variable* variable, Def* value) { store_deref(deref_var(variable), value); }

  // pop_if and pop_loop leave the cursor after the node; without an argument they close the
  // innermost one.
  If* push_if(Def* condition);
  void push_else(If* branch = nullptr);
  void pop_if(If* branch = nullptr);
  Loop* push_loop();
  void pop_loop(Loop* loop = nullptr);
  // The cursor must be at the end of a block. Phis of the block's old successor lose their source.
  Jump* jump(JumpKind kind);
  void break_if(Def* condition);

  // A phi without sources, at the start of `block`.
  Phi* phi(Block& block, unsigned num_components, unsigned bit_size);
  // Merges two values right after pop_if.
  Def* if_phi(Def* then_value, Def* else_value);

  Cursor cursor;
  uint32_t line = 0;
  bool exact = false;

 private:
  Alu* make_alu(Op op, unsigned num_components, unsigned bit_size);
  Deref* make_deref(DerefKind kind, VarMode mode, const Type* type,
                    std::initializer_list<Def*> srcs);

  Function* function_;
};

}  // namespace caprock::nir
