// More buffers than push ranges, more data than fits, and more constants than the literal pool.
#version 450
layout(location = 0) in vec4 position;
layout(location = 5) in vec2 weights;
layout(location = 3) out vec4 sum;
layout(location = 7) out float picked;
layout(binding = 0) uniform Block { vec4 rows[200]; } blocks[5];
layout(push_constant) uniform Push { vec4 scale; float table[8]; };

#define STEP(i) sum = fma(sum, vec4(0.11, 0.12, 0.13, 0.14) + 0.01 * float(i), blocks[i % 5].rows[i * 9]) * weights.x;
#define FOUR(i) STEP(i) STEP((i + 1)) STEP((i + 2)) STEP((i + 3))

void main() {
  sum = position;
  FOUR(0) FOUR(4) FOUR(8) FOUR(12) FOUR(16)
  picked = table[gl_VertexIndex & 7] + blocks[1].rows[gl_InstanceIndex & 63].y;
  gl_Position = position * scale;
  gl_PointSize = weights.y;
}
