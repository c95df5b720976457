// Storage images and input attachments.

#include <algorithm>
#include <bit>
#include <cstring>

#include "compiler/nir/interp/handlers.h"
#include "compiler/nir/interp/memory.h"

namespace caprock::nir::interp {
namespace {

constexpr unsigned kCoordSource = 1;
constexpr unsigned kSampleSource = 2;
constexpr unsigned kDataSource = 3;

const sim::ImageView& view_of(Wave& wave, const Step& step, unsigned lane) {
  const uint64_t handle = wave.values(wave.operand(step, 0))[lane];
  const DescriptorRef ref = step.instr->src[0].def->as<Deref>()
                                ? handle >> 32
                                : wave.code.descriptor_in_slot(SlotTable::image, handle);
  return wave.launch.resources.at(wave.code.descriptor_id(ref)).image;
}

bool is_multisampled(ImageDim dim) { return dim == ImageDim::ms || dim == ImageDim::subpass_ms; }

// Only the coordinates that the image has count: the others may be undefined.
Status address_status(Wave& wave, const Step& step) {
  const Intrinsic& intrinsic = step.intrinsic();
  const ImageDim dim = intrinsic.image_dim();
  Status status;
  status.depend_on(wave.status(wave.operand(step, 0)));
  const unsigned count =
      coordinate_components(dim) + (intrinsic.image_array() && dim != ImageDim::cube);
  for (unsigned c = 0; c < count; ++c)
    status.depend_on(wave.status(wave.operand(step, kCoordSource) + c));
  if (is_multisampled(dim)) status.depend_on(wave.status(wave.operand(step, kSampleSource)));
  wave.suspect(status.origins);
  return status;
}

sim::TexelCoord coord_of(Wave& wave, const Step& step, const sim::ImageView& view, unsigned lane,
                         bool has_level) {
  const auto source = [&](unsigned i, unsigned c = 0) {
    return static_cast<int32_t>(wave.values(wave.operand(step, i) + c)[lane]);
  };
  sim::TexelCoord coord = view.coord_from({source(kCoordSource, 0), source(kCoordSource, 1),
                                           source(kCoordSource, 2), source(kCoordSource, 3)});
  coord.sample = source(kSampleSource);
  if (has_level) coord.level = source(step.instr->num_srcs - 1);
  return coord;
}

// Formats with 32-bit channels store values as they are, slack included.
bool is_raw(const sim::FormatInfo& format) { return format.channels[0].bits == 32; }

void load(Wave& wave, const Step& step) {
  wave.set_status(step, address_status(wave, step));
  wave.launch.profile->image_accesses += std::popcount(wave.active);
  for (const unsigned lane : set_bits(wave.active)) {
    const sim::ImageView& view = view_of(wave, step, lane);
    const sim::TexelCoord coord = coord_of(wave, step, view, lane, true);
    const sim::Texel texel = sim::load_texel(view, coord);
    const auto key = reinterpret_cast<uintptr_t>(view.texel_at(coord));
    for (unsigned c = 0; c < step.instr->num_components; ++c) {
      wave.values(step.dst + c)[lane] = texel[c];
      if (!wave.watch || wave.status(step.dst + c).unknown >> lane & 1) continue;
      Uncertainty held = key ? Uncertainty{} : kUnknown;
      const sim::FormatInfo::Channel channel =
          key ? view.format->channels[c] : sim::FormatInfo::Channel{};
      if (channel.bits)
        held = wave.watch->memory.load(key + channel.offset / 8,
                                       div_round_up(channel.offset % 8 + channel.bits, 8),
                                       wave.accessor(lane));
      if (!key)
        wave.watch->note_doubt(wave.status(step.dst).origins, "a load is outside its image");
      wave.set_uncertainty(step.dst + c, lane, held);
    }
  }
}

using Packed = std::array<uint8_t, sizeof(sim::Texel)>;

// The texel in the image's format, with each float moved to one end of its range, or to neither.
Packed pack(Wave& wave, const Step& step, const sim::FormatInfo& format, unsigned lane, int end) {
  sim::Texel texel{};
  for (unsigned c = 0; c < step.instr->src[kDataSource].def->num_components; ++c) {
    const Reg reg = wave.operand(step, kDataSource) + c;
    texel[c] = wave.values(reg)[lane];
    const Slack slack = wave.uncertainty(reg, lane).slack;
    if (end && !slack.is_zero())
      texel[c] = std::bit_cast<uint32_t>(std::bit_cast<float>(texel[c]) +
                                         (end < 0 ? -slack.below : slack.above));
  }
  Packed packed{};
  sim::pack_texel(format, texel, packed.data());
  return packed;
}

void store_texel(Wave& wave, const Step& step, const sim::FormatInfo& format, unsigned lane,
                 uint8_t* bytes) {
  const Reg data = wave.operand(step, kDataSource);
  const unsigned given = step.instr->src[kDataSource].def->num_components;
  const Packed packed = pack(wave, step, format, lane, 0);
  bool settled = true;
  if (wave.watch && !is_raw(format)) {
    settled =
        pack(wave, step, format, lane, -1) == packed && pack(wave, step, format, lane, 1) == packed;
    for (unsigned c = 0; c < given; ++c) {
      const Uncertainty known = wave.uncertainty(data + c, lane);
      const bool open_sign = known.kind == Uncertainty::rounded &&
                             format.numeric == sim::Numeric::sfloat &&
                             static_cast<uint32_t>(wave.values(data + c)[lane] << 1) == 0;
      settled &= !format.channels[c].bits || (known.kind != Uncertainty::unknown && !open_sign);
    }
  }
  const unsigned size = std::min<unsigned>(format.bytes, sizeof(uint32_t));
  for (unsigned word = 0; word < format.bytes / size; ++word) {
    uint32_t value = 0;
    std::memcpy(&value, &packed[word * size], size);
    Uncertainty uncertainty = settled ? Uncertainty{} : kUnknown;
    if (is_raw(format)) uncertainty = word < given ? wave.uncertainty(data + word, lane) : kUnknown;
    uint8_t* place = bytes + word * size;
    store_lane(wave, lane, place, reinterpret_cast<uintptr_t>(place), size, value, uncertainty);
  }
}

void store(Wave& wave, const Step& step) {
  const Status address = address_status(wave, step);
  require_known_address(wave, address);
  if (wave.watch) wave.watch->store_origins |= address.origins;
  wave.launch.profile->image_accesses += std::popcount(wave.effective());
  for (const unsigned lane : set_bits(wave.effective())) {
    const sim::ImageView& view = view_of(wave, step, lane);
    if (uint8_t* bytes = view.texel_at(coord_of(wave, step, view, lane, true)))
      store_texel(wave, step, *view.format, lane, bytes);
  }
}

void atomic(Wave& wave, const Step& step) {
  require_known_address(wave, address_status(wave, step));
  wave.fill(step.dst, 0);
  wave.status(step.dst).unknown = wave.present;
  for (const unsigned lane : set_bits(wave.effective())) {
    const sim::ImageView& view = view_of(wave, step, lane);
    uint8_t* bytes = view.texel_at(coord_of(wave, step, view, lane, false));
    if (bytes && view.format->bytes * 8 == step.instr->bit_size)
      atomic_lane(wave, step, lane, bytes, reinterpret_cast<uintptr_t>(bytes));
  }
}

void query(Wave& wave, const Step& step) {
  for (const unsigned lane : set_bits(wave.active)) {
    const sim::ImageView& view = view_of(wave, step, lane);
    std::array<uint32_t, 3> result{view.samples};
    if (step.instr->num_srcs > 1)
      result = view.size(static_cast<int32_t>(wave.values(wave.operand(step, 1))[lane]));
    for (unsigned c = 0; c < step.instr->num_components; ++c)
      wave.values(step.dst + c)[lane] = c < result.size() ? result[c] : 0;
  }
  wave.set_status(step, wave.depends_on_sources(step));
}

}  // namespace

Handler image_handler(IntrinsicOp op) {
  switch (op) {
    case IntrinsicOp::image_deref_load:
    case IntrinsicOp::image_load: return load;
    case IntrinsicOp::image_deref_store:
    case IntrinsicOp::image_store: return store;
    case IntrinsicOp::image_deref_atomic:
    case IntrinsicOp::image_deref_atomic_swap:
    case IntrinsicOp::image_atomic:
    case IntrinsicOp::image_atomic_swap: return atomic;
    case IntrinsicOp::image_deref_size:
    case IntrinsicOp::image_deref_samples:
    case IntrinsicOp::image_size:
    case IntrinsicOp::image_samples: return query;
    default: return nullptr;
  }
}

}  // namespace caprock::nir::interp
