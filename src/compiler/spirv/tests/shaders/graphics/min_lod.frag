#version 450
// A lower bound on the level of detail.
#extension GL_ARB_sparse_texture_clamp : require

layout(binding = 0) uniform sampler2D plane;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
  color = textureClampARB(plane, uv, 1.0) + textureGradClampARB(plane, uv, vec2(0.01), vec2(0), 2.0);
}
