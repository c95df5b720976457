#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "gallium/drivers/r600/sb/ir.h"
#include "util/lexer.h"

namespace caprock::r600::sb {

inline constexpr TextFormat kTextFormat = {"sb", 1};

std::string print(const Shader& shader);
std::string print(const Shader& shader, const Instr& instr);

// `R3.y`, `T0.x`, `S2.w` for scratch, `__.x` for a result that is only forwarded, or `LDS`. Empty
// before allocation.
std::string location_name(const Value& value);

// `chip` is for text that names no target. Bad text is bad input, with its line.
std::unique_ptr<Shader> parse(std::string_view text, Chip chip);

inline constexpr std::string_view kForwardNames[] = {"PV.x", "PV.y", "PV.z", "PV.w", "PS", "DOT"};

// Calls `visit(name, field)` for each field of a fetch or write that the IR keeps.
template <class Visit>
void for_each_field(FetchInst& inst, Visit visit) {
  visit("resource", inst.resource);
  visit("resource_index", inst.resource_index);
  visit("sampler", inst.sampler);
  visit("sampler_index", inst.sampler_index);
  visit("inst_mod", inst.inst_mod);
  visit("lod_bias", inst.lod_bias);
  visit("offset_x", inst.texel_offset[0]);
  visit("offset_y", inst.texel_offset[1]);
  visit("offset_z", inst.texel_offset[2]);
  visit("norm_x", inst.normalized[0]);
  visit("norm_y", inst.normalized[1]);
  visit("norm_z", inst.normalized[2]);
  visit("norm_w", inst.normalized[3]);
  visit("whole_quad", inst.whole_quad);
  visit("alt_const", inst.alt_const);
  visit("fetch_type", inst.fetch_type);
  visit("offset", inst.offset);
  visit("use_const_fields", inst.use_const_fields);
  visit("data_format", inst.data_format);
  visit("num_format", inst.num_format);
  visit("signed", inst.format_signed);
  visit("srf_mode", inst.srf_mode);
  visit("endian_swap", inst.endian_swap);
  visit("no_stride", inst.no_stride);
  visit("mega_fetch", inst.mega_fetch);
  visit("mega_fetch_count", inst.mega_fetch_count);
  visit("indexed", inst.indexed);
  visit("uncached", inst.uncached);
  visit("elem_size", inst.elem_size);
  visit("array_base", inst.array_base);
}

template <class Visit>
void for_each_field(CfInst& inst, Visit visit) {
  visit("type", inst.type);
  visit("array_base", inst.array_base);
  visit("comp_mask", inst.comp_mask);
  visit("elem_size", inst.elem_size);
  visit("mark", inst.mark);
  visit("vpm", inst.valid_pixel_mode);
  visit("rat_id", inst.rat_id);
  visit("rat_index", inst.rat_index);
}

}  // namespace caprock::r600::sb
