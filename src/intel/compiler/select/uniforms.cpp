// Uniform data at constant addresses: pushed into registers where it fits, else loaded in blocks.
// Constants that an instruction cannot hold are pushed too, from the program's constant data.
#include <algorithm>
#include <cstring>

#include "intel/compiler/select/access.h"

namespace caprock::brw {
namespace {

using nir::IntrinsicOp;

constexpr unsigned kChunkBytes = Survey::kChunkBytes;
constexpr unsigned kMaxPushRanges = 4;
constexpr unsigned kMaxPushChunks = 64;
constexpr unsigned kLiteralChunks = 6;
constexpr unsigned kRegistersLeftFree = 24;
constexpr unsigned kBlockBytes = 64;

Reg load_block(Selection& s, const Reg& binding, const Reg& address) {
  return emit_access(s, {.mode = mem::Mode::constant,
                         .binding = binding,
                         .address = address,
                         .alignment = kBlockBytes,
                         .components = kBlockBytes / 4,
                         .transpose = true,
                         .reorderable = true});
}

// With a compute walker, the push ranges lie in memory.
bool pushes_into_registers(const Shader& shader) {
  return shader.stage != Stage::compute || !shader.device.has_compute_walker;
}

Reg new_pinned(Shader& shader, unsigned bytes) {
  const uint32_t nr = shader.add_vgrf(bytes);
  shader.vgrfs[nr].fixed_register = 0;
  return make_reg(File::vgrf, nr, Type::ud);
}

}  // namespace

void Selection::plan_push_ranges(unsigned input_bytes) {
  const unsigned grf = device().grf_bytes;
  const int taken = shader.units_of(shader.vgrfs[kThreadPayload]) + div_round_up(input_bytes, grf);
  const int free_chunks =
      (device().grf_count - taken - int{kRegistersLeftFree}) * int(grf / kChunkBytes);
  const unsigned budget = std::clamp<int>(free_chunks, 0, kMaxPushChunks);
  // Hardware reads whole registers of a range.
  const unsigned padding = (grf / kChunkBytes - 1) * kMaxPushRanges;
  const bool has_pool = pushes_into_registers(shader) && budget >= 2 * kLiteralChunks + padding;
  push_ranges_ = choose_push_ranges(survey.uniform_reads, kMaxPushRanges - has_pool,
                                    has_pool ? budget - kLiteralChunks - padding : budget);
  unsigned bytes = 0;
  for (const PushedRange& range : push_ranges_) {
    intel::Surface source{intel::SurfaceKind::push_constants};
    if (range.buffer != Survey::kPushConstants)
      source = {intel::SurfaceKind::descriptor,
                bindings.descriptor(BindingTable::Table::ubo, range.buffer)};
    const uint32_t length = align_up((range.end - range.first) * kChunkBytes, grf);
    launch.push_ranges.push_back({source, range.first * kChunkBytes, length});
    bytes += length;
  }
  if (bytes && pushes_into_registers(shader)) pushed_ = new_pinned(shader, bytes);
  if (has_pool) literal_pool_ = new_pinned(shader, kLiteralChunks * kChunkBytes);
  if (input_bytes) inputs = new_pinned(shader, align_up(input_bytes, grf));
}

void Selection::place_payload(Program& program) {
  const unsigned grf = device().grf_bytes;
  program.constant_data = nir.constant_data;
  const uint32_t pool_bytes = align_up<uint32_t>(literals_.size() * 4, grf);
  if (pool_bytes) {
    const uint32_t start = align_up<uint32_t>(program.constant_data.size(), grf);
    program.constant_data.resize(start + pool_bytes);
    std::memcpy(&program.constant_data[start], literals_.data(), literals_.size() * 4);
    launch.push_ranges.push_back({{intel::SurfaceKind::constant_data}, start, pool_bytes});
  }
  if (literal_pool_.exists()) shader.vgrfs[literal_pool_.nr] = {static_cast<uint16_t>(pool_bytes)};

  unsigned next = launch.first_push_register = shader.units_of(shader.vgrfs[kThreadPayload]);
  for (const Reg& area : {pushed_, literal_pool_, inputs}) {
    if (!area.exists() || !shader.vgrfs[area.nr].bytes) continue;
    shader.vgrfs[area.nr].fixed_register = next;
    next += shader.units_of(shader.vgrfs[area.nr]);
  }
}

std::optional<Reg> Selection::pushed_dword(uint32_t buffer, uint32_t offset) {
  unsigned start = 0;
  for (size_t i = 0; i < push_ranges_.size(); start += launch.push_ranges[i++].length_bytes) {
    const PushedRange& range = push_ranges_[i];
    const uint32_t chunk = offset / kChunkBytes;
    if (range.buffer != buffer || chunk < range.first || chunk >= range.end) continue;
    const unsigned at = start + offset - range.first * kChunkBytes;
    if (pushed_.exists()) return component(pushed_, at / 4);
    const Reg block = cached(Cached::pushed_block, at / kBlockBytes, [&] {
      const Builder scalar = bld.scalar();
      return load_block(*this, {}, scalar.add(scalar.and_(r0_dword(0), ~63U), at & -kBlockBytes));
    });
    return component(block, at % kBlockBytes / 4);
  }
  return std::nullopt;
}

std::optional<Reg> Selection::literal(uint32_t bits) {
  if (!literal_pool_.exists()) return std::nullopt;
  const size_t index = std::ranges::find(literals_, bits) - literals_.begin();
  if (index == kLiteralChunks * kChunkBytes / 4) return std::nullopt;
  if (index == literals_.size()) literals_.push_back(bits);
  return component(literal_pool_, index);
}

bool select_uniform_load(Selection& s, const nir::Intrinsic& instr) {
  const bool is_ubo = instr.op == IntrinsicOp::load_ubo;
  const bool is_push = instr.op == IntrinsicOp::load_push_constant;
  if (!is_ubo && !is_push && instr.op != IntrinsicOp::load_constant) return false;
  const auto slot = is_ubo ? nir::const_value(instr.src[0].def) : Survey::kPushConstants;
  const auto constant = nir::const_value(instr.src[is_ubo].def);
  if (!slot || !constant) return false;
  const uint32_t offset = *constant + (is_ubo ? 0 : instr.base());
  if (offset % 4 || instr.bit_size != 32) return false;

  const auto kind =
      is_push ? intel::SurfaceKind::push_constants : intel::SurfaceKind::constant_data;
  for (unsigned comp = 0; comp < instr.num_components; ++comp) {
    const uint32_t at = offset + 4 * comp;
    if (const auto pushed = is_ubo || is_push ? s.pushed_dword(*slot, at) : std::nullopt) {
      s.define(instr, comp, *pushed);
      continue;
    }
    const uint32_t surface =
        is_ubo ? s.bindings.index_of(BindingTable::Table::ubo, *slot) : s.bindings.index_of({kind});
    const Reg block =
        s.cached(Selection::Cached::uniform_block, uint64_t{surface} << 32 | at / kBlockBytes,
                 [&] { return load_block(s, imm_ud(surface), imm_ud(at & -kBlockBytes)); });
    s.define(instr, comp, component(block, at % kBlockBytes / 4));
  }
  return true;
}

}  // namespace caprock::brw
