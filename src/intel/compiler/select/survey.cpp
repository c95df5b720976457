#include "intel/compiler/select/survey.h"

#include <bit>

#include "util/bits.h"
#include "util/diagnostic.h"

namespace caprock::brw {
namespace {

using nir::IntrinsicOp;

// Hardware fetches 32, but their registers must leave room for a program.
constexpr int kMaxAttributes = 28;

class Surveyor {
 public:
  Surveyor(const nir::Shader& shader, const StageKey& key, const intel::DeviceInfo& device)
      : shader_(shader), device_(device) {
    survey_.multisampled = key.rasterization_samples > 1;
    survey_.fragment.per_sample =
        survey_.multisampled && (key.sample_shading || shader.info.uses_sample_shading);
    survey_.fragment.early_fragment_tests = shader.info.early_fragment_tests;
  }

  Survey run() {
    for (const nir::Block& block : shader_.entry->blocks()) {
      if (block.loop_depth) survey_.end_of_last_loop = block.index + 1;
      for (const nir::Instr& instr : block.instrs)
        if (const auto* intrinsic = instr.as<nir::Intrinsic>()) visit(*intrinsic);
    }
    if (shader_.info.stage == Stage::vertex) assign_urb_slots();
    if (shader_.info.stage == Stage::fragment) assign_setup_slots();
    return std::move(survey_);
  }

 private:
  void read_uniform(uint32_t buffer, uint32_t offset, uint32_t bytes) {
    const uint32_t last = (offset + bytes - 1) / Survey::kChunkBytes;
    for (uint32_t chunk = offset / Survey::kChunkBytes; chunk <= last; ++chunk)
      survey_.uniform_reads.push_back({buffer, chunk});
  }

  void visit(const nir::Intrinsic& instr) {
    const uint32_t bytes = instr.num_components * instr.bit_size / 8;
    if (instr.op == IntrinsicOp::load_push_constant) {
      if (const auto offset = nir::const_value(instr.src[0].def))
        read_uniform(Survey::kPushConstants, instr.base() + *offset, bytes);
    } else if (instr.op == IntrinsicOp::load_ubo) {
      const auto slot = nir::const_value(instr.src[0].def);
      const auto offset = nir::const_value(instr.src[1].def);
      // A compute thread's data is copied by the CPU, which cannot read buffers then.
      if (slot && offset && shader_.info.stage != Stage::compute)
        read_uniform(*slot, *offset, bytes);
    } else if (shader_.info.stage == Stage::vertex) {
      visit_vertex(instr);
    } else if (shader_.info.stage == Stage::fragment) {
      visit_fragment(instr);
    } else {
      visit_compute(instr);
    }
  }

  void visit_compute(const nir::Intrinsic& instr) {
    switch (instr.op) {
      case IntrinsicOp::load_num_workgroups:
        return read_uniform(Survey::kPushConstants, intel::kPushWorkgroupCount, 12);
      case IntrinsicOp::load_subgroup_id:
      case IntrinsicOp::load_local_invocation_id:
      case IntrinsicOp::load_local_invocation_index:
        if (!device_.has_compute_walker)
          read_uniform(Survey::kPushConstants, intel::kPushSubgroupId, 4);
        return;
      default: return;
    }
  }

  void visit_vertex(const nir::Intrinsic& instr) {
    intel::VertexState& vertex = survey_.vertex;
    switch (instr.op) {
      case IntrinsicOp::load_input:
        vertex.attributes |= 1U << (instr.base() - kVertAttribGeneric0);
        break;
      case IntrinsicOp::store_output: vertex.outputs |= uint64_t{1} << instr.base(); break;
      case IntrinsicOp::load_draw_id: vertex.uses_draw_id = true; break;
      case IntrinsicOp::load_vertex_id:
      case IntrinsicOp::load_vertex_id_zero_base:
      case IntrinsicOp::load_first_vertex:
      case IntrinsicOp::load_instance_id:
      case IntrinsicOp::load_base_instance: vertex.uses_vertex_ids = true; break;
      default: break;
    }
  }

