#include "compiler/nir/interp/path.h"

#include <algorithm>

namespace caprock::nir::interp {
namespace {

constexpr size_t kMaxTerms = 1 << 15;
constexpr unsigned kMaxDepth = 32;
constexpr unsigned kMaxBulkInputs = 48;
constexpr unsigned kMaxTermsPerStep = 48;
constexpr unsigned kMaxConditionsPerStep = 4;

}  // namespace

TermId Path::add(Term term) {
  terms.push_back(term);
  return terms.size() - 1;
}

Path::Uses& Path::uses_of(uint32_t step) {
  if (step >= uses_.size()) uses_.resize(step + 1);
  return uses_[step];
}

bool Path::admits_term(uint32_t step) {
  uint8_t& count = uses_of(step).terms;
  return terms.size() < kMaxTerms && count < kMaxTermsPerStep && ++count;
}

bool Path::admits_condition(uint32_t step) {
  uint8_t& count = uses_of(step).conditions;
  return count < kMaxConditionsPerStep && ++count;
}

TermId Path::add_constant(uint64_t value) { return add({.value = value}); }

TermId Path::add_input(InputRead read, uint64_t value, bool is_bulk_data) {
  if (const auto found = input_terms_.find(read.address); found != input_terms_.end())
    return found->second;
  if (terms.size() >= kMaxTerms || (is_bulk_data && bulk_inputs_ == kMaxBulkInputs)) return kNoTerm;
  bulk_inputs_ += is_bulk_data;
  inputs.push_back(read);
  return input_terms_[read.address] =
             add({.kind = Term::input,
                  .first_operand = static_cast<uint32_t>(inputs.size() - 1),
                  .value = value});
}

TermId Path::add_operation(Op op, unsigned bit_size, std::span<const TermId> operands,
                           uint64_t value) {
  unsigned depth = 0;
  for (const TermId operand : operands) depth = std::max(depth, terms[operand].depth + 1U);
  if (depth > kMaxDepth) return kNoTerm;
  const auto first = static_cast<uint32_t>(operands_.size());
  operands_.insert(operands_.end(), operands.begin(), operands.end());
  return add({Term::operation, op, static_cast<uint8_t>(bit_size), static_cast<uint8_t>(depth),
              static_cast<uint8_t>(operands.size()), first, value});
}

}  // namespace caprock::nir::interp
