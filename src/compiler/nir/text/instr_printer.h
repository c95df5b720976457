#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/nir/nir.h"
#include "compiler/nir/text/names.h"
#include "compiler/nir/text/print.h"

namespace caprock::nir {

// Prints the instructions of one function. It follows no edge or use list, so that it can show
// the IR that the validator complains about.
class InstrPrinter {
 public:
  InstrPrinter(const Function& function, Names& names, PrintOptions options);

  bool is_hidden(const Instr& instr) const;
  // What stands before the opcode, in columns: `div 32x4  %12 = `, or as many spaces.
  std::string result(const Instr* instr) const;
  std::string operation(const Instr& instr) const;
  std::string source(const Def* def, bool is_float = false) const;
  std::string block_name(const Block* block) const;
  std::string divergence(bool divergent) const;

 private:
  std::string value_name(const Def* def) const;
  std::string alu(const Alu& alu) const;
  std::string alu_source(const Alu& alu, unsigned i) const;
  std::string phi(const Phi& phi) const;
  std::string intrinsic(const Intrinsic& intrinsic) const;
  std::string tex(const Tex& tex) const;
  std::string deref(const Deref& deref) const;
  std::string source_list(const Instr& instr) const;
  uint32_t block_number(const Block* block) const;

  const Function& function_;
  Names& names_;
  PrintOptions options_;
  std::vector<uint32_t> value_numbers_;  // By Def::index.
  std::unordered_map<const Block*, uint32_t> block_numbers_;
  size_t name_width_ = 0;
};

// `32` or `32x4`.
std::string size_name(unsigned num_components, unsigned bit_size);

}  // namespace caprock::nir
