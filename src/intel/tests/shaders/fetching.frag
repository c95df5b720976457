// Sampler messages that gather, fetch and ask for sizes.
#version 460
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform sampler2DArrayShadow shadows;
layout(binding = 2) uniform isampler2DArray sheets;
layout(binding = 3) uniform sampler2DMS samples;
layout(binding = 4) uniform samplerCubeArray cubes;
layout(binding = 5) uniform usamplerBuffer texels;
layout(location = 0) flat in vec2 at;
layout(location = 1) flat in ivec2 index;
layout(location = 0) out vec4 color[4];
layout(location = 4) out ivec4 number[4];

void main() {
  ivec2 small = index & 1;
  color[0] = textureGatherOffset(picture, at, ivec2(-2, 3), 2);
  color[1] = textureGatherOffset(picture, at, (index & 3) - 2, 1);
  color[2] = textureGather(shadows, vec3(at, 1.0), 0.5);
  color[3] = texelFetch(samples, small, index.x & (textureSamples(samples) - 1));
  number[0] = texelFetchOffset(sheets, ivec3(small, 1), small.x, ivec2(1, 0));
  number[1] = ivec4(textureSize(cubes, small.y), textureQueryLevels(picture));
  number[2] = ivec4(textureSize(sheets, 0), textureSize(texels));
  number[3] = ivec4(texelFetch(texels, index.y & 3));
}
