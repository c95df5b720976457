#version 460
// 64-bit floats.
#include "common.glsl"

void main() {
  double a = double(small(0)) + double(word(1) & 0xffff) / 65536.0lf, b = double(small(2)) + 0.125lf;
  put(unpackDouble2x32(a * b + 0.3lf * 0.0lf + 100.0lf));
  put(float(packDouble2x32(uvec2(word(3), 0x40000000u | word(4) & 0xfffffu))));
  put(a < b); put(int(a)); put(uint(abs(a))); put(float(double(int(word(5))) / 4.0lf));
  put(float(floor(a))); put(float(ceil(a))); put(float(trunc(a))); put(float(roundEven(a)));
  put(float(fract(a))); put(float(max(a, b))); put(float(sign(a)));
  // The residues show errors that a float would hide.
  double quotient = a / b, root = sqrt(abs(b)), inverse_root = inversesqrt(abs(b));
  near(float(quotient)); near(float(root)); near(float(inverse_root));
  near(float((quotient * b - a) * 1e9lf)); near(float((root * root - abs(b)) * 1e9lf));
}
