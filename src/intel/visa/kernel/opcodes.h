#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace caprock::visa {

// clang-format off
enum class Op : uint8_t {
  mov, movs, sel, setp, cmp, min, max,
  add, add3, addc, subb, avg, mul, mulh, mad, madw, dp4a, lrp, div, divm, mod,
  inv, log, exp, sqrt, rsqrt, sin, cos, pow, frc, rndd, rndu, rnde, rndz,
  not_, and_, or_, xor_, bfn, shl, shr, asr, rol, ror, lzd, cbit, fbh, fbl, bfrev, bfe, bfi,
  addr_add, faddr, dpas, dpasw,

  label, function, goto_, jmp, call, ret, lifetime,
  barrier, fence_global, fence_local, fence_sw, lsc_fence,

  gather_scaled, scatter_scaled, gather4_scaled, scatter4_scaled, dword_atomic,
  oword_ld, oword_ld_unaligned, oword_st, gather4_typed, scatter4_typed, typed_atomic,
  svm_gather, svm_scatter, svm_gather4scaled, svm_scatter4scaled, svm_atomic,
  svm_block_ld, svm_block_st,

  sample_3d, sample_b, sample_l, sample_c, sample_d, sample_b_c, sample_l_c, sample_d_c,
  sample_lz, sample_c_lz, load_3d, load_lz, load_mcs, load_2dms_w,
  sample4, sample4_c, sample4_po, sample4_po_c, lod, resinfo, sampleinfo,

  lsc_load, lsc_load_quad, lsc_store, lsc_store_quad,
  // In the order of intel::LscOp.
  lsc_atomic_iinc, lsc_atomic_idec, lsc_atomic_load, lsc_atomic_store, lsc_atomic_iadd,
  lsc_atomic_isub, lsc_atomic_smin, lsc_atomic_smax, lsc_atomic_umin, lsc_atomic_umax,
  lsc_atomic_icas, lsc_atomic_fadd, lsc_atomic_fsub, lsc_atomic_fmin, lsc_atomic_fmax,
  lsc_atomic_fcas, lsc_atomic_and, lsc_atomic_or, lsc_atomic_xor,
};
// clang-format on

enum class Family : uint8_t { alu, control, sync, data_port, sampler, lsc };

// What stands in brackets after the opcode.
enum class SizeSyntax : uint8_t { lanes, owords, none };

struct OpInfo {
  std::string_view name;
  // A letter for each operand. d: a destination; s: a source; D and S: the same, or a predicate;
  // c: a scalar source; r: raw; m: a matrix, V(0,0); T: a surface; Z: a sampler; v: any variable;
  // l: a label; y: a symbol; *: any number of raw ones.
  std::string_view operands;
  Family family = Family::alu;
  bool has_suffix = false;
  SizeSyntax size = SizeSyntax::lanes;
};

const OpInfo& op_info(Op op);
std::optional<Op> find_op(std::string_view name);

// Whether vISA has an instruction of this name that `Op` lacks.
bool is_unsupported_op(std::string_view name);

constexpr bool is_lsc_store(Op op) { return op == Op::lsc_store || op == Op::lsc_store_quad; }
constexpr bool is_lsc_atomic(Op op) { return op >= Op::lsc_atomic_iinc; }
constexpr bool is_logic(Op op) { return op >= Op::not_ && op <= Op::xor_; }

}  // namespace caprock::visa
