#version 450
// Input attachments, multisampled textures, and side effects.

layout(early_fragment_tests) in;
layout(binding = 0, input_attachment_index = 0) uniform subpassInput albedo;
layout(binding = 1, input_attachment_index = 1) uniform usubpassInputMS ids;
layout(binding = 2) uniform sampler2DMS resolved;
layout(binding = 3) buffer Statistics { uint shaded; };

layout(location = 0) out vec4 color;
layout(location = 1) out uvec2 id;

void main() {
  color = subpassLoad(albedo) + texelFetch(resolved, ivec2(gl_FragCoord.xy) & 1, 1);
  id = subpassLoad(ids, 0).xy;
  atomicAdd(shaded, 1);
}
