#include "intel/compiler/select/select.h"

#include "intel/compiler/select/selection.h"
#include "util/diagnostic.h"

namespace caprock::brw {
namespace {

constexpr uint64_t kMaxScratchBytes = 2 << 20;

}  // namespace

nir::CompilerOptions nir_options_for(const intel::DeviceInfo& device) {
  using enum nir::Op;
  nir::CompilerOptions options;
  nir::OpSet& ops = options.alu_ops;
  ops.add({iabs,
           iadd_sat,
           uadd_sat,
           imul_32x16,
           umul_32x16,
           find_lsb,
           uclz,
           ufind_msb_rev,
           ifind_msb_rev,
           ubfe,
           ibfe,
           bfm,
           bfi,
           extract_u8,
           extract_i8,
           extract_u16,
           extract_i16,
           pack_32_2x16_split,
           pack_32_4x8_split,
           unpack_32_2x16_split_x,
           unpack_32_2x16_split_y,
           pack_half_2x16_split,
           unpack_half_2x16_split_x,
           unpack_half_2x16_split_y},
          32);
  if (device.has_rotate) ops.add({urol, uror}, 32);
  if (device.has_add3) ops.add({iadd3}, 32);
  if (device.has_math_pow) ops.add({fpow}, 32);
  if (device.has_math_int_div) ops.add({udiv, umod, idiv, irem}, 32);
  if (device.has_dp4a)
    ops.add({udot_4x8_uadd, udot_4x8_uadd_sat, sdot_4x8_iadd, sdot_4x8_iadd_sat, sudot_4x8_iadd,
             sudot_4x8_iadd_sat});
  // Doubles have only the ALU's arithmetic.
  ops.remove({fdiv, frcp, frsq, fsqrt, ftrunc, fceil, ffloor, fround_even, ffract}, 64);
  options.has_float64 = device.has_64bit_float;
  options.lower_txd_3d = !device.has_sample_d_3d;
  options.normalize_cube_coords = true;
  options.has_quad_operations = true;
  return options;
}

std::unique_ptr<Shader> select_instructions(const nir::Shader& nir, const Survey& survey,
                                            const StageKey& key, const intel::DeviceInfo& device,
                                            unsigned width, Program& program) {
  const Stage stage = nir.info.stage;
  auto launch = std::make_shared<intel::LaunchState>();
  launch->vertex = survey.vertex;
  launch->fragment = survey.fragment;

  auto shader = std::make_unique<Shader>(device, stage, width);
  shader->add_vgrf(intel::payload_registers(device, *launch, stage, width) * device.grf_bytes);
  shader->vgrfs[kThreadPayload].fixed_register = 0;
  const uint64_t scratch = align_up<uint64_t>(nir.info.scratch_size, 4) * width;
  if (scratch > kMaxScratchBytes) fail_unsupported("more than 2 MB of scratch memory for a thread");
  shader->scratch_bytes = scratch;

  Selection s(nir, survey, key, *shader, *launch);
  s.plan_push_ranges(launch->input_registers(device, stage) * device.grf_bytes);
  s.find_lazy_booleans();
  if (const uint32_t mode = float_mode_of(nir.info.float_controls))
    set_float_mode(s.bld, mode, mode);
  if (stage == Stage::fragment) {
    s.fragment_payload = intel::fragment_payload(device, survey.fragment, width);
    begin_fragment(s);
  }
  select_control_flow(s);
  (stage == Stage::vertex ? end_vertex : stage == Stage::fragment ? end_fragment : end_compute)(s);

  s.place_payload(program);
  program.launch = std::move(launch);
  shader->phase = Phase::after_nir;
  return shader;
}

}  // namespace caprock::brw
