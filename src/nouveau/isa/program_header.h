#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "compiler/program/stage.h"

namespace caprock::nouveau {

// Byte addresses in attribute space.
inline constexpr uint32_t kAttrPosition = 0x70;
inline constexpr uint32_t kAttrPositionW = 0x7c;
inline constexpr uint32_t kAttrGeneric = 0x80;
inline constexpr uint32_t kAttrGenericEnd = 0x280;
inline constexpr uint32_t kAttrInstanceId = 0x2f8;
inline constexpr uint32_t kAttrVertexId = 0x2fc;
inline constexpr uint32_t kAttrFrontFace = 0x3fc;
inline constexpr uint32_t kAttrEnd = 0x400;

// Of a varying slot's first component; empty if hardware has no place for it.
std::optional<uint32_t> varying_address(uint32_t slot);

struct VaryingComponent {
  uint32_t slot;
  uint32_t component;
};
std::optional<VaryingComponent> varying_at(uint32_t address);

enum class PixelInput : uint8_t { unused, constant, perspective, screen_linear };

// The 128 bytes before a graphics program, which say what it reads and writes.
class ProgramHeader {
 public:
  ProgramHeader() = default;
  explicit ProgramHeader(Stage stage);

  void set_local_bytes(uint32_t bytes) { set(32, 24, bytes); }
  void set_kills_pixels() { set(15, 1, 1); }
  void set_stores_to_memory() { set(16, 1, 1); }
  void set_accesses_memory() { set(26, 1, 1); }
  void set_uses_doubles() { set(27, 1, 1); }

  void add_vertex_input(uint32_t address) { set(kInputMap + address / 4, 1, 1); }
  void add_vertex_output(uint32_t address) { set(kOutputMap + address / 4, 1, 1); }
  bool has_vertex_input(uint32_t address) const { return get(kInputMap + address / 4, 1); }
  bool has_vertex_output(uint32_t address) const { return get(kOutputMap + address / 4, 1); }

  void add_pixel_input(uint32_t address, PixelInput mode);
  PixelInput pixel_input(uint32_t address) const;

  // Four bits a colour target. Each target that has any takes the next four registers at exit; the
  // sample mask and the depth follow in two more.
  void add_colors(uint32_t mask) { set(kColors, 32, mask); }
  uint32_t colors() const { return get(kColors, 32); }
  void set_writes_sample_mask() { set(kColors + 32, 1, 1); }
  void set_writes_depth() { set(kColors + 33, 1, 1); }
  bool writes_sample_mask() const { return get(kColors + 32, 1); }
  bool writes_depth() const { return get(kColors + 33, 1); }
  uint32_t output_registers() const;

  std::array<uint32_t, 32> words{};
  bool second_color_is_dual_source = false;  // Blend state, which decides what target 1 means.

 private:
  static constexpr unsigned kInputMap = 160;
  static constexpr unsigned kOutputMap = 400;
  static constexpr unsigned kColors = 576;

  void set(unsigned bit, unsigned width, uint32_t value);
  uint32_t get(unsigned bit, unsigned width) const;
};

}  // namespace caprock::nouveau
