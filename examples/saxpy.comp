#version 450
// y = a * x + y, over as many elements as both buffers hold.

layout(local_size_x = 64) in;

layout(set = 0, binding = 0) readonly buffer X { float x[]; };
layout(set = 0, binding = 1) buffer Y { float y[]; };
layout(constant_id = 0) const float a = 2.0;

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= min(x.length(), y.length())) return;
  y[i] = a * x[i] + y[i];
}
