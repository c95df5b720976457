// Typed reads, writes and atomics.
#version 460
layout(local_size_x = 4, local_size_y = 2, local_size_z = 2) in;
layout(binding = 0, r32ui) uniform uimage2D counts;
layout(binding = 1, rgba32f) uniform readonly image2DArray sheets;
layout(binding = 2, rgba32f) uniform writeonly image3D volume;
layout(binding = 3, r32f) uniform readonly imageCube cube;
layout(binding = 4) buffer Sizes { ivec4 sizes; };

void main() {
  ivec3 at = ivec3(gl_LocalInvocationID);
  imageAtomicAdd(counts, at.xy & 1, gl_LocalInvocationIndex);
  if (gl_WorkGroupID != uvec3(0)) return;
  imageStore(volume, at, imageLoad(sheets, at) + imageLoad(cube, at));
  if (gl_LocalInvocationIndex == 0) sizes = ivec4(imageSize(sheets), imageSize(cube).x);
}
