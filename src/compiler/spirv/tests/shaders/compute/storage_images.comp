#version 460
// Loads, stores and atomics on storage images.
#include "common.glsl"

layout(set = 0, binding = 14, r32ui) coherent uniform uimage2D counts;
layout(set = 0, binding = 15, rgba8) coherent uniform image2DArray colors;

void main() {
  ivec2 own = ivec2(ID & 7, ID >> 3);
  imageStore(counts, own, uvec4(word(0)));
  imageStore(colors, ivec3(own, 1), vec4(word(1) & 255, 51, 255, ID) / 255.0);
  memoryBarrierImage();
  put(imageAtomicAdd(counts, own, word(2))); put(imageAtomicMin(counts, own, word(3)));
  put(imageAtomicXor(counts, own, word(4))); put(imageAtomicExchange(counts, own, 5));
  put(imageAtomicCompSwap(counts, own, 4 + (word(5) & 1), word(6)));
  memoryBarrierImage();
  barrier();
  put(imageLoad(counts, own.yx).x); near(imageLoad(colors, ivec3(own.yx, 1)));
  put(vec2(imageSize(counts))); put(vec3(imageSize(colors)));
}
