// A storage surface counts faces where the shader asks for cubes.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0, r32ui) uniform uimageCubeArray cubes;
layout(binding = 1) buffer Out { ivec4 sizes[]; };

void main() { sizes[gl_LocalInvocationIndex] = ivec4(imageSize(cubes), sizes.length()); }
