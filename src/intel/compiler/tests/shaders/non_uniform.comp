#version 450
#extension GL_EXT_nonuniform_qualifier : require
// Each lane picks its own element of each kind of descriptor array.
layout(local_size_x = 24) in;
layout(binding = 0) uniform Settings { uint scale; } settings[5];
layout(binding = 1) buffer Data { uint words[]; } data[7];
layout(binding = 2) uniform sampler2D pictures[3];
layout(binding = 3, r32ui) uniform uimage2D counters[4];

void main() {
  uint i = gl_LocalInvocationIndex;
  vec4 texel = textureLod(pictures[nonuniformEXT(i % 3)], vec2(i) / 32, 0);
  uint value = settings[nonuniformEXT(i % 5)].scale + floatBitsToUint(texel.x);
  data[nonuniformEXT(i % 7)].words[i] += value;
  if (i > 2) atomicAdd(data[nonuniformEXT(i / 4)].words[40], i);
  imageAtomicAdd(counters[nonuniformEXT(i & 3)], ivec2(i / 8, 1), i);
}
