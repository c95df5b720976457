// Values that the vertex fetcher generates, and the URB header.
#version 460
#extension GL_ARB_shader_viewport_layer_array : require
layout(location = 2) in vec4 position;
layout(location = 5) in uvec2 number;
layout(location = 0) out ivec4 ids;
layout(location = 3) out uvec3 rest;
out gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[5]; };

void main() {
  gl_Position = position;
  gl_PointSize = 1.0 + float(number.x & 7);
  gl_Layer = int(number.y & 3);
  for (int i = 0; i < 5; ++i) gl_ClipDistance[i] = position[i & 3] + float(i);
  ids = ivec4(gl_VertexIndex, gl_InstanceIndex, gl_BaseVertex, gl_BaseInstance);
  rest = uvec3(gl_DrawID, number);
}
