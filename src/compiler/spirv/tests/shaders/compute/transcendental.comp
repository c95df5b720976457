#version 460
// Angles, exponentials and their inverses.
#include "common.glsl"

void main() {
  float a = small(0) + 0.125, u = unit(1), s = unit(2) * 2.0 - 1.0;
  near(radians(a)); near(degrees(a));
  near(sin(s * 3.0)); near(cos(s * 3.0)); near(tan(s));
  near(asin(s)); near(acos(s)); near(atan(a)); near(atan(a, small(3) + 0.125));
  near(sinh(a)); near(cosh(a)); near(tanh(a)); near(tanh(a * 100.0));
  near(asinh(a)); near(acosh(abs(a) + 1.0)); near(atanh(s));
  near(pow(u * 4.0, s)); near(exp(a)); near(exp2(a)); near(log(u)); near(log2(u));
  near(sqrt(u)); near(inversesqrt(u));
}
