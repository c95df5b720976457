#version 450
// Escape counts for a 64-pixel-wide view of the Mandelbrot set: a loop that diverges.

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) writeonly buffer Counts { uint counts[]; };
layout(constant_id = 0) const uint max_steps = 100;

const uint WIDTH = 64;

void main() {
  uvec2 pixel = gl_GlobalInvocationID.xy;
  vec2 c = vec2(pixel) * (3.0 / WIDTH) - vec2(2.0, 1.5);
  vec2 z = vec2(0.0);
  uint steps = 0;
  for (; steps < max_steps; ++steps) {
    if (dot(z, z) > 4.0) break;
    z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
  }
  counts[pixel.y * WIDTH + pixel.x] = steps;
}
