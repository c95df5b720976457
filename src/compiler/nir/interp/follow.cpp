// How a wave writes down the Path of the invocation that a Watch follows.

#include <algorithm>
#include <array>
#include <bit>

#include "compiler/nir/interp/wave.h"

namespace caprock::nir::interp {

namespace {

bool divides(Op op) {
  return op == Op::udiv || op == Op::idiv || op == Op::umod || op == Op::imod || op == Op::irem;
}

}  // namespace

uint64_t Wave::followed_value(Reg reg) { return values(reg)[std::countr_zero(followed)]; }

TermId Wave::term_of(Reg reg) {
  const TermId term = status(reg).term;
  // Steps that know nothing of terms may have changed the value.
  return term && watch->path.terms[term].value == followed_value(reg) ? term : kNoTerm;
}

void Wave::follow_input(Reg dst, InputRead read, bool is_bulk_data) {
  status(dst).term = watch->path.add_input(read, followed_value(dst), is_bulk_data);
}

void Wave::follow_operation(const Step& step, Reg dst, std::span<const Reg> sources) {
  Path& path = watch->path;
  status(dst).term = kNoTerm;
  if (std::ranges::none_of(sources, [&](Reg source) { return term_of(source) != kNoTerm; }) ||
      op_info(step.op).output_size > 1 || !path.admits_term(pc))
    return;
  std::array<TermId, kMaxAluInputs> operands;
  for (size_t i = 0; i < sources.size(); ++i) {
    operands[i] = term_of(sources[i]);
    if (!operands[i]) operands[i] = path.add_constant(followed_value(sources[i]));
  }
  if (divides(step.op) && term_of(sources[1])) {
    const TermId compared[] = {operands[1], path.add_constant(0)};
    if (const TermId test =
            path.add_operation(Op::ine, step.bit_size, compared, followed_value(sources[1]) != 0);
        test && path.admits_condition(pc))
      path.add_condition({Condition::in_bounds, test});
  }
  status(dst).term = path.add_operation(
      step.op, step.bit_size, std::span(operands).first(sources.size()), followed_value(dst));
}

void Wave::follow_condition(Condition::Kind kind, Reg condition, uint32_t decision) {
  const TermId term = term_of(condition);
  if (term && watch->path.admits_condition(pc)) watch->path.add_condition({kind, term, decision});
}

void Wave::follow_index(Reg index, unsigned bit_size, uint64_t length) {
  Path& path = watch->path;
  const TermId term = term_of(index);
  const bool inside = followed_value(index) < length;
  if (!term || length > low_bits(bit_size)) return;
  if (inside ? !path.admits_condition(pc) : !path.admits_term(pc)) return;
  const TermId operands[] = {term, path.add_constant(length)};
  if (const TermId test = path.add_operation(Op::ult, bit_size, operands, inside))
    path.add_condition({Condition::in_bounds, test});
}

}  // namespace caprock::nir::interp
