#include "intel/visa/g4/opcodes.h"

#include <algorithm>
#include <iterator>

namespace caprock::visa::g4 {
namespace {

using intel::Opcode;
using enum Trait;

constexpr Trait kArithmetic = saturates | modifiers | sets_flags;

constexpr OpInfo kOps[] = {
    {"mov", 1, Opcode::mov, saturates | modifiers},
    {"sel", 2, Opcode::sel, saturates | modifiers},
    {"not", 1, Opcode::not_, logic | sets_flags},
    {"and", 2, Opcode::and_, logic | commutes | sets_flags},
    {"or", 2, Opcode::or_, logic | commutes | sets_flags},
    {"xor", 2, Opcode::xor_, logic | commutes | sets_flags},
    {"shr", 2, Opcode::shr, saturates | modifiers},
    {"shl", 2, Opcode::shl, saturates | modifiers},
    {"asr", 2, Opcode::asr, saturates | modifiers},
    {"ror", 2, Opcode::ror},
    {"rol", 2, Opcode::rol},
    {"cmp", 2, Opcode::cmp, modifiers},
    {"csel", 3, Opcode::csel, saturates | modifiers},
    {"bfrev", 1, Opcode::bfrev},
    {"bfe", 3, Opcode::bfe},
    {"bfi1", 2, Opcode::bfi1},
    {"bfi2", 3, Opcode::bfi2},
    {"bfn", 3, Opcode::bfn},
    {"lzd", 1, Opcode::lzd, saturates},
    {"fbh", 1, Opcode::fbh},
    {"fbl", 1, Opcode::fbl},
    {"cbit", 1, Opcode::cbit},
    {"add", 2, Opcode::add, kArithmetic | commutes},
    {"add3", 3, Opcode::add3, kArithmetic | commutes},
    {"addc", 2, Opcode::addc, commutes},
    {"subb", 2, Opcode::subb, saturates},
    {"avg", 2, Opcode::avg, kArithmetic | commutes},
    {"mul", 2, Opcode::mul, kArithmetic | commutes},
    {"mac", 2, Opcode::mac, kArithmetic},
    {"mach", 2, Opcode::mach, modifiers},
    {"macl", 2, Opcode::macl, modifiers},
    {"mad", 3, Opcode::mad, kArithmetic},
    {"madm", 3, Opcode::madm, modifiers},
    {"lrp", 3, Opcode::lrp, kArithmetic},
    {"dp2", 2, Opcode::illegal, kArithmetic},
    {"dp3", 2, Opcode::illegal, kArithmetic},
    {"dp4", 2, Opcode::illegal, kArithmetic},
    {"dp4a", 3, Opcode::dp4a, saturates},
    {"pln", 2, Opcode::pln, kArithmetic},
    {"frc", 1, Opcode::frc, modifiers},
    {"rndu", 1, Opcode::rndu, saturates | modifiers},
    {"rndd", 1, Opcode::rndd, saturates | modifiers},
    {"rnde", 1, Opcode::rnde, saturates | modifiers},
    {"rndz", 1, Opcode::rndz, saturates | modifiers},
    {"math", 2, Opcode::math, saturates | modifiers},
    {"dpas", 3, Opcode::dpas},
    {"dpasw", 3, Opcode::dpasw},
    {"send", 2, Opcode::send, effects},
    {"jmpi", 0, Opcode::jmpi, effects},
    {"goto", 0, Opcode::goto_, effects},
    {"join", 0, Opcode::join, effects},
    {"barrier_wait", 0, Opcode::sync, effects},
    {"fence_commit", 1, Opcode::mov, effects},
    {"relocation", 1, Opcode::mov},
    {"pseudo_mad", 3, Opcode::illegal, kArithmetic | commutes},
    {"mulh", 2, Opcode::illegal, commutes},
    {"madw", 2, Opcode::illegal, commutes},
    {"pseudo_not", 1, Opcode::illegal},
    {"pseudo_and", 2, Opcode::illegal},
    {"pseudo_or", 2, Opcode::illegal},
    {"pseudo_xor", 2, Opcode::illegal},
    {"pseudo_kill", 0, Opcode::illegal, effects},
    {"pseudo_use", 1, Opcode::illegal, effects},
    {"lifetime_end", 1, Opcode::illegal, effects},
    {"pseudo_fence", 0, Opcode::illegal, effects},
    {"spill", 1, Opcode::illegal, effects},
    {"fill", 0, Opcode::illegal, effects},
};
static_assert(std::size(kOps) == static_cast<size_t>(Op::fill) + 1);

}  // namespace

const OpInfo& op_info(Op op) { return kOps[static_cast<size_t>(op)]; }

std::optional<Op> find_op(std::string_view name) {
  const OpInfo* found = std::ranges::find(kOps, name, &OpInfo::name);
  if (found == std::end(kOps)) return std::nullopt;
  return static_cast<Op>(found - kOps);
}

}  // namespace caprock::visa::g4
