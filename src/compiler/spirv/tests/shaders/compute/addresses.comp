#version 460
// Buffer device addresses.
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "common.glsl"

layout(buffer_reference, buffer_reference_align = 4) readonly buffer Words { uint at[]; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Record {
  uvec4 head;
  uvec2 pairs[2];
};
layout(push_constant) uniform Push { Words start; };

uint second(Record record) { return record.head.y; }

void main() {
  put(start.at[word(0) & 63]);
  Record record = Record(uint64_t(start) + (word(1) & 7) * 32);
  put(record.head); put(record.pairs[word(2) & 1]); put(second(record + 1));
  Words walker = Words(uvec2(start));
  for (uint i = 0; i < (word(3) & 3); ++i) walker = Words(uint64_t(walker) + 12);
  put(walker.at[1]);
}
