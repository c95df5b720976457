// The interface of the shaders in this folder. Their results are defined for any input.
#extension GL_EXT_spirv_intrinsics : enable

layout(local_size_x = 16, local_size_y = 2, local_size_z = 2) in;

layout(set = 0, binding = 0) readonly buffer Source { uint source[]; };
layout(set = 0, binding = 1) writeonly buffer Exact { uint exact[]; };
layout(set = 0, binding = 2) writeonly buffer Rounded { float rounded[]; };

#define ID gl_LocalInvocationIndex

uint exact_count = 0;
uint rounded_count = 0;

uint word(uint k) {
  uint x = (source[(ID * 7 + k) & 255] + ID * 61 + k) * 2654435761u;
  return x ^ (x >> 15);
}

// Every fourth invocation gets a value at which integer operations go wrong.
uint edgy(uint k) {
  uint w = word(k);
  uint edge = (w & 1) * 0x80000000u + (w >> 1 & 3) - 2;
  return (w >> 8 & 3) == 0 ? edge : w;
}

// Quarters from -8 to 7.75: sums and products of a few of them are exact.
float small(uint k) { return float(int(word(k) & 63) - 32) * 0.25; }
vec2 small2(uint k) { return vec2(small(k), small(k + 1)); }
vec3 small3(uint k) { return vec3(small2(k), small(k + 2)); }
vec4 small4(uint k) { return vec4(small3(k), small(k + 3)); }
// Between 0 and 1, and never either.
float unit(uint k) { return (float(word(k) & 1023) + 0.5) * (1.0 / 1024.0); }

// Results that must match bit for bit. The sign of a zero is free.
void put(uint x) { exact[exact_count++ * 64 + ID] = x; }
void put(int x) { put(uint(x)); }
void put(bool x) { put(x ? 1u : 0u); }
void put(float x) { put(x == 0.0 ? 0u : floatBitsToUint(x)); }
void put(vec2 v) { put(v.x); put(v.y); }
void put(vec3 v) { put(v.xy); put(v.z); }
void put(vec4 v) { put(v.xyz); put(v.w); }
void put(uvec2 v) { put(v.x); put(v.y); }
void put(uvec4 v) { put(v.xy); put(v.zw); }

// Results that may differ by rounding.
void near(float x) { rounded[rounded_count++ * 64 + ID] = x; }
void near(vec2 v) { near(v.x); near(v.y); }
void near(vec3 v) { near(v.xy); near(v.z); }
void near(vec4 v) { near(v.xyz); near(v.w); }
