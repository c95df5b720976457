#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

#include "compiler/nir/float_controls.h"
#include "compiler/nir/opcodes.h"

// Evaluation of ALU opcodes. A component is its raw bits, zero-extended; true is 1. `bit_size` is
// the width of the opcode's unsized inputs (OpInfo::first_unsized_input), if it has any.
namespace caprock::nir {

// Evaluates an opcode for up to 64 lanes, and returns the mask of lanes whose result is undefined
// (they still get a value). `src` lists an array of lanes for each input, or for each component of
// an input that has a fixed size (fdot2: a.x, a.y, b.x, b.y); `dst` likewise for the result.
using LaneFunction = uint64_t (*)(uint64_t* const* dst, const uint64_t* const* src, unsigned lanes,
                                  unsigned bit_size, FloatControls controls);

LaneFunction lane_function(Op op);

using ConstVector = std::array<uint64_t, 16>;

struct Evaluated {
  ConstVector value{};
  bool undefined = false;  // In some component.
};

// `sources` are already swizzled.
Evaluated evaluate_alu(Op op, unsigned num_components, unsigned bit_size,
                       std::span<const ConstVector> sources, FloatControls controls = {});

// One component of an opcode that has one component in each input; nothing if it is undefined.
std::optional<uint64_t> evaluate_scalar(Op op, unsigned bit_size, std::span<const uint64_t> sources,
                                        FloatControls controls = {});

inline std::optional<uint64_t> evaluate_scalar(Op op, unsigned bit_size,
                                               std::initializer_list<uint64_t> sources,
                                               FloatControls controls = {}) {
  return evaluate_scalar(op, bit_size, std::span(sources.begin(), sources.size()), controls);
}

}  // namespace caprock::nir
