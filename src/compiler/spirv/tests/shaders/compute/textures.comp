#version 460
// Sampling, fetches, gathers and queries. Coordinates give exact filter weights.
#extension GL_EXT_samplerless_texture_functions : require
#include "common.glsl"

layout(set = 0, binding = 5) uniform sampler2D plane;
layout(set = 0, binding = 6) uniform sampler2DArray layers;
layout(set = 0, binding = 7) uniform samplerCubeArray cubes;
layout(set = 0, binding = 8) uniform sampler3D volume;
layout(set = 0, binding = 9) uniform sampler2DShadow depths;
layout(set = 0, binding = 10) uniform texture2D separate;
layout(set = 0, binding = 11) uniform sampler filtering;
layout(set = 0, binding = 12) uniform samplerBuffer texels;
layout(set = 0, binding = 13) uniform texture2DMS samples;

void main() {
  vec2 uv = small2(0) * 0.125 + 1.0 / 64.0;
  float lod = float(word(2) % 5) * 0.5;
  near(textureLod(plane, uv, 0.0)); near(textureLod(plane, uv, lod).xy);
  near(textureLodOffset(plane, uv, 1.0, ivec2(1, -2)).zw);
  near(textureProjLod(plane, vec3(uv * 4.0, 4.0), 0.0).x);
  near(textureGrad(plane, uv, vec2(0.25, 0), vec2(0, 0.125)).y);
  near(textureLod(layers, vec3(uv, word(3) % 3), 0.0).xw);
  near(textureLod(volume, vec3(uv, small(4) * 0.125), 0.0).yz);
  near(textureLod(sampler2D(separate, filtering), uv, 1.0).x);
  vec3 direction = vec3(uv * 0.5, (word(5) & 1) == 0 ? 1 : -1);
  near(textureLod(cubes, vec4(direction, word(6) & 1), 0.0).x);
  near(textureLod(cubes, vec4(direction.zxy, 1), 0.0).y);
  near(textureGrad(cubes, vec4(0, direction.z, 0, 0), vec3(0.5, 0, 0), vec3(0, 0, 0.25)).z);

  float reference = unit(7);
  near(textureLod(depths, vec3(uv, reference), 0.0));
  near(textureProjLod(depths, vec4(uv, reference, 1.0) * 2.0, 0.0));
  put(textureGather(depths, uv, reference));
  put(textureGather(plane, uv, 2));
  put(textureGatherOffset(plane, uv, ivec2(word(8) & 3, word(9) & 3) - 2));
  put(textureGatherOffsets(plane, uv, ivec2[](ivec2(0, 1), ivec2(-3, 0), ivec2(2, 2), ivec2(1, -1)), 1));

  ivec2 texel = ivec2(word(10) & 3, word(11) & 1);
  put(texelFetch(plane, texel, 1)); put(texelFetchOffset(separate, texel, 0, ivec2(3, 2)).x);
  put(texelFetch(layers, ivec3(texel, 2), 0).y); put(texelFetch(texels, int(word(12) & 7)).xw);
  put(vec2(textureSize(plane, int(source[0] & 1)))); put(vec3(textureSize(layers, 0)));
  put(vec3(textureSize(cubes, 0))); put(vec3(textureSize(volume, 0))); put(textureSize(texels));
  put(textureQueryLevels(plane)); put(textureSamples(samples)); put(vec2(textureSize(samples)));
}
