#pragma once

#include <cstddef>
#include <cstdint>

namespace caprock::spirv {

inline constexpr size_t kMaxSourceBytes = size_t{16} << 20;  // GLSL and HLSL, includes and all.
inline constexpr size_t kMaxModuleBytes = size_t{64} << 20;  // SPIR-V, binary or text.
inline constexpr uint32_t kMaxIncludeDepth = 64;

// In a module with more blocks, translation checks the control flow in place of SPIRV-Tools.
inline constexpr size_t kMaxValidatedBlocks = 600;

// SPIR-V's own universal limits.
inline constexpr uint32_t kMaxIdBound = 4'194'303;
inline constexpr uint32_t kMaxControlFlowNesting = 1023;
inline constexpr uint32_t kMaxTypeNesting = 255;

// Vectors and scalars in one value that is loaded, stored or passed as a whole.
inline constexpr uint32_t kMaxCompositeLeaves = 1 << 18;
// Places that a selected pointer may point to.
inline constexpr uint32_t kMaxPointerChoices = 64;
// Before inlining.
inline constexpr uint32_t kMaxInstructions = 1 << 21;
// Scalars in one type.
inline constexpr uint32_t kMaxTypeScalars = 1 << 28;

}  // namespace caprock::spirv
