// Each set of barycentrics, flat inputs and the pixel interpolator.
#version 460
layout(location = 0) in vec4 smooth_in;
layout(location = 1) noperspective in vec4 linear_in;
layout(location = 2) centroid in vec4 centroid_in;
layout(location = 3) flat in ivec4 flat_in;
layout(location = 0) out vec4 plain;
layout(location = 1) out vec4 moved;
layout(location = 2) out ivec4 copied;

void main() {
  plain = vec4(smooth_in.x, linear_in.y, centroid_in.z, interpolateAtCentroid(linear_in.w));
  vec2 offset = vec2(flat_in.xy % 8) / 16.0;
  moved = vec4(interpolateAtOffset(smooth_in.y, vec2(0.25, -0.125)),
               interpolateAtOffset(linear_in.x, vec2(-0.5, 0.4375)),
               interpolateAtOffset(smooth_in.zw, offset));
  copied = flat_in;
}
