#version 450
// Interpolation qualifiers and functions, components, blocks and indexed inputs.

layout(location = 0) in vec4 smooth_value;
layout(location = 1) noperspective in vec2 linear_value;
layout(location = 2) centroid in vec3 centroid_value;
layout(location = 3) sample in float sample_value;
layout(location = 4, component = 1) flat in ivec2 flat_value;
layout(location = 4, component = 3) flat in int choice;
layout(location = 5) in vec2 elements[3];
layout(location = 8) in Block {
  flat uint id;
  mat2 frame;
} block;

layout(location = 11) in Layer {
  flat int weight;
  vec2 shift;
} layers[2];

layout(location = 0) out vec4 color;
layout(location = 1) out vec4 moved;
layout(location = 2) out ivec3 integers;

void main() {
  color = smooth_value + vec4(linear_value, sample_value, centroid_value[uint(choice) % 3]);
  color.xy += block.frame * elements[uint(choice) % 3];
  moved = vec4(interpolateAtCentroid(smooth_value.y), interpolateAtSample(centroid_value, 0).z,
               interpolateAtOffset(elements[choice & 1], vec2(0.25, -0.125)));
  color.zw += layers[choice & 1].shift * layers[1].weight;
  integers = ivec3(flat_value, block.id);
}
