#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "compiler/nir/nir.h"

// The words of NIR's text, shared by the printer and the parser.
namespace caprock::nir {

// The names of an enumeration's values in order, or of a set's bits.
struct Spelling {
  // A number for what has no name.
  std::string name(uint32_t value, char separator = '|') const;
  template <class Enum>
  std::string operator()(Enum value, char separator = '|') const {
    return name(static_cast<uint32_t>(value), separator);
  }
  // The value or bit of one word.
  std::optional<uint32_t> find(std::string_view word) const;
  bool covers(uint32_t value) const {
    return is_set() ? value >> names.size() == 0 : value < names.size();
  }
  bool is_set() const { return !empty_set.empty(); }

  std::span<const std::string_view> names;
  std::string_view empty_set;
};

extern const Spelling kStageNames, kModeNames, kAccessNames, kInterpNames, kBaseTypeNames,
    kDimNames, kTexOpNames, kTexSrcNames, kDerefNames, kJumpNames, kLoopControlNames,
    kSelectionControlNames;

// Mesa's name for an index, and for its values where those are not numbers.
std::string_view index_key(Index index);
const Spelling* index_spelling(Index index);

// "xyzw" for up to four components, else "a" to "p".
std::string_view component_letters(unsigned components);
std::optional<unsigned> component_of_letter(char letter);

// As `VARYING_SLOT_VAR1`, or a number.
std::string location_name(Stage stage, VarMode mode, uint32_t location);

// A type that is no array or struct: `f16vec2`, `mat3x4x16a0B`, `usampler2DArray`.
std::string basic_type_name(const Type& type);
const Type* find_basic_type(Arena& arena, std::string_view name);

struct FloatControlField {
  std::string_view key;
  uint8_t FloatControls::*widths;
};
std::span<const FloatControlField> float_control_fields();

}  // namespace caprock::nir
