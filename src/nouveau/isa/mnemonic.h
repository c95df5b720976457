#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "nouveau/isa/inst.h"

namespace caprock::nouveau {

// The opcode with its suffixes, such as `ISETP.GE.U32.AND`.
std::string mnemonic(Chip chip, const Inst& inst);

// The inverse: an instruction with its opcode and modifiers.
std::optional<Inst> read_mnemonic(Chip chip, std::string_view text);

std::string upper_case(std::string_view text);

}  // namespace caprock::nouveau
