// HLSL's structured buffers, matrices and loop attributes.

struct Instance {
  float4x4 to_world;
  float3 tint;
  uint lights;
};

cbuffer Camera : register(b0) { row_major float4x4 view_projection; };
StructuredBuffer<Instance> instances : register(t0);
ByteAddressBuffer raw : register(t1);

struct Output {
  float4 position : SV_Position;
  float3 color : COLOR0;
  nointerpolation uint id : ID;
};

Output main(float3 position : POSITION, uint id : SV_InstanceID) {
  Instance instance = instances[id & 3];
  Output result;
  result.position = mul(mul(float4(position, 1), instance.to_world), view_projection);
  result.color = instance.tint;
  [loop] for (uint i = 0; i < (instance.lights & 3); ++i) result.color *= fmod(position.x, 2.0);
  result.id = raw.Load(4 * (id & 7));
  return result;
}
