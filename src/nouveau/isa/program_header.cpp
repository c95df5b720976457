#include "nouveau/isa/program_header.h"

#include "util/bits.h"

namespace caprock::nouveau {
namespace {

struct BuiltIn {
  uint32_t slot;
  uint32_t address;
  uint32_t components;
};

constexpr uint32_t kAttrClipDistance = 0x2c0;

constexpr BuiltIn kBuiltIns[] = {
    {kVaryingPrimitiveId, 0x60, 1},
    {kVaryingLayer, 0x64, 1},
    {kVaryingViewport, 0x68, 1},
    {kVaryingPointSize, 0x6c, 1},
    {kVaryingPos, kAttrPosition, 4},
    {kVaryingClipDist0, kAttrClipDistance, 4},
    {kVaryingClipDist1, kAttrClipDistance + 16, 4},
    {kVaryingPointCoord, 0x2e0, 2},
};

constexpr unsigned kPixelGenericMap = 192;
constexpr unsigned kPixelSystemMap = 464;

bool is_generic(uint32_t address) { return address >= kAttrGeneric && address < kAttrGenericEnd; }

}  // namespace

std::optional<uint32_t> varying_address(uint32_t slot) {
  if (slot >= kVaryingVar0 && slot < kMaxVaryingSlots)
    return kAttrGeneric + 16 * (slot - kVaryingVar0);
  for (const BuiltIn& built_in : kBuiltIns)
    if (built_in.slot == slot) return built_in.address;
  return std::nullopt;
}

std::optional<VaryingComponent> varying_at(uint32_t address) {
  if (is_generic(address))
    return VaryingComponent{kVaryingVar0 + (address - kAttrGeneric) / 16, address / 4 % 4};
  for (const BuiltIn& built_in : kBuiltIns) {
    const uint32_t component = (address - built_in.address) / 4;
    if (component < built_in.components) return VaryingComponent{built_in.slot, component};
  }
  return std::nullopt;
}

ProgramHeader::ProgramHeader(Stage stage) {
  if (stage == Stage::compute) return;
  const bool is_pixel = stage == Stage::fragment;
  set(0, 5, is_pixel ? 2 : 1);   // The header's type,
  set(5, 5, 4);                  // its version,
  set(10, 4, is_pixel ? 5 : 1);  // the shader's type,
  set(17, 4, 1);                 // and the instruction set's version.
  if (!is_pixel) {
    set(140, 8, 0xff);  // An empty range of outputs that are read back.
    return;
  }
  set(14, 1, 1);  // Colour 0 goes to its own target alone.
  add_pixel_input(kAttrPositionW, PixelInput::screen_linear);  // Hardware traps without it.
}

// Generic inputs have two bits each. The others have one, and their mode is fixed.
void ProgramHeader::add_pixel_input(uint32_t address, PixelInput mode) {
  if (is_generic(address))
    set(kPixelGenericMap + (address - kAttrGeneric) / 2, 2, static_cast<uint32_t>(mode));
  else if (address < kAttrGeneric)
    set(kInputMap + address / 4, 1, 1);
  else if (address != kAttrFrontFace)
    set(kPixelSystemMap + (address - kAttrClipDistance) / 4, 1, 1);
}

PixelInput ProgramHeader::pixel_input(uint32_t address) const {
  if (is_generic(address))
    return static_cast<PixelInput>(get(kPixelGenericMap + (address - kAttrGeneric) / 2, 2));
  if (address == kAttrFrontFace) return PixelInput::constant;
  if (address < kAttrGeneric) {
    if (!get(kInputMap + address / 4, 1)) return PixelInput::unused;
    return address < kAttrPosition ? PixelInput::constant : PixelInput::screen_linear;
  }
  const uint32_t index = (address - kAttrClipDistance) / 4;
  if (index >= 16 || !get(kPixelSystemMap + index, 1)) return PixelInput::unused;
  return index < 8 ? PixelInput::perspective : PixelInput::screen_linear;
}

uint32_t ProgramHeader::output_registers() const {
  uint32_t count = writes_depth() ? 2 : writes_sample_mask();
  for (uint32_t mask = colors(); mask; mask >>= 4) count += mask & 0xf ? 4 : 0;
  return count;
}

void ProgramHeader::set(unsigned bit, unsigned width, uint32_t value) {
  words[bit / 32] |= (value & low_bits(width)) << bit % 32;
}

uint32_t ProgramHeader::get(unsigned bit, unsigned width) const {
  return words[bit / 32] >> bit % 32 & low_bits(width);
}

}  // namespace caprock::nouveau
