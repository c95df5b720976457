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

  // An if whose branches take at most this many instructions together becomes selects.
  uint32_t max_flatten_cost = 12;
  // An ffma cannot hold 32-bit constants, so fusing may cost more moves than it saves.
  bool ffma_needs_registers = false;
  // Bytes that neighbouring loads or stores of buffers and shared memory are merged up to.
  uint32_t max_vector_access_bytes = 16;

  // A load or store of several words has a size that is a power of two, and is aligned to it.
  bool align_vector_accesses = false;

  // Subgroups; lower/subgroups.cpp lists what every target has.
  uint32_t subgroup_size = 0;  // 0 if the back end chooses it.
  bool has_relative_shuffles = false;
  bool has_quad_operations = false;
  bool has_subgroup_scans = true;  // reduce, inclusive_scan and exclusive_scan of 32 bits.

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
  uint32_t max_asked_unroll_cost = 32 * 832;  // Where the shader says Unroll.
};

}  // namespace caprock::nir
