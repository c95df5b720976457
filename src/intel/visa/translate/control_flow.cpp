#include <algorithm>

#include "intel/visa/translate/translator.h"

namespace caprock::visa {
namespace {

constexpr size_t kMaxInlinedInstructions = 1 << 20;
constexpr size_t kMaxCallDepth = 256;

}  // namespace

void Translator::find_labels() {
  size_t function = 0;
  for (size_t i = 0; i < source_.instructions.size(); ++i) {
    const Instruction& instruction = source_.instructions[i];
    if (instruction.op == Op::function) function = i;
    if (instruction.op == Op::function || instruction.op == Op::label) {
      Label& label = labels_[instruction.operands[0].value];
      label.instruction = i;
      label.function = function;
    } else if (instruction.op == Op::goto_ || instruction.op == Op::jmp) {
      labels_[instruction.operands[0].value].is_target = true;
    }
  }
}

void Translator::translate_body() {
  const std::vector<Instruction>& instructions = source_.instructions;
  frames_.push_back({0, 0, ++instances_});
  for (size_t count = 0; !frames_.empty(); ++count) {
    Frame& frame = frames_.back();
    const size_t index = frame.next++;
    if (index == instructions.size() ||
        (index > frame.start && instructions[index].op == Op::function)) {
      if (frame.exit) kernel_.append(frame.exit);
      frames_.pop_back();
      continue;
    }
    current_ = &instructions[index];
    if (count > kMaxInlinedInstructions + instructions.size())
      unsupported("inlining more than a million instructions");
    translate_instruction();
  }
}

// Each inlined copy of a subroutine has blocks of its own.
g4::Block* Translator::block_of(uint64_t number) {
  Label& label = labels_[number];
  if (label.function != frames_.back().start)
    invalid("the label '{}' is in another subroutine", source_.labels[number]);
  if (label.instance != frames_.back().instance) {
    label.block = kernel_.make_block();
    label.instance = frames_.back().instance;
  }
  return label.block;
}

g4::Block* Translator::exit_block() {
  Frame& frame = frames_.back();
  if (!frame.exit) frame.exit = kernel_.make_block();
  return frame.exit;
}

// A goto of one channel moves all of them.
void Translator::branch(g4::Block* target) {
  const Lanes lanes = current_->op == Op::jmp ? Lanes{} : current_->lanes;
  predicated(at_end().with({lanes.size, lanes.offset}).emit(g4::Op::goto_)).target = target;
  kernel_.append(kernel_.make_block());
}

void Translator::call() {
  const uint64_t number = current_->operands[0].value;
  const size_t start = labels_[number].instruction;
  if (source_.instructions[start].op != Op::function)
    invalid("'{}' is not a subroutine", source_.labels[number]);
  if (std::ranges::find(frames_, start, &Frame::start) != frames_.end())
    invalid("the call of '{}' is recursive", source_.labels[number]);
  if (frames_.size() > kMaxCallDepth) unsupported("a call more than 256 deep");
  frames_.push_back({start, start, ++instances_});
  if (!predicate_) return;
  branch(exit_block());
  g4::Inst& skip = *kernel_.blocks[kernel_.blocks.size() - 2]->branch();
  skip.predicate_inverse = !skip.predicate_inverse;
}

void Translator::translate_control() {
  switch (current_->op) {
    case Op::label:
    case Op::function:
      if (labels_[current_->operands[0].value].is_target)
        kernel_.append(block_of(current_->operands[0].value));
      return;
    case Op::call: return call();
    case Op::ret: {
      const size_t next = frames_.back().next;
      if (next < source_.instructions.size() && source_.instructions[next].op != Op::function)
        branch(exit_block());
      return;
    }
    case Op::lifetime: {
      if (current_->suffix != "start" && current_->suffix != "end") bad_suffix();
      // Markers are hints, and a subroutine's would repeat within a block.
      const g4::Operand variable = operand(0).with_region({});
      if (frames_.size() > 1 || !variable.is_grf() || !variable.base->is_root()) return;
      g4::Inst& marker =
          at_end().emit(current_->suffix == "start" ? g4::Op::pseudo_kill : g4::Op::lifetime_end);
      return kernel_.set(marker, marker.op == g4::Op::pseudo_kill ? g4::kDst : g4::kSrc0, variable);
    }
    default: return branch(block_of(current_->operands[0].value));
  }
}

}  // namespace caprock::visa
