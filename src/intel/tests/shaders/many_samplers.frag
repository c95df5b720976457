// Samplers past the sixteenth, and tables indexed at run time.
#version 460
layout(binding = 0) uniform sampler2D pictures[20];
layout(push_constant) uniform Choice { uint choice; };
layout(location = 0) flat in vec2 at;
layout(location = 0) out vec4 color[2];

void main() {
  color[0] = textureLod(pictures[18], at, 0.0);
  color[1] = textureLod(pictures[choice % 20], at, 0.0);
}
