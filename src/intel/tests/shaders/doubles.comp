// Doubles, on the chips that have them.
#version 460
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { dvec2 result[]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  double a = double(source[id] % 1000) * 0.125, b = double(float(id)) - 9.0;
  result[id] = dvec2(fma(a, b, 0.5), a < b ? min(a, -b) : double(int(a * b)));
}
