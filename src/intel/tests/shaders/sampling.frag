// Sampler messages that filter, on each kind of image.
#version 460
layout(binding = 0) uniform sampler1DArray rows;
layout(binding = 1) uniform sampler2DArray sheets;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCubeArray cubes;
layout(binding = 4) uniform sampler2DArrayShadow shadows;
layout(binding = 5) uniform sampler2D picture;
layout(binding = 6) uniform sampler2DShadow shadow;
layout(location = 0) in vec4 at;
layout(location = 1) flat in vec4 fixed_at;
layout(location = 0) out vec4 color[8];

void main() {
  color[0] = textureLod(rows, fixed_at.xy, 1.0);
  color[1] = textureOffset(sheets, vec3(at.xy, 1.0), ivec2(-3, 2), 1.0);
  color[2] = textureLodOffset(volume, fixed_at.xyz, 0.5, ivec3(1, -2, 3));
  color[3] = textureLod(cubes, vec4(fixed_at.xyz, 1.0), 1.0);
  color[4] = textureGrad(sheets, vec3(fixed_at.xy, 2.0), vec2(0.25, 0.0), vec2(0.0, 0.125));
  color[5] = vec4(texture(shadows, vec4(fixed_at.xy, 1.0, 0.5)),
                  textureLod(shadow, vec3(fixed_at.xy, 0.5), 1.0),
                  textureLod(shadow, vec3(fixed_at.xy, 0.25), 0.0),
                  textureGrad(shadow, vec3(fixed_at.xy, 0.5), vec2(0.25), vec2(0.125)));
  color[6] = textureQueryLod(picture, at.xy).xyxy;
  color[7] = textureGrad(volume, fixed_at.xyz, vec3(0.25, 0.0, 0.0), vec3(0.0, 0.0, 0.5));
}
