#include "compiler/spirv/binary.h"

#include <cstring>

#include "compiler/spirv/input_limits.h"
#include "compiler/spirv/names.h"
#include "util/diagnostic.h"

namespace caprock::spirv {

std::string_view Instruction::string(uint32_t word) const {
  const Words rest = from(word);
  const auto* text = reinterpret_cast<const char*>(rest.data());
  const size_t length = strnlen(text, rest.size_bytes());
  if (length == rest.size_bytes()) fail_bad_input("a string of {} has no end", name_of(op()));
  return {text, length};
}

void Instruction::fail_too_short() const { fail_bad_input("{} lacks an operand", name_of(op())); }

Instructions::Instructions(Words module) : module_(module) {
  if (module.size() < kHeaderWords) fail_bad_input("the SPIR-V module is cut short in its header");
  if (module[0] != spv::MagicNumber) fail_bad_input("not SPIR-V: the magic number is wrong");
  if (module.size_bytes() > kMaxModuleBytes)
    fail_bad_input("the SPIR-V module is larger than the limit of {} MiB", kMaxModuleBytes >> 20);
  if (module[3] > kMaxIdBound)
    fail_bad_input("the SPIR-V id bound {} is above the limit of {}", module[3], kMaxIdBound);
}

void Instructions::fail_word_count() const {
  const Instruction instruction(&module_[at_]);
  if (instruction.size() == 0)
    fail_bad_input("the SPIR-V instruction at word {} has a word count of 0", at_);
  fail_bad_input("the SPIR-V module is cut short: {} at word {} needs {} words, and {} are left",
                 name_of(instruction.op()), at_, instruction.size(), module_.size() - at_);
}

}  // namespace caprock::spirv
