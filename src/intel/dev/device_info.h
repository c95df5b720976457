#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace caprock::intel {

// The machine code dialects that isa/ describes.
enum class Encoding : uint8_t { gfx9, gfx12, xehp, xehpc, xe2, none };

// What one chip can do. Passes ask for a feature; `verx10` is for rules that name a generation.
struct DeviceInfo {
  std::string_view name;
  std::string_view description;
  uint16_t verx10 = 0;
  Encoding encoding = Encoding::none;  // `none`: IR can be validated, but not encoded.

  uint8_t grf_bytes = 32;
  uint8_t grf_count = 128;
  uint8_t min_simd_width = 8;  // Also the width of vertex shaders.
  uint8_t flag_registers = 2;  // Of 32 bits each.
  uint8_t max_workgroup_threads = 64;
  uint8_t first_eot_register = 112;  // The payload of a thread's last message starts here or above.

  // Types and instructions.
  bool has_64bit_int = false;
  bool has_64bit_float = false;
  bool has_64bit_float_via_math_pipe = false;  // Then those instructions are out of order.
  bool has_integer_dword_mul = false;          // Otherwise `mul` takes 32 by 16 bits.
  bool has_align16 = false;                    // And three-source instructions must use it.
  bool has_pln = false;
  bool has_lrp = false;
  bool has_rotate = false;
  bool has_dp4a = false;
  bool has_add3 = false;
  bool has_bfn = false;
  bool has_dpas = false;  // And bfloat16 beside float.
  bool has_dpasw = false;
  bool has_madm = false;      // And math.invm and math.rsqtm.
  bool has_math_pow = false;  // And fdiv.
  bool has_math_int_div = false;
  bool has_acc_write_control = true;  // Otherwise only mach, addc and subb write it implicitly.
  bool has_group_predicates = true;   // any2h to all32h; otherwise just any and all.
  bool has_nibble_control = true;     // Channel offsets step by 4; otherwise by 8.
  bool has_byte_indirect = true;      // Byte types in indirect sources with several addresses.
  bool has_aligned_float_regions =
      false;  // Float and 64-bit sources keep the destination's layout.

  // Dependencies.
  uint8_t sbid_count = 0;          // Scoreboard tokens; 0 where hardware tracks dependencies.
  bool has_alu_pipes = false;      // Distances count within the float, integer and long pipes.
  bool has_in_order_math = false;  // Math is a fourth pipe; otherwise it takes a token.

  // Messages and payloads.
  bool has_lsc = false;
  bool has_lsc_urb = false;
  bool has_pixel_interpolator = true;
  bool has_gather4_po = true;             // Gathers with an offset for each lane.
  bool has_sample_d_3d = true;            // Gradients for 3D and cube images.
  bool has_16bit_ld2dms = false;          // ld_mcs and ld2dms_w take only 16-bit parameters.
  bool has_packed_lod_and_layer = false;  // See SamplerParam::lod.
  bool has_render_target_ex_desc = true;  // Otherwise a header gives the index and source 0 alpha.
  bool has_compute_walker = false;        // Local ids in the payload; pushed data in memory.
  bool has_packed_setup = false;          // Three floats for each fragment input, not four.
  bool has_send_gather = false;

  bool needs_wa_14014617373 = false;  // An accumulator destination at offset 0 has stride 1.
  bool needs_wa_22016140776 = false;  // Math does not broadcast a half-float source.

  constexpr unsigned ver() const { return verx10 / 10; }
  constexpr bool has_swsb() const { return sbid_count != 0; }
};

std::span<const DeviceInfo> devices();

// By name, such as "tgl"; null if there is none.
const DeviceInfo* find_device(std::string_view name);

}  // namespace caprock::intel
