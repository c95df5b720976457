#version 450
// The shader of docs/finding-bugs.md: value noise in a few octaves.
layout(local_size_x = 16) in;
layout(binding = 0) uniform Settings { uint seed; uint octaves; };
layout(binding = 1) writeonly buffer Heights { uint heights[]; };

uint hash(uint x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x >> 16;
}

void main() {
  uint place = gl_GlobalInvocationID.x;
  uint height = 0;
  for (uint octave = 0; octave <= min(octaves, 4); ++octave) {
    uint cell = place >> octave;
    uint along = place - (cell << octave);
    uint left = hash(cell + seed);
    uint right = hash(cell + seed + 1);
    height += left * ((1u << octave) - along) + right * along;
  }
  heights[place] = height;
}
