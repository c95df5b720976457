#version 450
#extension GL_EXT_control_flow_attributes : require
// Both loops compute the same 64 indices and bounds checks, which must not live from one to the other.
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint count; };

void main() {
  uint sum = 0;
  [[unroll]] for (uint k = 0; k < 64; ++k) {
    uint at = gl_LocalInvocationIndex + 32 * k;
    if (at < count) sum += data[at];
  }
  [[unroll]] for (uint k = 0; k < 64; ++k) {
    uint at = gl_LocalInvocationIndex + 32 * k;
    if (at < count) data[at] = sum;
  }
}
