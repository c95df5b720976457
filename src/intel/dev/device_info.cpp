#include "intel/dev/device_info.h"

#include <array>

namespace caprock::intel {
namespace {

// Each chip is its predecessor and what changed.

constexpr DeviceInfo skl() {
  DeviceInfo d{"skl", "Intel Gfx9 (Skylake)", 90, Encoding::gfx9};
  d.max_workgroup_threads = 56;
  d.has_64bit_int = d.has_64bit_float = true;
  d.has_integer_dword_mul = true;
  d.has_align16 = d.has_pln = d.has_lrp = true;
  d.has_math_pow = d.has_math_int_div = d.has_madm = true;
  d.has_render_target_ex_desc = false;
  return d;
}

constexpr DeviceInfo successor(DeviceInfo d, std::string_view name, std::string_view description,
                               uint16_t verx10, Encoding encoding) {
  d.name = name;
  d.description = description;
  d.verx10 = verx10;
  d.encoding = encoding;
  return d;
}

constexpr DeviceInfo icl() {
  DeviceInfo d = successor(skl(), "icl", "Intel Gfx11 (Ice Lake)", 110, Encoding::none);
  d.has_64bit_int = d.has_64bit_float = false;
  d.has_integer_dword_mul = false;
  d.has_align16 = d.has_pln = d.has_lrp = d.has_madm = false;
  d.has_rotate = true;
  d.has_render_target_ex_desc = true;
  return d;
}

constexpr DeviceInfo tgl() {
  DeviceInfo d = successor(icl(), "tgl", "Intel Gfx12 (Tiger Lake)", 120, Encoding::gfx12);
  d.max_workgroup_threads = 64;
  d.has_dp4a = true;
  d.has_math_pow = false;
  d.sbid_count = 16;
  d.needs_wa_14014617373 = true;
  return d;
}

constexpr DeviceInfo dg2() {
  DeviceInfo d = successor(tgl(), "dg2", "Intel Gfx12.5 (Alchemist)", 125, Encoding::xehp);
  d.has_add3 = d.has_bfn = d.has_dpas = d.has_dpasw = true;
  d.has_math_int_div = false;
  d.has_byte_indirect = false;
  d.has_aligned_float_regions = true;
  d.has_alu_pipes = true;
  d.has_lsc = true;
  d.has_gather4_po = d.has_sample_d_3d = false;
  d.has_16bit_ld2dms = true;
  d.has_compute_walker = true;
  d.needs_wa_14014617373 = false;
  return d;
}

constexpr DeviceInfo mtl() {
  DeviceInfo d = successor(dg2(), "mtl", "Intel Gfx12.5 (Meteor Lake)", 125, Encoding::xehp);
  d.has_64bit_float = d.has_64bit_float_via_math_pipe = true;
  d.has_dpas = d.has_dpasw = false;
  return d;
}

constexpr DeviceInfo pvc() {
  DeviceInfo d = successor(dg2(), "pvc", "Intel XeHPC (Ponte Vecchio)", 125, Encoding::xehpc);
  d.grf_bytes = 64;
  d.min_simd_width = 16;
  d.flag_registers = 4;
  d.has_64bit_int = d.has_64bit_float = true;
  d.has_acc_write_control = d.has_group_predicates = d.has_nibble_control = false;
  d.has_in_order_math = true;
  d.has_dpasw = false;
  d.has_madm = true;
  return d;
}

constexpr DeviceInfo lnl() {
  DeviceInfo d = successor(pvc(), "lnl", "Intel Xe2 (Lunar Lake)", 200, Encoding::xe2);
  d.has_lsc_urb = true;
  d.has_pixel_interpolator = false;
  d.has_packed_lod_and_layer = true;
  d.has_packed_setup = true;
  d.needs_wa_22016140776 = true;
  return d;
}

constexpr DeviceInfo ptl() {
  DeviceInfo d = successor(lnl(), "ptl", "Intel Xe3 (Panther Lake)", 300, Encoding::none);
  d.sbid_count = 32;
  d.first_eot_register = 0;
  d.has_send_gather = true;
  return d;
}

constexpr std::array kDevices{skl(), icl(), tgl(), dg2(), mtl(), pvc(), lnl(), ptl()};

}  // namespace

std::span<const DeviceInfo> devices() { return kDevices; }

const DeviceInfo* find_device(std::string_view name) {
  for (const DeviceInfo& device : kDevices) {
    if (device.name == name) return &device;
  }
  return nullptr;
}

}  // namespace caprock::intel
