#version 450
// Built-in inputs and outputs, and the second source of blending.

layout(location = 0) in vec4 value;
in float gl_ClipDistance[2];

layout(location = 0, index = 0) out vec4 color;
layout(location = 0, index = 1) out vec4 blend_factor;

void main() {
  color = vec4(gl_FragCoord.xy + gl_SamplePosition + gl_PointCoord, gl_FragCoord.zw);
  blend_factor = vec4(gl_FrontFacing, gl_SampleID + gl_PrimitiveID, gl_Layer, gl_ClipDistance[1]);
  if (gl_HelperInvocation) color = vec4(0);
  gl_FragDepth = clamp(value.x, 0.0, 1.0);
  gl_SampleMask[0] = gl_SampleMaskIn[0] & (value.y > 0.0 ? 1 : 3);
}
