// Helper lanes take part in derivatives, but do not store.
#version 460
#extension GL_EXT_demote_to_helper_invocation : require
layout(binding = 0) buffer Counts { uint lit; uint kept; };
layout(location = 0) in float value;
layout(location = 0) out vec2 color;

void main() {
  atomicAdd(lit, 1);
  if (int(gl_FragCoord.x) % 2 == 1) demote;
  atomicAdd(kept, 1);
  color = vec2(dFdxFine(value), helperInvocationEXT());
}
