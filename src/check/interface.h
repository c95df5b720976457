#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "compiler/program/pipeline_layout.h"
#include "compiler/program/stage.h"
#include "sim/image.h"

namespace caprock::nir {
class Shader;
}

namespace caprock::check {

enum class FieldKind : uint8_t {
  integer,
  real,
  varying,  // A float that must interpolate without rounding.
  address,
};

// One scalar of an input.
struct Field {
  bool is_real() const { return kind == FieldKind::real || kind == FieldKind::varying; }

  uint32_t offset;
  uint8_t bytes;
  FieldKind kind;
};

// Fixed fields, then an array of any length.
struct BlockLayout {
  // Null in padding. The offset of an array's field is within its element.
  const Field* field_at(uint64_t offset) const;
  // If a 32-bit field starts there.
  void make_real(uint64_t offset);
  bool in_array(uint64_t offset) const { return stride && offset >= fixed_bytes; }

  std::vector<Field> fixed;
  std::vector<Field> element;
  uint32_t fixed_bytes = 0;
  uint32_t stride = 0;  // 0 without an array.
};

struct Binding {
  bool is_buffer() const {
    return type == DescriptorType::uniform_buffer || type == DescriptorType::storage_buffer;
  }

  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t count = 1;  // 0 in an array without a size.
  DescriptorType type = DescriptorType::uniform_buffer;
  std::string name;
  bool used = false;
  bool declares_format = false;
  BlockLayout layout;
  sim::ImageShape shape;  // Without an extent; the format is the declared one, or one that fits.
};

// What a shader takes from outside.
struct Interface {
  explicit Interface(const nir::Shader& shader);
  // Adds what another shader of the same stage declares.
  void add(const nir::Shader& shader);

  Binding* find(uint32_t set, uint32_t binding);

  Stage stage;
  std::array<uint32_t, 3> workgroup_size;
  bool uses_addresses = false;
  bool uses_push_constants = false;
  std::vector<Binding> bindings;
  BlockLayout push_constants;
  BlockLayout stage_inputs;  // An array of sim::VertexInput, or of sim::Varyings.
};

}  // namespace caprock::check
