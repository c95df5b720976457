#version 460
// Float arithmetic, comparisons, rounding and conversions.
#include "common.glsl"

spirv_instruction(id = 116) float quantize(float x);
spirv_instruction(id = 140) float remainder(float a, float b);
spirv_instruction(id = 181) bool unordered_equal(float a, float b);
spirv_instruction(id = 182) bool ordered_not_equal(float a, float b);
spirv_instruction(id = 185) bool unordered_less(float a, float b);
spirv_instruction(id = 187) bool unordered_greater(float a, float b);
spirv_instruction(id = 189) bool unordered_less_equal(float a, float b);
spirv_instruction(id = 191) bool unordered_greater_equal(float a, float b);
spirv_instruction(set = "GLSL.std.450", id = 79) float number_min(float a, float b);
spirv_instruction(set = "GLSL.std.450", id = 80) float number_max(float a, float b);
spirv_instruction(set = "GLSL.std.450", id = 81) float number_clamp(float x, float a, float b);

void main() {
  float a = small(0), b = small(1), c = small(2);
  put(a + b); put(a - b); put(a * b); put(-a); put(fma(a, b, c)); put(small3(3) * a);
  precise float unfused = unit(0) * unit(1) + unit(2);
  put(unfused);
  near(a / (abs(b) + 0.3));
  float divisor = (word(3) & 1) == 0 ? 2.0 : -0.5;
  put(mod(a + 0.125, divisor)); put(remainder(a + 0.125, divisor));

  put(abs(a)); put(sign(a)); put(floor(a)); put(ceil(a)); put(trunc(a)); put(fract(a));
  put(roundEven(a)); put(round(a + 0.125));
  put(min(a, b)); put(max(a, b)); put(clamp(a, -abs(b), abs(c))); put(step(a, b));
  near(mix(a, b, unit(3))); near(smoothstep(a, a + 4.0, b));
  put(mix(small2(4), small2(6), bvec2(a < b, b < c)));

  float whole;
  int exponent;
  put(modf(a, whole)); put(whole);
  put(frexp(a + 0.125, exponent)); put(exponent);
  put(ldexp(a, int(word(4) & 63) - 32));
  put(quantize(unit(5) * 2.0));

  put(int(a)); put(uint(abs(a) * 1e8)); put(float(int(word(6)) >> 8)); put(float(word(6) >> 8));
  put(uintBitsToFloat(word(7) & 0x807fffffu | 0x40000000u));

  float x = (word(8) & 3) == 0 ? uintBitsToFloat(0x7fc00000u | word(9)) : trunc(a / 4.0);
  float y = trunc(b / 4.0);
  put(isnan(x)); put(isinf(uintBitsToFloat(0x7f000000u | word(9) & 0x80800000u)));
  put(x == y); put(x != y); put(x < y); put(x <= y); put(x > y); put(x >= y);
  put(unordered_equal(x, y)); put(ordered_not_equal(x, y));
  put(unordered_less(x, y)); put(unordered_greater(x, y));
  put(unordered_less_equal(x, y)); put(unordered_greater_equal(x, y));
  put(number_min(x, y)); put(number_max(y, x)); put(number_clamp(x, -1.0, 0.5));
}
