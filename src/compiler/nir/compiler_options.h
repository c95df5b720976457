#pragma once

#include <cstdint>

#include "compiler/nir/op_set.h"

namespace caprock::nir {

// What a back end can select from, and what suits it. NIR knows targets only through this.
struct CompilerOptions {
  OpSet alu_ops = OpSet::baseline();

  // Integers and floats narrower than 32 bits are widened, and 64-bit integers split, unless set.
  bool has_int8 = false;
  bool has_int16 = false;
  bool has_int64 = false;
  bool has_float16 = false;
  bool has_float64 = false;  // Without it, a shader that uses doubles is unsupported.

  // Indexed local arrays of up to this many scalars become selects; larger ones use scratch.
  uint32_t max_select_array_scalars = 16;
  // Bytes that one load_ubo, load_push_constant or load_constant with a constant address may read.
  uint32_t max_uniform_load_bytes = 16;

  // Textures. Projectors and implicit levels outside fragment shaders are always lowered.
  bool lower_txd_cube = true;          // To txl.
  bool lower_txd_shadow = false;       // To txl.
  bool lower_txd_3d = false;           // To txl.
  bool lower_min_lod = true;           // To txl.
  bool lower_txf_offset = true;        // Added to the coordinates.
  bool normalize_cube_coords = false;  // Divided by the largest magnitude.

  // Unrolling stops at this many trips, and at this many instructions in the unrolled loop.
  uint32_t max_unroll_iterations = 32;
  uint32_t max_unroll_cost = 832;
};

}  // namespace caprock::nir
