#version 450
// Sampling with implicit levels of detail.

layout(binding = 0) uniform sampler2D plane;
layout(binding = 1) uniform sampler2DShadow depths;
layout(binding = 2) uniform sampler1DArray lines;
layout(binding = 3) uniform samplerCubeShadow cube_depths;
layout(binding = 4) uniform sampler3D volume;
layout(binding = 5) uniform texture2D separate[2];
layout(binding = 6) uniform sampler filtering;
layout(binding = 7) uniform sampler2DArrayShadow depth_layers;
layout(binding = 8) uniform samplerCubeArray cubes;
layout(push_constant) uniform Push { uint which; };

layout(location = 0) in vec4 p;
layout(location = 0) out vec4 results[6];

vec4 look_up(texture2D image, sampler how) { return texture(sampler2D(image, how), p.yx); }

void main() {
  vec4 q = vec4(p.xyz, abs(p.w) + 1.0);
  results[0] = texture(plane, p.xy, 0.5) + textureOffset(plane, p.zw, ivec2(-1, 2));
  results[1] = textureProj(plane, q) + texture(lines, p.xy);
  results[2] = vec4(texture(depths, p.xyz), textureProj(depths, q), texture(cube_depths, q.wxyz),
                    textureGrad(depth_layers, p, vec2(0.1, 0), vec2(0, 0.2)));
  results[3] = texture(volume, p.xyz) + textureGrad(volume, p.zyx, vec3(0.3), vec3(0.1));
  results[4] = look_up(separate[which & 1], filtering) + texture(cubes, q.xwyz);
  results[5] = vec4(textureQueryLod(plane, p.xy), 0, 1);
}
