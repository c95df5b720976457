#include "intel/isa/messages.h"

namespace caprock::intel {
namespace {

template <SamplerParam... kParameters>
std::span<const SamplerParam> list() {
  static constexpr SamplerParam kList[] = {kParameters...};
  return kList;
}

}  // namespace

std::span<const SamplerParam> sampler_parameters(const DeviceInfo& device, SamplerOp op) {
  using enum SamplerParam;
  const bool packed = device.has_packed_lod_and_layer;
  switch (op) {
    case SamplerOp::sample: return packed ? list<u, v, r, ai>() : list<u, v, r, ai, mlod>();
    case SamplerOp::sample_c:
      return packed ? list<ref, u, v, r, ai>() : list<ref, u, v, r, ai, mlod>();
    case SamplerOp::sample_mlod: return list<mlod, u, v, r, ai>();
    case SamplerOp::sample_c_mlod: return list<mlod, ref, u, v, r>();
    case SamplerOp::sample_b:
      return packed ? list<bias, u, v, r, mlod>() : list<bias, u, v, r, ai, mlod>();
    case SamplerOp::sample_b_c:
      return packed ? list<ref, bias, u, v, r>() : list<ref, bias, u, v, r, ai>();
    case SamplerOp::sample_l: return packed ? list<lod, u, v, r>() : list<lod, u, v, r, ai>();
    case SamplerOp::sample_l_c:
      return packed ? list<ref, lod, u, v, r>() : list<ref, lod, u, v, r, ai>();
    case SamplerOp::sample_d:
      if (!device.has_sample_d_3d) return list<u, dudx, dudy, v, dvdx, dvdy, r, mlod>();
      return list<u, dudx, dudy, v, dvdx, dvdy, r, drdx, drdy, ai, mlod>();
    case SamplerOp::sample_d_c:
      if (!device.has_sample_d_3d) return list<ref, u, dudx, dudy, v, dvdx, dvdy, r>();
      return list<ref, u, dudx, dudy, v, dvdx, dvdy, r, drdx, drdy, ai>();
    case SamplerOp::sample_lz:
    case SamplerOp::gather4:
    case SamplerOp::lod: return list<u, v, r, ai>();
    case SamplerOp::sample_c_lz:
    case SamplerOp::gather4_c: return list<ref, u, v, r, ai>();
    case SamplerOp::gather4_po: return list<u, v, offu, offv, r>();
    case SamplerOp::gather4_po_c: return list<ref, u, v, offu, offv, r>();
    case SamplerOp::ld: return list<u, v, lod, r>();
    case SamplerOp::ld_lz: return list<u, v, r>();
    case SamplerOp::ld_mcs: return list<u, v, r, lod>();
    case SamplerOp::ld2dms_w:
      if (device.has_16bit_ld2dms) return list<si, mcs0, mcs1, mcs2, mcs3, u, v, r>();
      return list<si, mcs0, mcs1, u, v, r, lod>();
    case SamplerOp::resinfo: return list<lod>();
    case SamplerOp::sampleinfo: break;
  }
  return {};
}

}  // namespace caprock::intel
