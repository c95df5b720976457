#version 450
// The kinds of image and sampler that the other shaders leave out.

layout(binding = 0, r32f) readonly uniform image1D line;
layout(binding = 1, rgba16f) readonly uniform image3D volume;
layout(binding = 2, rgba8i) readonly uniform iimageCube cube;
layout(binding = 3, rg16ui) readonly uniform uimageCubeArray cubes;
layout(binding = 4, rgba32f) readonly uniform imageBuffer texels;
layout(binding = 5, rgba8_snorm) readonly uniform image1DArray lines[2];
layout(binding = 6) uniform isampler2D integers;
layout(binding = 7) uniform sampler1DShadow depth_line;
layout(binding = 8) uniform samplerCubeArrayShadow depth_cubes;
layout(binding = 9) uniform sampler2DMSArray sample_layers;
layout(binding = 10) uniform samplerCube sky;

layout(location = 0) in vec4 p;
layout(location = 0) out vec4 results[4];
layout(location = 4) out ivec4 whole[3];

void main() {
  ivec3 at = ivec3(gl_FragCoord.xyx) & 1;
  vec3 direction = vec3(p.xy, abs(p.z) + 1.0);
  results[0] = imageLoad(line, at.x) + imageLoad(volume, at) + imageLoad(texels, at.y);
  results[1] = imageLoad(lines[1], at.xy) + texelFetch(sample_layers, at, 0);
  results[2] = vec4(texture(depth_line, p.xyz), texture(depth_cubes, vec4(direction, 0), p.w), 0, 1);
  results[3] = textureGather(sky, direction.zxy, 1) + textureLod(sky, -direction, 1.0);
  whole[0] = imageLoad(cube, at + ivec3(0, 0, 3)) + ivec4(imageLoad(cubes, at + ivec3(0, 0, 4)));
  whole[1] = texelFetch(integers, at.xy, 0) + textureGather(integers, p.xy, 3);
  whole[2] = ivec4(imageSize(cubes).z, imageSize(texels), imageSize(lines[0]).y,
                   textureSize(sample_layers).z);
}
