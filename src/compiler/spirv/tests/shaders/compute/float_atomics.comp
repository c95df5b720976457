#version 460
// Atomics on floats.
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#include "common.glsl"

layout(set = 0, binding = 4) coherent buffer Cells { float cells[64]; };

void main() {
  cells[ID] = small(0);
  put(atomicAdd(cells[ID], small(1)));
  put(atomicMin(cells[ID], small(2)));
  put(atomicMax(cells[ID], small(3)));
  put(cells[ID]);
}