  void visit_fragment(const nir::Intrinsic& instr) {
    intel::FragmentState& fragment = survey_.fragment;
    switch (instr.op) {
      case IntrinsicOp::load_input: flat_inputs_ |= uint64_t{1} << instr.base(); [[fallthrough]];
      case IntrinsicOp::load_interpolated_input: inputs_ |= uint64_t{1} << instr.base(); break;
      case IntrinsicOp::load_barycentric_pixel:
      case IntrinsicOp::load_barycentric_centroid:
      case IntrinsicOp::load_barycentric_sample:
      case IntrinsicOp::load_barycentric_at_sample:
      case IntrinsicOp::load_barycentric_at_offset:
        fragment.barycentrics |= 1 << static_cast<int>(barycentric_of(instr, survey_));
        break;
      case IntrinsicOp::load_frag_coord: return visit_frag_coord(instr);
      case IntrinsicOp::load_sample_pos:
        fragment.uses_position_offset |= fragment.per_sample;
        break;
      case IntrinsicOp::load_sample_mask_in: fragment.uses_coverage_mask = true; break;
      case IntrinsicOp::store_output:
        fragment.writes_depth |= instr.base() == kFragResultDepth;
        fragment.writes_stencil |= instr.base() == kFragResultStencil;
        fragment.writes_sample_mask |= instr.base() == kFragResultSampleMask;
        fragment.dual_source |= instr.base() == kFragResultDualSource;
        break;
      case IntrinsicOp::terminate:
      case IntrinsicOp::terminate_if:
      case IntrinsicOp::demote:
      case IntrinsicOp::demote_if: fragment.kills = true; [[fallthrough]];
      case IntrinsicOp::is_helper_invocation:
      case IntrinsicOp::load_helper_invocation: survey_.tracks_dead_pixels = true; break;
      default:
        survey_.tracks_dead_pixels |= instr.has(nir::Index::access) && !instr.info().can_eliminate;
    }
  }

  void visit_frag_coord(const nir::Intrinsic& instr) {
    unsigned read = 0;
    for (const nir::Src& use : instr.uses()) {
      const nir::Alu* alu = use.parent_instr()->as<nir::Alu>();
      for (unsigned i = 0; i < (alu ? alu->src_components(&use - alu->src) : 4); ++i)
        read |= 1 << (alu ? use.swizzle[i] : i);
    }
    intel::FragmentState& fragment = survey_.fragment;
    fragment.uses_position_offset |= fragment.per_sample;
    fragment.uses_depth |= (read & 4) != 0;
    fragment.uses_w |= (read & 8) != 0;
  }

  void assign_urb_slots() {
    intel::VertexState& vertex = survey_.vertex;
    if (std::popcount(vertex.attributes) + vertex.uses_vertex_ids + vertex.uses_draw_id >
        kMaxAttributes)
      fail_unsupported("more than {} vertex attributes on {}", kMaxAttributes, device_.name);
    vertex.urb_slot[kVaryingPos] = 1;
    int8_t next = 2;
    // The clipper finds its distances right after the position.
    if (vertex.outputs >> kVaryingClipDist0 & 3) {
      vertex.urb_slot[kVaryingClipDist0] = next++;
      vertex.urb_slot[kVaryingClipDist1] = next++;
    }
    for (unsigned slot : set_bits(vertex.outputs)) {
      if (slot == kVaryingPointSize || slot == kVaryingLayer || slot == kVaryingViewport)
        vertex.urb_slot[slot] = 0;
      else if (vertex.urb_slot[slot] < 0)
        vertex.urb_slot[slot] = next++;
    }
  }

  void assign_setup_slots() {
    if (std::popcount(inputs_) > 32) fail_unsupported("more than 32 fragment input locations");
    intel::FragmentState& fragment = survey_.fragment;
    unsigned next = 0;
    for (unsigned slot : set_bits(inputs_)) {
      const bool shares_header = slot == kVaryingViewport && (inputs_ >> kVaryingLayer & 1);
      const unsigned place = shares_header ? fragment.setup_slot[kVaryingLayer] : next++;
      fragment.setup_slot[slot] = place;
      fragment.flat_slots |= (flat_inputs_ >> slot & 1) << place;
    }
  }

  const nir::Shader& shader_;
  const intel::DeviceInfo& device_;
  Survey survey_;
  uint64_t inputs_ = 0;
  uint64_t flat_inputs_ = 0;
};

}  // namespace

Survey survey_shader(const nir::Shader& shader, const StageKey& key,
                     const intel::DeviceInfo& device) {
  return Surveyor(shader, key, device).run();
}

// With one sample, the centroid and the sample are the pixel's centre.
intel::Barycentric barycentric_of(const nir::Intrinsic& load, const Survey& survey) {
  unsigned where = 0;
  const bool moves_from_centre =
      load.op == IntrinsicOp::load_barycentric_at_offset ||
      (load.op == IntrinsicOp::load_barycentric_at_sample && survey.multisampled);
  if (survey.fragment.per_sample && !moves_from_centre)
    where = 2;
  else if (survey.multisampled && load.op == IntrinsicOp::load_barycentric_centroid)
    where = 1;
  const bool linear = load.interp_mode() == nir::InterpMode::noperspective;
  return static_cast<intel::Barycentric>(3 * linear + where);
}

}  // namespace caprock::brw
