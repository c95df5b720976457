#pragma once

// Ways to make a shader smaller. They change what it computes, and may break NIR's rules, so the
// caller validates what they leave.

#include <cstddef>
#include <cstdint>

namespace caprock::nir {
class Shader;
}

namespace caprock::reduce {

enum class Edit : uint8_t {
  remove_instruction,  // One whose result, if any, is unused.
  remove_loop,
  keep_else,
  keep_then,
  unwrap_loop,  // Its body runs once.
  // The rest replace a value.
  use_first_operand,
  use_second_operand,
  use_third_operand,
  use_zero,
  use_one,
  use_oldest,    // The first value of its shape, which is often the invocation's number.
  use_previous,  // The last value of its shape.
};
inline constexpr int kEditCount = static_cast<int>(Edit::use_previous) + 1;

// The places where an edit applies, numbered in source order.
size_t count_sites(const nir::Shader& shader, Edit edit);
void apply_edit(nir::Shader& shader, Edit edit, size_t first_site, size_t sites);

// Removes unused values and functions. The compiler's own passes are not trusted with this.
void sweep(nir::Shader& shader);

void remove_unused_variables(nir::Shader& shader);

// Ifs and loops count, and constants do not, since the text shows them as operands.
size_t count_instructions(const nir::Shader& shader);

}  // namespace caprock::reduce
