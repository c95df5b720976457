#version 450
// Metallic-roughness shading with point lights, a shadowed sun and an environment map.

const float PI = 3.14159265;
const int MAX_LIGHTS = 16;

struct Light {
  vec4 position_range;
  vec4 color;
};

layout(set = 0, binding = 0) uniform Scene {
  mat4 sun_view_projection;
  vec4 camera_position;
  vec4 sun_direction;
  vec4 sun_color;
  Light lights[MAX_LIGHTS];
  int light_count;
  float exposure;
  float shadow_texel;
  float environment_levels;
} scene;
layout(set = 0, binding = 1) uniform sampler2DShadow shadow_map;
layout(set = 0, binding = 2) uniform samplerCube environment;

layout(set = 1, binding = 0) uniform sampler2D base_color_map;
layout(set = 1, binding = 1) uniform sampler2D normal_map;
layout(set = 1, binding = 2) uniform sampler2D metallic_roughness_map;

layout(push_constant) uniform Material {
  vec4 base_color;
  float metallic;
  float roughness;
  float alpha_cutoff;
} material;

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec4 world_tangent;
layout(location = 3) in vec2 uv;

layout(location = 0) out vec4 frag_color;

struct Surface {
  vec3 normal;
  vec3 view;
  vec3 diffuse;
  vec3 f0;
  float alpha;
};

vec3 mapped_normal() {
  vec3 n = normalize(world_normal);
  vec3 t = normalize(world_tangent.xyz - n * dot(n, world_tangent.xyz));
  vec3 b = cross(n, t) * world_tangent.w;
  return normalize(mat3(t, b, n) * (texture(normal_map, uv).xyz * 2.0 - 1.0));
}

vec3 fresnel(vec3 f0, float cosine) {
  return f0 + (1.0 - f0) * pow(clamp(1.0 - cosine, 0.0, 1.0), 5.0);
}

// Lambert plus GGX with the height-correlated Smith term.
vec3 brdf(Surface s, vec3 to_light) {
  vec3 h = normalize(s.view + to_light);
  float n_l = max(dot(s.normal, to_light), 0.0);
  float n_v = max(dot(s.normal, s.view), 1e-4);
  float n_h = max(dot(s.normal, h), 0.0);
  float a2 = s.alpha * s.alpha;
  float d = n_h * n_h * (a2 - 1.0) + 1.0;
  float distribution = a2 / (PI * d * d);
  float visibility = 0.5 / (n_l * sqrt(n_v * n_v * (1.0 - a2) + a2) +
                            n_v * sqrt(n_l * n_l * (1.0 - a2) + a2));
  vec3 f = fresnel(s.f0, dot(s.view, h));
  return ((1.0 - f) * s.diffuse / PI + f * distribution * visibility) * n_l;
}

float sun_visibility() {
  vec4 clip = scene.sun_view_projection * vec4(world_position, 1.0);
  vec3 p = clip.xyz / clip.w;
  p.xy = p.xy * 0.5 + 0.5;
  float lit = 0.0;
  for (int y = -1; y <= 1; ++y)
    for (int x = -1; x <= 1; ++x)
      lit += textureLod(shadow_map, vec3(p.xy + vec2(x, y) * scene.shadow_texel, p.z), 0.0);
  return lit / 9.0;
}

void main() {
  vec4 base = material.base_color * texture(base_color_map, uv);
  vec2 metal_rough = texture(metallic_roughness_map, uv).bg;
  float metallic = material.metallic * metal_rough.x;
  float roughness = clamp(material.roughness * metal_rough.y, 0.04, 1.0);

  Surface s;
  s.normal = mapped_normal();
  s.view = normalize(scene.camera_position.xyz - world_position);
  s.diffuse = base.rgb * (1.0 - metallic);
  s.f0 = mix(vec3(0.04), base.rgb, metallic);
  s.alpha = roughness * roughness;
  if (base.a < material.alpha_cutoff) discard;

  vec3 color = brdf(s, -scene.sun_direction.xyz) * scene.sun_color.rgb * sun_visibility();
  for (int i = 0; i < min(scene.light_count, MAX_LIGHTS); ++i) {
    vec3 to_light = scene.lights[i].position_range.xyz - world_position;
    float distance2 = dot(to_light, to_light);
    float range = scene.lights[i].position_range.w;
    if (distance2 > range * range) continue;
    float window = 1.0 - distance2 / (range * range);
    color += brdf(s, normalize(to_light)) * scene.lights[i].color.rgb * window * window /
             (distance2 + 0.01);
  }

  vec3 reflected = textureLod(environment, reflect(-s.view, s.normal),
                              roughness * scene.environment_levels).rgb;
  color += reflected * fresnel(s.f0, dot(s.normal, s.view));

  color = 1.0 - exp(-color * scene.exposure);
  frag_color = vec4(pow(max(color, 0.0), vec3(1.0 / 2.2)), base.a);
}
