#pragma once

#include <vector>

#include "check/random.h"
#include "compiler/nir/builder.h"

namespace caprock::check {

// Random expressions that are defined for any operands. Floats only ever hold integers from -32 to
// 32, so that no rounding or fusing can change them, at any width.
class RandomExpressions {
 public:
  // Where expressions end: in variables and memory.
  struct Leaves {
    virtual ~Leaves() = default;
    virtual nir::Def* integer_leaf(unsigned bits) = 0;
    virtual nir::Def* real_leaf() = 0;  // Of 32 bits.
    virtual nir::Def* truth_leaf() = 0;
    virtual nir::Def* vector_leaf() = 0;
  };

  RandomExpressions(nir::Builder& builder, Random& random, Leaves& leaves)
      : b_(builder), random_(random), leaves_(leaves) {}

  nir::Def* integer(unsigned bits = 32);
  nir::Def* real(unsigned bits = 32);
  nir::Def* truth();
  nir::Def* vector();  // Four 32-bit integers.
  nir::Def* constant(unsigned bits = 32);
  nir::Def* below(uint32_t limit);  // An index.
  nir::Def* resize(nir::Def* value, unsigned bits, bool is_signed = false);
  unsigned integer_width() { return integer_widths[random_.below(integer_widths.size())]; }

  std::vector<unsigned> integer_widths{32};
  std::vector<unsigned> real_widths{32};
  std::vector<nir::Def*> in_scope;  // Earlier integers and truths, which may be used again.

 private:
  bool ends_here();
  nir::Def* reused(unsigned bits);
  nir::Def* operand(unsigned bits) { return random_.one_in(3) ? constant(bits) : integer(bits); }
  nir::Def* integer_operation(unsigned bits);
  nir::Def* division(unsigned bits);
  nir::Def* shift(unsigned bits);
  nir::Def* word_operation();
  nir::Def* real_operation(unsigned bits);
  nir::Def* truth_operation();
  nir::Def* vector_operation();
  unsigned real_width() { return real_widths[random_.below(real_widths.size())]; }

  nir::Builder& b_;
  Random& random_;
  Leaves& leaves_;
  unsigned depth_ = 0;
};

}  // namespace caprock::check
