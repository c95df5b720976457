#include <algorithm>
#include <bit>
#include <cmath>

#include "nouveau/sim/warp.h"

namespace caprock::nouveau {
namespace {

float real(uint32_t bits) { return std::bit_cast<float>(bits); }

uint32_t fixed_point(float lod) {
  return static_cast<uint32_t>(std::lround(std::clamp(lod, -128.0F, 127.99F) * 256)) & 0xffff;
}

}  // namespace

struct Warp::TextureOperands {
  sim::SampleRequest request(const Step& step, unsigned lane) const {
    const unsigned offset_bits = step.action == Opcode::tld4 ? 8 : 4;
    sim::SampleRequest wanted;
    for (unsigned axis = 0; axis < axes(step.dim); ++axis) {
      wanted.coord[axis] = real(coord[axis][lane]);
      wanted.offset[axis] = static_cast<int32_t>(
          sign_extend(offset[lane] >> offset_bits * axis, std::min(offset_bits, 6U)));
      wanted.ddx[axis] = real(ddx[axis][lane]);
      wanted.ddy[axis] = real(ddy[axis][lane]);
    }
    wanted.layer = static_cast<float>(layer[lane] & 0xffff);
    wanted.has_gradients = step.action == Opcode::txd;
    wanted.lod = real(lod[lane]);
    wanted.compare = step.has_reference;
    wanted.reference = real(reference[lane]);
    return wanted;
  }

  sim::Texel fetch(const Step& step, const sim::ImageView& view, unsigned lane) const {
    sim::TexelCoord at{{},
                       static_cast<int32_t>(layer[lane] & 0xffff),
                       static_cast<int32_t>(lod[lane]),
                       static_cast<int32_t>(sample[lane])};
    for (unsigned axis = 0; axis < axes(step.dim); ++axis)
      at.position[axis] =
          static_cast<int32_t>(coord[axis][lane] + sign_extend(offset[lane] >> 4 * axis, 4));
    return sim::load_texel(view, at);
  }

