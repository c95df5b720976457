#pragma once

#include <cstdint>
#include <memory>

#include "compiler/nir/nir.h"

namespace caprock::nir {

// Each lane owns this many words of storage buffer 0.0: inputs and scratch space, then integer
// results, then float results, whose NaNs may differ.
inline constexpr unsigned kRandomLanes = 16;
inline constexpr unsigned kRandomLaneWords = 64;
inline constexpr unsigned kRandomFirstFloatWord = 48;

// A compute shader without undefined behaviour or races, made of the patterns that rules search
// for, memory accesses, ifs and loops.
std::unique_ptr<Shader> random_shader(uint64_t seed);

}  // namespace caprock::nir
