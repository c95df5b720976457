#pragma once

#include <cstdint>

#include "compiler/nir/analysis/loop_analysis.h"
#include "compiler/nir/nir.h"

namespace caprock::nir::test {

// `i = start; loop { if (compare(i, limit)) break; i = op(i, step); }`, and its variants.
struct LoopShape {
  Op compare = Op::ieq;
  Op op = Op::iadd;
  unsigned bits = 32;
  bool limit_first = false;
  bool negated = false;
  bool break_in_else = false;
  bool step_first = false;
};

struct LoopConstants {
  uint64_t start = 0;
  uint64_t limit = 0;
  uint64_t step = 0;
};

// Built once, and analysed with any constants.
class CountedLoop {
 public:
  explicit CountedLoop(const LoopShape& shape);

  Shader& shader() { return shader_; }
  LoopInfo analyze(const LoopConstants& constants);

 private:
  Shader shader_{Stage::compute};
  LoadConst* start_;
  LoadConst* limit_;
  LoadConst* step_;
};

}  // namespace caprock::nir::test
