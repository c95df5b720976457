#version 450
// Derivatives, with lanes that are demoted, terminated and killed.
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require

layout(location = 0) in vec4 value;

layout(location = 0) out vec4 plain;
layout(location = 1) out vec4 fine;
layout(location = 2) out vec4 coarse;

float visible(float alpha) {
  for (int i = 1; i < 4; ++i)
    if (alpha * i > 1.7) discard;
  return alpha;
}

void main() {
  if (value.z > 0.75) demote;
  plain = vec4(dFdx(value.xy), dFdy(value.x), fwidth(value.y));
  fine = vec4(dFdxFine(value.x), dFdyFine(value.y), fwidthFine(value.z), helperInvocationEXT());
  coarse = vec4(dFdxCoarse(value.x), dFdyCoarse(value.y), fwidthCoarse(value.z), 0);
  coarse.w = visible(value.w);
  if (value.x > 0.9) terminateInvocation;
}