  Lanes handle, layer, sample, lod, offset, reference;
  std::array<Lanes, 3> coord, ddx, ddy;
  LaneMask known;
};

Lanes Warp::bound_handle(const Step& step) {
  uint32_t handle = 0;
  read_constant(step.bank, step.offset, &handle, 4);
  return Lanes::splat(handle);
}

Warp::TextureOperands Warp::texture_operands(const Step& step) {
  TextureOperands operands{};
  operands.known = kAllLanes;
  unsigned from_first = 0;
  unsigned from_second = 0;
  const auto take = [&](bool first, Lanes& operand) {
    operand = first ? read(step.first, from_first++) : read(step.second, from_second++);
    operands.known &= operand.known;
  };
  const bool has_gradients = step.action == Opcode::txd;
  if (step.is_bindless())
    take(has_gradients, operands.handle);
  else
    operands.handle = bound_handle(step);
  if (is_array(step.dim) && !has_gradients) take(true, operands.layer);
  for (unsigned axis = 0; axis < axes(step.dim); ++axis) take(true, operands.coord[axis]);
  if (has_gradients) {
    if (is_array(step.dim) || step.has_offset) take(true, operands.layer);
    for (unsigned lane = 0; lane < kWarpSize && step.has_offset; ++lane)
      operands.offset[lane] = operands.layer[lane] >> 16;
    for (unsigned axis = 0; axis < axes(step.dim); ++axis) {
      take(false, operands.ddx[axis]);
      take(false, operands.ddy[axis]);
    }
    return operands;
  }
  if (step.has_sample) take(false, operands.sample);
  if (step.lod == LodMode::lb || step.lod == LodMode::ll) take(false, operands.lod);
  if (step.has_offset) take(false, operands.offset);
  if (step.has_reference) take(false, operands.reference);
  return operands;
}

void Warp::run_texture(const Step& step) {
  const TextureOperands operands = texture_operands(step);
  const bool implicit =
      step.action == Opcode::tmml ||
      (step.action == Opcode::tex && (step.lod == LodMode::implicit || step.lod == LodMode::lb));
  const bool uses_quad = implicit && machine_.work.fragments;
  require_known(operands.handle.known, writers(), "the texture handle");
  std::array<Lanes, 4> texels{};
  for (unsigned lane : set_bits(enabled_ & operands.handle.known)) {
    const sim::ImageView& view = machine_.banks.image(operands.handle[lane]);
    sim::Texel texel{};
    if (step.action == Opcode::tld) {
      texel = operands.fetch(step, view, lane);
    } else {
      // The registers of a quad's other lanes count whether or not those lanes are here.
      std::array<sim::SampleRequest, 4> quad;
      for (unsigned pixel = 0; pixel < 4; ++pixel)
        if (uses_quad || pixel == lane % 4)
          quad[pixel] = operands.request(step, (lane & ~3U) + pixel);
      if (uses_quad) sim::set_quad_gradients(view, quad);
      const sim::SampleRequest& request = quad[lane % 4];
      const sim::Sampler& sampler = machine_.banks.sampler(operands.handle[lane]);
      if (step.action == Opcode::tmml) {
        const std::array<float, 2> lod = sim::query_lod(view, sampler, request);
        texel = {fixed_point(lod[1]), fixed_point(lod[0])};
      } else {
        texel = step.action == Opcode::tld4 ? sim::gather(view, sampler, request, step.component)
                                            : sim::sample(view, sampler, request);
      }
    }
    for (unsigned component = 0; component < 4; ++component)
      texels[component][lane] = texel[component];
  }
  for (Lanes& component : texels) component.known = operands.known;
  write_texels(step, texels);
}

void Warp::write_texels(const Step& step, const std::array<Lanes, 4>& texels) {
  profile_->image_accesses += std::popcount(enabled_);
  unsigned word = 0;
  for (unsigned component : set_bits(step.mask)) {
    write(word < 2 ? step.d : step.d2, texels[component], word % 2);
    ++word;
  }
}

void Warp::run_texture_query(const Step& step) {
  const Lanes handle = step.is_bindless() ? read(step.first) : bound_handle(step);
  const Lanes level = step.query == TextureQuery::dimension ? read(step.first, step.is_bindless())
                                                            : Lanes::splat(0);
  require_known(handle.known, writers(), "the texture handle");
  std::array<Lanes, 4> answers{};
  for (unsigned lane : set_bits(enabled_ & handle.known)) {
    const sim::ImageView& view = machine_.banks.image(handle[lane]);
    const std::array<uint32_t, 3> size = step.query == TextureQuery::dimension
                                             ? view.size(static_cast<int32_t>(level[lane]))
                                             : std::array<uint32_t, 3>{0, 0, view.samples};
    for (unsigned axis = 0; axis < 3; ++axis) answers[axis][lane] = size[axis];
    answers[3][lane] = view.levels.size();
  }
  for (Lanes& answer : answers) answer.known = handle.known & level.known;
  write_texels(step, answers);
}

void Warp::run_surface(const Step& step) {
  const bool loads = step.action == Opcode::suld;
  const Lanes handle = read(step.third);
  std::array<Lanes, 4> coord{};
  std::array<Lanes, 4> data{};
  LaneMask known = handle.known;
  for (unsigned word = 0; word < step.first.count; ++word)
    known &= (coord[word] = read(step.first, word)).known;
  for (unsigned word = 0; word < step.second.count && !loads; ++word)
    known &= (data[word] = read(step.second, word)).known;
  require_known(loads ? handle.known : known, writers(), "an image operand");

  const LaneMask lanes = loads ? enabled_ & handle.known : writers();
  profile_->image_accesses += std::popcount(lanes);
  std::array<Lanes, 4> result{};
  for (unsigned lane : set_bits(lanes)) {
    const sim::ImageView& view = machine_.banks.image(handle[lane]);
    const auto at = [&](unsigned axis) { return static_cast<int32_t>(coord[axis][lane]); };
    const sim::TexelCoord place = view.coord_from({at(0), at(1), at(2), 0});
    sim::Texel texel{data[0][lane], data[1][lane], data[2][lane], data[3][lane]};
    if (loads) {
      texel = sim::load_texel(view, place);
    } else if (step.action == Opcode::sust) {
      sim::store_texel(view, place, texel);
    } else {
      const bool wide = step.d.count == 2;
      const auto operand = [&](size_t i) {
        return wide ? uint64_t{texel[2 * i + 1]} << 32 | texel[2 * i] : texel[i];
      };
      uint8_t* bytes = view.format->bytes == 4 * step.d.count ? view.texel_at(place) : nullptr;
      const uint64_t old = bytes ? apply_atomic(step, bytes, operand(0), operand(1)) : 0;
      texel = {static_cast<uint32_t>(old), static_cast<uint32_t>(old >> 32)};
    }
    for (unsigned word = 0; word < 4; ++word) result[word][lane] = texel[word];
  }
  for (unsigned word = 0; word < step.d.count && step.action != Opcode::sust; ++word)
    write(step.d, {result[word].words, known}, word);
}

}  // namespace caprock::nouveau
