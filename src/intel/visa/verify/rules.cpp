#include "intel/visa/verify/verifier.h"

namespace caprock::visa::g4 {

std::span<const Rule> verifier_rules() {
  static constexpr Rule kRules[] = {
      {"g4.opcode", "dp2, dp3, dp4, lrp and madm only where the platform has them",
       "elsewhere their codes mean something else, or nothing"},
      {"g4.pseudo", "after allocation, no pseudo logic instruction is left", "it has no encoding"},
      {"g4.saturate", "only instructions that can saturate do",
       "the others ignore the bit, so the clamp would be lost"},
      {"g4.owner", "an operand belongs to one instruction; constants and null may be shared",
       "changing a shared operand changes two instructions, and its bounds suit only one"},
      {"g4.bounds", "an operand's cached bounds equal recomputed ones",
       "dependences, liveness and spilling all trust them"},
      {"g4.span",
       "from hardware conformity on, an operand covers at most two registers' worth of bytes",
       "operand fetch reaches two adjacent registers and no further"},
      {"g4.send-bounds", "after allocation, a send's bounds match its message lengths",
       "the hardware goes by the lengths, and the allocator by the bounds"},
      {"g4.send-eot", "after allocation, an end-of-thread send's sources start at r112 or above",
       "the next thread's payload may be loaded into lower registers before they are read"},
      {"g4.send-overlap",
       "after allocation, a split send's sources are disjoint, and under the workaround its "
       "destination too",
       "the unit fetches the two payloads on its own"},
      {"g4.dst-src-overlap",
       "after allocation, a compressed instruction's first half does not write what its second "
       "half reads",
       "the halves run one after the other"},
      {"g4.align16",
       "after allocation and without align1 ternaries, three-source operands are 16-byte aligned",
       "align16 has no bits for a finer offset"},
      {"g4.acc-align",
       "after allocation, an implicit accumulator source has the destination's offset; an explicit "
       "one and its destination are 16-byte aligned",
       "the accumulator's channels are wired to the destination's"},
      {"g4.vector-imm",
       "after allocation, a move of a vector immediate has a 16-byte aligned destination",
       "its elements go to fixed channels"},
      {"g4.mme-align",
       "after allocation, an operand with a math macro accumulator is register aligned",
       "the sub-register field names the accumulator"},
      {"g4.acc-mov",
       "where restricted, an accumulator move converts only among D, UD, W and UW, between F and "
       "HF, or from DF to DF",
       "each pipe has an accumulator of its own"},
      {"g4.def-use",
       "each def-use edge is in both lists, joins overlapping operands, and passes no redefinition",
       "the local optimisations follow the edges without looking at the instructions between"},
      {"g4.lifetime",
       "before allocation, nothing in a block touches a variable before its pseudo kill or after "
       "its lifetime end",
       "the variable's registers may belong to another there"},
      {"g4.dpas-form",
       "dpas has no predicate, condition modifier, source modifier or indirect operand, and its "
       "regions are <1;1,0> and <1>",
       "its encoding has no fields for them"},
      {"g4.dpas-types",
       "dpas's matrices are D or UD, and its destination and src0 suit the precision",
       "the precision, not the type, says how the matrices are packed"},
      {"g4.dpas-layout",
       "after allocation, dpas's operands have the alignments and lengths that its shape gives",
       "the systolic array reads whole rows"},
      {"g4.bf-support",
       "BF needs the platform's mixed mode, an F operand beside it, and mov, add, sel, cmp, mul, "
       "mac or mad",
       "there is no pure bfloat16 arithmetic"},
      {"g4.bf-multiplier", "beside BF, src1 of mul and mac and src2 of mad are F",
       "that input of the multiplier has no converter"},
      {"g4.bf-region",
       "beside BF, operands are packed and aligned, or scalar in the ways that mixed mode allows",
       "the converters sit on fixed channels"},
      {"g4.bf-exec-size", "beside BF, the execution size is at most the native width",
       "mixed mode cannot be compressed"},
      {"g4.ra-value", "after allocation, each source byte holds the value it had before",
       "a register given to two live values, or a missing fill, silently changes results"},
  };
  return kRules;
}

}  // namespace caprock::visa::g4
