// Inputs, outputs, system values, and what only pixels do.

#include <algorithm>

#include "gallium/drivers/r600/sb/from_nir/selector.h"
#include "util/diagnostic.h"

namespace caprock::r600::sb {
namespace {

using enum nir::IntrinsicOp;

// The hardware's order of barycentric pairs: at the sample, the centre and the centroid.
constexpr uint32_t kBarycentricOrder[] = {2, 0, 1, 5, 3, 4};

bool is_empty(const Components& values) { return std::ranges::all_of(values, &Operand::is_none); }

}  // namespace

Components Selector::input(InputKind kind, uint32_t index) {
  for (const Input& known : inputs_)
    if (known.kind == kind && known.index == index) return known.values;
  Input& added = inputs_.emplace_back(Input{kind, index, {}});
  for (unsigned c = 0; c < input_channels(kind); ++c)
    added.values[c] = Operand::value(shader_.add_input(0, c));
  return added.values;
}

void Selector::assign_input_registers() {
  const auto assign = [&](const Input& input, uint32_t gpr, uint32_t channel) {
    launch_.inputs.push_back({input.kind, input.index, gpr, channel});
    shader_.reserved_gprs = std::max(shader_.reserved_gprs, gpr + 1);
    for (unsigned c = 0; c < input_channels(input.kind); ++c) {
      shader_.values[input.values[c].id].gpr = gpr;
      shader_.values[input.values[c].id].chan = channel + c;
    }
  };
  const auto assign_kind = [&](InputKind kind, uint32_t gpr, uint32_t channel) {
    for (const Input& input : inputs_)
      if (input.kind == kind) assign(input, kind == InputKind::attribute ? gpr++ : gpr, channel);
  };
  shader_.reserved_gprs = shader_.stage == Stage::compute ? 2 : 1;
  assign_kind(InputKind::local_id, 0, 0);
  assign_kind(InputKind::workgroup_id, 1, 0);
  assign_kind(InputKind::vertex_id, 0, 0);
  assign_kind(InputKind::instance_id, 0, 3);
  assign_kind(InputKind::attribute, 1, 0);
  shader_.calls_fetch_shader = shader_.stage == Stage::vertex && shader_.reserved_gprs > 1;

  uint32_t pairs = 0;
  for (uint32_t index : kBarycentricOrder) {
    for (const Input& input : inputs_) {
      if (input.kind != InputKind::barycentric || input.index != index) continue;
      assign(input, pairs / 2, pairs % 2 * 2);
      ++pairs;
    }
  }
  assign_kind(InputKind::position, shader_.reserved_gprs, 0);
  const uint32_t face = shader_.reserved_gprs;
  assign_kind(InputKind::face, face, 0);
  assign_kind(InputKind::coverage, face, 2);
  assign_kind(InputKind::sample_id, shader_.reserved_gprs, 3);
}

unsigned Selector::parameter(uint32_t slot) {
  std::vector<uint32_t>& slots = launch_.parameters;
  const unsigned number = std::ranges::find(slots, slot) - slots.begin();
  if (number == kNumParameters) fail_unsupported("r600 has only {} varyings", kNumParameters);
  if (number == slots.size()) slots.push_back(slot);
  return number;
}

bool Selector::select_io(nir::Intrinsic& intrinsic) {
  switch (intrinsic.op) {
    case load_input:
      if (shader_.stage == Stage::vertex) {
        const Components values =
            input(InputKind::attribute, intrinsic.base() - kVertAttribGeneric0);
        define(intrinsic, std::span(values).subspan(intrinsic.component()));
      } else {
        unsigned component = intrinsic.component();
        for (Operand& result : define(intrinsic))
          result = b_.alu(AluOp::interp_load_p0,
                          Operand::parameter(parameter(intrinsic.base()), component++));
      }
      return true;
    case load_interpolated_input: interpolate(intrinsic); return true;
    case load_barycentric_pixel:
    case load_barycentric_centroid:
    case load_barycentric_sample:
    case load_barycentric_at_sample:
    case load_barycentric_at_offset: define(intrinsic, barycentric(intrinsic)); return true;
    case store_output:
      outputs_written_ |= uint64_t{1} << intrinsic.base();
      for (unsigned c : set_bits(intrinsic.write_mask()))
        outputs_[intrinsic.base()][intrinsic.component() + c] = get(intrinsic.src[0], c);
      return true;
    default: return false;
  }
}

Components Selector::sample_position(Operand sample) {
  const Instr& fetch = fetch_dwords({bindings_.sample_positions()}, sample, 2);
  return {fetch.result(0), fetch.result(1)};
}

Components Selector::barycentric(const nir::Intrinsic& intrinsic) {
  const uint32_t location = intrinsic.op == load_barycentric_centroid ? 1
                            : intrinsic.op == load_barycentric_sample ? 2
                                                                      : 0;
  const bool linear = intrinsic.interp_mode() == nir::InterpMode::noperspective;
  Components weights = input(InputKind::barycentric, 3 * linear + location);
  if (intrinsic.num_srcs == 0) return weights;

  Components offset;
  if (intrinsic.op == load_barycentric_at_sample) offset = sample_position(get(intrinsic.src[0]));
  for (unsigned axis = 0; axis < 2; ++axis)
    offset[axis] = offset[axis].is_none() ? get(intrinsic.src[0], axis)
                                          : b_.alu(AluOp::add, offset[axis], Operand::real(-0.5F));
  const Instr& across = gradient(FetchOp::get_gradients_h, true, weights);
  const Instr& down = gradient(FetchOp::get_gradients_v, true, weights);
  for (unsigned i = 0; i < 2; ++i)
    weights[i] = b_.alu(AluOp::muladd_ieee, down.result(i), offset[1],
                        b_.alu(AluOp::muladd_ieee, across.result(i), offset[0], weights[i]));
  return weights;
}

void Selector::interpolate(const nir::Intrinsic& intrinsic) {
  const Operand from = Operand::parameter(parameter(intrinsic.base()), 0);
  const Operand i = get(intrinsic.src[0], 0);
  const Operand j = get(intrinsic.src[0], 1);
  const Instr* halves[2] = {};
  unsigned component = intrinsic.component();
  for (Operand& result : define(intrinsic)) {
    const Instr*& half = halves[component / 2];
    if (!half)
      half = &b_.alu_instr(component < 2 ? AluOp::interp_xy : AluOp::interp_zw, j, i, from);
    result = half->result(component++ % 2);
  }
}

Instr& Selector::gradient(FetchOp op, bool fine, const Components& values) {
  FetchInst fetch = texture_fetch(op, {});
  fetch.inst_mod = fine;
  return b_.fetch(fetch, values);
}

bool Selector::select_system_value(const nir::Intrinsic& intrinsic) {
  const auto from_driver = [&](DriverValue value) {
    uint32_t axis = 0;
    for (Operand& result : define(intrinsic)) result = bindings_.driver_constant(value, axis++);
  };
  const auto scalar = [&](InputKind kind) { return input(kind)[0]; };
  const Operand zero = Operand::literal(0);
  switch (intrinsic.op) {
    case load_local_invocation_id: define(intrinsic, input(InputKind::local_id)); break;
    case load_workgroup_id: define(intrinsic, input(InputKind::workgroup_id)); break;
    case load_num_workgroups: from_driver(DriverValue::num_workgroups); break;
    case load_vertex_id: define(intrinsic, scalar(InputKind::vertex_id)); break;
    case load_vertex_id_zero_base:
      define(intrinsic, b_.alu(AluOp::sub_int, scalar(InputKind::vertex_id),
                               bindings_.driver_constant(DriverValue::first_vertex, 0)));
      break;
    case load_instance_id: define(intrinsic, scalar(InputKind::instance_id)); break;
    case load_first_vertex: from_driver(DriverValue::first_vertex); break;
    case load_base_instance: from_driver(DriverValue::base_instance); break;
    case load_draw_id: from_driver(DriverValue::draw_id); break;
    case load_view_index: define(intrinsic, zero); break;
    case load_frag_coord: {
      Components position = input(InputKind::position);
      position[3] = b_.alu(AluOp::recip_ieee, position[3]);
      define(intrinsic, position);
      break;
    }
    case load_front_face:
      define(intrinsic, b_.alu(AluOp::setgt_dx10, scalar(InputKind::face), zero));
      break;
    case load_helper_invocation:
      define(intrinsic, b_.alu(AluOp::sete_int, scalar(InputKind::coverage), zero));
      break;
    case load_sample_id: define(intrinsic, scalar(InputKind::sample_id)); break;
    case load_sample_pos: define(intrinsic, sample_position(scalar(InputKind::sample_id))); break;
    case load_sample_mask_in: define(intrinsic, scalar(InputKind::coverage)); break;
    case load_layer_id:
      define(intrinsic,
             b_.alu(AluOp::interp_load_p0, Operand::parameter(parameter(kVaryingLayer), 0)));
      break;
    default: return false;
  }
  return true;
}

bool Selector::select_pixel_control(const nir::Intrinsic& intrinsic) {
  const auto derivative = [&](FetchOp op, bool fine) {
    Components values;
    for (unsigned c = 0; c < intrinsic.num_components; ++c) values[c] = get(intrinsic.src[0], c);
    define_results(intrinsic, gradient(op, fine, values));
  };
  const Operand zero = Operand::literal(0);
  switch (intrinsic.op) {
    case terminate:
    case demote: kills_.push_back(&b_.alu_instr(AluOp::kille_int, zero, zero)); break;
    case terminate_if:
    case demote_if:
      kills_.push_back(&b_.alu_instr(AluOp::killne_int, get(intrinsic.src[0]), zero));
      break;
    case is_helper_invocation:
      if (helper_flag_.is_none()) {
        helper_flag_ = Operand::element(shader_.arrays.size(), 0);
        shader_.arrays.push_back({.size = 1});
      }
      define(intrinsic, b_.read_element(helper_flag_, {}));
      break;
    case ddx:
    case ddx_coarse:
    case ddx_fine: derivative(FetchOp::get_gradients_h, intrinsic.op == ddx_fine); break;
    case ddy:
    case ddy_coarse:
    case ddy_fine: derivative(FetchOp::get_gradients_v, intrinsic.op == ddy_fine); break;
    default: return false;
  }
  return true;
}

// No instruction reads the mask of valid pixels, so a register follows it.
void Selector::maintain_helper_flag() {
  Block& entry = *shader_.blocks[0];
  b_.move_to_end(entry);
  if (!entry.instrs.empty()) b_.move_before(*entry.instrs.first());
  b_.write_element(helper_flag_, {},
                   b_.alu(AluOp::sete_int, input(InputKind::coverage)[0], Operand::literal(0)));
  for (Instr* kill : kills_) {
    b_.move_before(*kill);
    const Operand killed = kill->is(AluOp::kille_int) ? Operand::literal(~0U) : kill->src[0];
    b_.write_element(helper_flag_, {},
                     b_.alu(AluOp::or_int, b_.read_element(helper_flag_, {}), killed));
  }
}

void Selector::export_vector(ExportType type, unsigned base, const Components& values) {
  b_.write({.op = CfOp::export_,
            .type = static_cast<uint8_t>(type),
            .array_base = static_cast<uint16_t>(base)},
           values);
}

// Hardware waits for a position and a parameter, whether or not the shader has any.
void Selector::export_vertex() {
  export_vector(ExportType::position, kExportPosition, outputs_[kVaryingPos]);
  const Components misc = {outputs_[kVaryingPointSize][0],
                           {},
                           outputs_[kVaryingLayer][0],
                           outputs_[kVaryingViewport][0]};
  if (!is_empty(misc)) export_vector(ExportType::position, kExportMisc, misc);
  for (unsigned half = 0; half < 2; ++half)
    if (!is_empty(outputs_[kVaryingClipDist0 + half]))
      export_vector(ExportType::position, kExportClip + half, outputs_[kVaryingClipDist0 + half]);
  for (unsigned slot : set_bits(outputs_written_))
    if (slot != kVaryingPos && slot != kVaryingPointSize)
      export_vector(ExportType::parameter, parameter(slot), outputs_[slot]);
  if (launch_.parameters.empty()) export_vector(ExportType::parameter, 0, {});
}

void Selector::export_pixel() {
  launch_.dual_source = outputs_written_ >> kFragResultDualSource & 1;
  if (launch_.dual_source) outputs_[kFragResultData0 + 1] = outputs_[kFragResultDualSource];
  bool any = false;
  for (unsigned target = 0; target < kMaxColorAttachments; ++target) {
    if (is_empty(outputs_[kFragResultData0 + target])) continue;
    export_vector(ExportType::pixel, target, outputs_[kFragResultData0 + target]);
    any = true;
  }
  const Components depth = {outputs_[kFragResultDepth][0],
                            outputs_[kFragResultStencil][0],
                            outputs_[kFragResultSampleMask][0],
                            {}};
  if (!is_empty(depth))
    export_vector(ExportType::pixel, kExportDepth, depth);
  else if (!any)
    export_vector(ExportType::pixel, 0, {});
}

}  // namespace caprock::r600::sb
