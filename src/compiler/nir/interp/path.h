#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "compiler/nir/opcodes.h"

namespace caprock::nir::interp {

using TermId = uint32_t;
inline constexpr TermId kNoTerm = 0;

// A value as a formula of the inputs. Operands have lower numbers than their users.
struct Term {
  enum Kind : uint8_t { constant, input, operation };

  Kind kind = constant;
  Op op = Op::mov;
  uint8_t bit_size = 0;  // Of an operation's unsized inputs.
  uint8_t depth = 0;
  uint8_t operand_count = 0;
  uint32_t first_operand = 0;  // In an input, its place in Path::inputs.
  uint64_t value = 0;          // In the run that made it.
};

struct InputRead {
  const uint8_t* address;
  unsigned size;
};

// A boolean that mattered to the invocation.
struct Condition {
  enum Kind : uint8_t {
    branch,
    comparison,  // It may feed a branch, or only a selection.
    in_bounds,   // An index is inside its array.
  };

  Kind kind;
  TermId term;
  uint32_t decision = 0;  // Of a branch or a comparison.
};

// Why one invocation went the way that it did. It is bounded by the size of the shader: a formula
// that is too deep, or comes from a step that has made many, is taken for a constant.
class Path {
 public:
  TermId add_constant(uint64_t value);
  // Bulk data has a small quota of its own, so that it cannot crowd out settings.
  TermId add_input(InputRead read, uint64_t value, bool is_bulk_data);
  TermId add_operation(Op op, unsigned bit_size, std::span<const TermId> operands, uint64_t value);
  void add_condition(Condition condition) { conditions.push_back(condition); }

  // Whether the step may add another term, or another condition; each call counts.
  bool admits_term(uint32_t step);
  bool admits_condition(uint32_t step);

  std::span<const TermId> operands(const Term& term) const {
    return std::span(operands_).subspan(term.operand_count ? term.first_operand : 0,
                                        term.operand_count);
  }

  std::vector<Term> terms{1};
  std::vector<InputRead> inputs;
  std::vector<Condition> conditions;  // In the order that they were met.

 private:
  struct Uses {
    uint8_t terms = 0;
    uint8_t conditions = 0;
  };

  TermId add(Term term);
  Uses& uses_of(uint32_t step);

  std::vector<TermId> operands_;
  std::vector<Uses> uses_;
  std::unordered_map<const uint8_t*, TermId> input_terms_;
  uint32_t bulk_inputs_ = 0;
};

}  // namespace caprock::nir::interp
