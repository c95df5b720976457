#version 460
// Packing and unpacking.
#include "common.glsl"

void main() {
  // Away from the halfway points, where rounding is free.
  vec4 v = small4(0) * 0.25 + 0.03125;
  put(packUnorm4x8(v)); put(packSnorm4x8(v)); put(packUnorm2x16(v.xy)); put(packSnorm2x16(v.zw));
  put(packHalf2x16(small2(4)));
  uint w = edgy(6);
  near(unpackUnorm4x8(w)); near(unpackSnorm4x8(w));
  near(unpackUnorm2x16(w)); near(unpackSnorm2x16(w));
  put(unpackHalf2x16(w & 0xbfffbfffu | 0x04000400u));
}
