// A killed lane must not enter the loop that its kill guards, nor store afterwards.
#version 450
layout(location = 0) in vec4 color;
layout(location = 1) flat in int step;
layout(location = 0) out vec4 first;
layout(location = 2) out vec2 third;
layout(binding = 0) buffer Counter { uint lit; };

void main() {
  int stride = color.x < 0.25 ? 0 : (step & 3) + 1;
  if (stride == 0) discard;
  float sum = 0.0;
  for (int i = 0; i < 9; i += stride) {
    sum += color.y;
    if (sum > 3.0 && color.z > 0.5) discard;
  }
  atomicAdd(lit, 2u);
  first = vec4(sum, color.zw, gl_FrontFacing);
  third = gl_FragCoord.xy;
  gl_FragDepth = clamp(color.w, 0.0, 1.0);
}
