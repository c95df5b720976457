// More conditions at once than there are flags, joined, negated and reused across branches.
#version 450
layout(local_size_x = 5, local_size_y = 3, local_size_z = 3) in;
layout(binding = 0) readonly buffer In { vec4 source[]; };
layout(binding = 1) buffer Out { uvec4 result[]; };

void main() {
  uint id = gl_LocalInvocationIndex;
  vec4 v = source[id];
  uvec3 place = gl_LocalInvocationID;
  bool a = v.x < v.y, b = v.z >= v.w, c = place.x > 1u, d = place.y != 1u, e = place.z == 0u;
  uvec4 r = uvec4(a ? 1u : 2u, b ? 3u : id, c ? id : 5u, d ? 7u : 8u);
  if ((a && !b) || (!c && d)) {
    r.x += e ? 10u : 20u;
    if (!(v.x < v.w) || e) result[id + 64u] = r;
    r.y ^= a ? 64u : 128u;
  } else if (!a && !(v.y >= v.z)) {
    result[id + 128u] = r.wzyx;
  }
  for (uint i = 0u; i < place.x && (b || i < 2u); ++i) r.z += a != c ? i : 3u;
  result[id] = r + uvec4(a ? place : place.zyx, e && b);
}
