#pragma once

#include <optional>

#include "intel/visa/g4/ir.h"

namespace caprock::visa::g4 {

// An integer immediate with the same value in at most `bytes` bytes, if there is one.
std::optional<Operand> narrowed(const Operand& constant, unsigned bytes);

// The result, in an integer type, of the simple operations on two integer immediates.
std::optional<Operand> fold(Op op, Type type, const Operand& a, const Operand& b);

}  // namespace caprock::visa::g4
