#include <vector>

#include "nouveau/codegen/passes/variables.h"

namespace caprock::nouveau {
namespace {

class Isolator {
 public:
  Isolator(Function& function, bool shortens_vectors)
      : function_(function),
        shortens_vectors_(shortens_vectors),
        block_of_(function.values.size()) {}

  void run() {
    for (BasicBlock* block : function_.blocks) {
      for (Instruction& instruction : block->code) {
        if (instruction.op == Op::merge || instruction.op == Op::exit)
          for (Operand& source : instruction.sources())
            isolate_source(source, File::gpr, *block, &instruction, !shortens_vectors_);
        if (instruction.op == Op::split && shortens_vectors_)
          for (ValueId& def : instruction.defs) isolate_result(def, *block, instruction.next);
        if (instruction.info().kind != OpKind::pseudo && instruction.defs.size() &&
            instruction.defs[0] < block_of_.size())
          block_of_[instruction.defs[0]] = block;
      }
    }
    if (shortens_vectors_) return;
    // All results first: a loop of one block gets both kinds of copy.
    for (BasicBlock* block : function_.blocks) {
      Instruction* body = block->after_phis();
      for (Instruction* phi = block->code.first(); phi && phi->op == Op::phi; phi = phi->next)
        isolate_result(phi->defs[0], *block, body);
    }
    for (BasicBlock* block : function_.blocks)
      for (Instruction* phi = block->code.first(); phi && phi->op == Op::phi; phi = phi->next)
        isolate_phi_sources(*phi, *block);
  }

 private:
  void insert_copy(ValueId to, Operand from, BasicBlock& block, Instruction* before) {
    Instruction& copy = *function_.make_instruction(
        Op::mov, function_.values[to].file == File::predicate ? DataType::u8 : DataType::u32, 1);
    copy.src[0] = from;
    if (const Instruction* neighbour = before ? before : block.code.last())
      copy.line = neighbour->line;
    copy.defs.push_back(to);
    function_.values[to].def = &copy;
    block.code.insert_before(before, &copy);
  }

  // A value made in this block for this use alone needs no copy.
  void isolate_source(Operand& source, File file, BasicBlock& block, Instruction* before,
                      bool may_stay) {
    if (source.file == File::none) return;
    if (may_stay && source.file == file && source.modifiers == Modifier::none &&
        source.value < block_of_.size() && block_of_[source.value] == &block &&
        function_.values[source.value].uses == 1)
      return;
    const ValueId copy = function_.add_value(file, file == File::predicate ? 1 : 4);
    insert_copy(copy, source, block, before);
    source = function_.operand(copy);
  }

  void isolate_result(ValueId& def, BasicBlock& block, Instruction* before) {
    const ValueId original = def;
    def = function_.add_value(function_.values[original].file, function_.values[original].size);
    insert_copy(original, function_.operand(def), block, before);
  }

  void isolate_phi_sources(Instruction& phi, const BasicBlock& block) {
    for (unsigned i = 0; i < phi.num_sources; ++i) {
      BasicBlock& from = *block.predecessors[i];
      isolate_source(phi.src[i], function_.values[phi.defs[0]].file, from, from.branch(),
                     &from != &block && from.successors.size() == 1);
    }
  }

  Function& function_;
  bool shortens_vectors_;
  std::vector<const BasicBlock*> block_of_;  // Of values that real instructions define.
};

}  // namespace

void isolate_operands(Function& function, bool shortens_vectors) {
  Isolator(function, shortens_vectors).run();
}

}  // namespace caprock::nouveau
