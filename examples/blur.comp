#version 450
// A 5 by 5 binomial blur from a texture into a storage image.

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D source;
layout(set = 0, binding = 1, rgba8) writeonly uniform image2D blurred;

const float WEIGHTS[5] = float[](0.0625, 0.25, 0.375, 0.25, 0.0625);

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, imageSize(blurred)))) return;

  ivec2 last = textureSize(source, 0) - 1;
  vec4 sum = vec4(0.0);
  for (int y = 0; y < 5; ++y)
    for (int x = 0; x < 5; ++x)
      sum += WEIGHTS[x] * WEIGHTS[y] *
             texelFetch(source, clamp(pixel + ivec2(x, y) - 2, ivec2(0), last), 0);
  imageStore(blurred, pixel, sum);
}
