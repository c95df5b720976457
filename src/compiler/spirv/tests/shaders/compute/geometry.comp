#version 460
// Vectors and matrices.
#include "common.glsl"

void put(mat2 m) { put(m[0]); put(m[1]); }
void put(mat3x2 m) { put(m[0]); put(m[1]); put(m[2]); }

void main() {
  vec3 a = small3(0) + 0.125, b = small3(3), n = normalize(small3(6) + 0.125);
  put(dot(a, b)); put(dot(a.xy, b.zy)); put(dot(small4(1), small4(9))); put(cross(a, b));
  near(n); near(length(a)); near(length(a.x)); near(distance(a, b)); near(normalize(a.y));
  put(faceforward(a, b, small3(9)));
  near(reflect(a, n));
  near(refract(normalize(a), n, 0.75));
  put(refract(vec2(1, 0), vec2(0, 1), 2.0 + unit(0)));

  mat2x3 tall = mat2x3(a, b);
  mat3x2 wide = mat3x2(small2(10), small2(12), small2(14));
  put(tall * small2(16)); put(small3(16) * tall); put(wide * tall); put(wide * small(19));
  put(transpose(tall)); put(outerProduct(small2(20), a));

  mat4 m = mat4(small4(0), small4(4), small4(8), small4(12));
  put(determinant(mat2(m))); put(determinant(mat3(m))); near(determinant(m * 0.125));
  // A dominant diagonal keeps the inverse well conditioned.
  m += mat4(40.0);
  near(inverse(mat2(m)) * a.xy * 40.0); near(inverse(mat3(m)) * a * 40.0);
  near(inverse(m) * vec4(a, 1.0) * 40.0);
}
