#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "check/interface.h"
#include "check/random.h"
#include "compiler/nir/interp/path.h"

namespace caprock::check {

struct Solution {
  struct Change {
    uint32_t input;  // In Path::inputs.
    uint64_t value;
  };

  std::vector<Change> changes;  // None if it found no way.
  uint64_t work = 0;            // Operations evaluated.
};

// Looks for inputs that give one condition of a path its other outcome. As far as it can, it keeps
// the branches before it as they went, indices inside their arrays, and numbers small. It is a
// local search over the path's formulas, so it may miss a solution; it never runs the shader.
//
// `fields` has the type of each input. Addresses are left alone.
Solution flip_condition(const nir::interp::Path& path, size_t condition,
                        std::span<const Field> fields, Random& random);

}  // namespace caprock::check
