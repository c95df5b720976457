// What the payload says of a pixel, and what a write sends beside colour.
#version 460
layout(location = 0) in vec2 value;
layout(location = 0) out vec4 position;
layout(location = 1) out ivec4 state;
layout(location = 2) out vec4 slopes;

void main() {
  position = gl_FragCoord;
  state = ivec4(gl_FrontFacing, gl_Layer, gl_SampleMaskIn[0], gl_PrimitiveID);
  slopes = vec4(dFdxFine(value.x), dFdyFine(value.x), dFdxCoarse(value.y), dFdyCoarse(value.y));
  gl_FragDepth = clamp(value.x, 0.0, 1.0);
  if ((int(gl_FragCoord.x) + int(gl_FragCoord.y)) % 3 == 0) discard;
}
