#pragma once

// The vocabulary in which opcodes.xml describes each opcode.

#include <array>
#include <cstdint>

namespace caprock::nouveau {

struct Inst;

enum class Chip : uint8_t { sm75, sm86, sm90 };

// Where an instruction runs. Those up to `flow` have a fixed latency, which stall counts cover.
enum class Unit : uint8_t {
  alu,
  fma,
  wide,  // 64-bit results of the integer multiplier.
  half,
  fast_fp64,  // Doubles on Hopper.
  uniform,
  flow,
  // These signal dependency barriers.
  xu,  // Transcendentals, conversions and bit counts.
  fp64,
  shared,
  memory,
  texture,
  other,
};
constexpr bool has_fixed_latency(Unit unit) { return unit <= Unit::flow; }

// Which fields an opcode has in encoding.xml. Up to `select`, sources follow a Form.
enum class Layout : uint8_t {
  float_,
  float_select,
  float_compare,
  function,
  half,
  to_float,
  to_int,
  pack_halves,
  add,
  negatable,
  multiply,
  dot,
  plain,
  extreme,
  vector_extreme,
  add_extreme,
  compare,
  lea,
  logic,
  shift,
  permute,
  bit_field,
  find_bit,
  move,
  select,
  quad_add,
  predicate_logic,
  uniform_constant,
  vote,
  special,
  to_uniform,
  reduction,
  shuffle,
  pixel,
  constant,
  load_global,
  store_global,
  load_generic,
  store_generic,
  load_local,
  store_local,
  load_shared,
  store_shared,
  atomic,
  reduce,
  shared_atomic,
  cache,
  fence,
  error_barrier,
  load_attribute,
  store_attribute,
  interpolate,
  texture,
  texture_query,
  surface,
  branch,
  set_barrier,
  use_barrier,
  clear_barrier,
  warp_sync,
  block_barrier,
  dependency,
  conditional,
  bare,
};
constexpr bool has_source_forms(Layout layout) { return layout <= Layout::select; }

// How an immediate prints.
enum class Number : uint8_t { hex, signed_hex, f32, f64, f16x2 };

// An operand's place in an instruction. Those that end in `_if` print only when they matter.
enum class Slot : uint8_t {
  none,
  // Results.
  d,
  d_if,
  d2,  // A texture instruction's third and fourth components.
  pd0,
  pd1,
  pd0_if,
  pd1_if,
  all_predicates_out,
  // Sources.
  a,
  b,
  c,
  b_or_c,  // A second source that moves to `c` when it is no register.
  b_if,
  c_if,
  ps0,
  ps1,
  ps2,
  ps0_if,
  carry0,  // ps0 and ps1, under .X or .EX.
  carry1,
  all_predicates_in,
  address,
  indexed_constant,
  coordinates,
  // No registers.
  lut,
  second_lut,
  shift,
  special,
  attribute,
  target,
  displacement,  // From the next instruction, as it stands.
  barrier,
  barrier_id,
  shuffle_lane,
  shuffle_bounds,
  quad_operations,
  texture_handle,
  texture_dim,
  texture_mask,
  texture_query,
  scoreboard,
};
constexpr bool is_result(Slot slot) { return slot < Slot::a; }

enum class Suffix : uint8_t {
  none,
  flush,
  scale,
  round,
  round_to_integer,
  sat,
  compare,
  unsigned_,
  extreme_type,
  combine,
  x,
  ex,
  hi,
  sx32,
  w,
  sh,
  multiply_alias,
  shift_direction,
  shift_type,
  mode,
  float_types,
  float_to_int_types,
  int_to_float_types,
  explicit_int_type,
  rounded_type,
  ntz,
  f32_result,
  dot_types,
  e,
  eviction,
  size,
  u,
  order,
  atomic,
  atomic_type,
  attribute_size,
  interpolation,
  gather_component,
  bindless,
  lod,
  texture_flags,
  surface_dim,
  surface_mask,
  surface_clamp,
  fence,
  defer_blocking,
  clear,
  all_lanes,
};

using Slots = std::array<Slot, 8>;
using Suffixes = std::array<Suffix, 6>;

}  // namespace caprock::nouveau
