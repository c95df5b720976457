#version 450
#extension GL_EXT_control_flow_attributes : require
// Loads 80 values before it uses any, though each could be used at once.
layout(local_size_x = 32) in;
layout(binding = 0) readonly restrict buffer In { uint source[]; };
layout(binding = 1) writeonly restrict buffer Out { uint result[]; };

void main() {
  uint values[80], hash = 0;
  [[unroll]] for (uint k = 0; k < 80; ++k) values[k] = source[gl_LocalInvocationIndex + 32 * k];
  [[unroll]] for (uint k = 0; k < 80; ++k) hash = hash * 31 ^ values[k];
  result[gl_LocalInvocationIndex] = hash;
}
