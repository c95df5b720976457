#pragma once

#include <initializer_list>
#include <optional>
#include <span>

#include "gallium/drivers/r600/sb/ir.h"

namespace caprock::r600::sb {

using Components = std::array<Operand, 4>;

// Adds instructions at a cursor, and regions at the end of the shader.
class Builder {
 public:
  explicit Builder(Shader& shader) : shader_(shader) {}

  Shader& shader() const { return shader_; }
  Block& block() const { return *block_; }
  void move_to_end(Block& block) {
    if (!block.instrs.empty()) shader_.line = block.instrs.last()->line;
    block_ = &block;
    next_ = nullptr;
  }
  void move_before(Instr& instr) {
    shader_.line = instr.line;
    block_ = instr.block;
    next_ = &instr;
  }

  // Gives it new results. Modifiers that it cannot apply go into a MOV before it.
  Instr& insert(Instr* instr, unsigned results);

  Instr& alu_instr(AluOp op, Operand a = {}, Operand b = {}, Operand c = {});
  Operand alu(AluOp op, Operand a = {}, Operand b = {}, Operand c = {}) {
    return alu_instr(op, a, b, c).result();
  }
  Operand copy(Operand source) { return alu(AluOp::mov, source); }
  Operand add_constant(Operand source, uint32_t addend);
  // Without modifiers.
  Operand plain(Operand source) { return source.has_modifiers() ? copy(source) : source; }

  // `index` is none for a constant one.
  Operand read_element(Operand element, Operand index);
  void write_element(Operand element, Operand index, Operand source);

  // Indices of kind none are left out.
  Instr& fetch(const FetchInst& fields, std::span<const Operand> sources,
               std::initializer_list<Operand> indices = {});
  Instr& write(const CfInst& fields, std::span<const Operand> sources, Operand index = {});

  // With sources of kind none.
  Instr& phi(Block& block, unsigned sources, File file = File::gpr);

  // Before begin_if, the current block must end in a PRED_SET. A list that has no jump yet departs
  // an if region and repeats a loop.
  Region& begin_if() { return begin_region(); }
  void begin_else(Region& region);
  Region& begin_loop() { return begin_region(); }
  void end_region(Region& region);
  void jump(Jump kind, Region& target);

 private:
  Region& begin_region();
  Instr* make(InstrKind kind, std::span<const Operand> sources,
              std::initializer_list<Operand> indices);

  Shader& shader_;
  Block* block_ = nullptr;
  Instr* next_ = nullptr;
};

// Accesses of one scratch slot of four dwords, at `array_base`.
FetchInst scratch_read();
CfInst scratch_write();

// The comparison of a family with that condition and type, if the chip has one.
std::optional<AluOp> find_comparison(AluFamily family, Condition condition, AluType type);

}  // namespace caprock::r600::sb
