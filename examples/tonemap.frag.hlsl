// Adds bloom to a high-dynamic-range frame, then maps it to the display.

cbuffer Settings : register(b0) {
  float exposure;
  float bloom_strength;
  float vignette;
};

Texture2D<float4> frame : register(t1);
Texture2D<float4> bloom : register(t2);
SamplerState bilinear : register(s3);

float3 reinhard(float3 color) {
  return color / (1.0 + dot(color, float3(0.2126, 0.7152, 0.0722)));
}

float4 main(float2 uv : TEXCOORD0) : SV_Target {
  float3 color = frame.Sample(bilinear, uv).rgb + bloom.Sample(bilinear, uv).rgb * bloom_strength;
  float2 from_center = uv - 0.5;
  color *= exposure * saturate(1.0 - vignette * dot(from_center, from_center));
  return float4(sqrt(saturate(reinhard(color))), 1.0);
}
