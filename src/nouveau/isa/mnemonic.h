#pragma once

#include <string>
#include <string_view>

#include "nouveau/isa/inst.h"

namespace caprock::nouveau {

// The opcode with its suffixes, such as `ISETP.GE.U32.AND`.
std::string mnemonic(Chip chip, const Inst& inst);

std::string upper_case(std::string_view text);

}  // namespace caprock::nouveau
