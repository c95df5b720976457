#include "compiler/spirv/straighten.h"

#include <initializer_list>
#include <utility>

#include "compiler/spirv/module.h"
#include "compiler/spirv/names.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using spv::Op;

class Straightener {
 public:
  explicit Straightener(Words words)
      : module_(words), result_(words.begin(), words.begin() + kHeaderWords) {
    for (const Instruction inst : Instructions(words))
      if (keeps(inst)) result_.insert(result_.end(), inst.data(), inst.data() + inst.size());
  }

  std::vector<uint32_t> take_result() { return std::move(result_); }

 private:
  struct Read {
    Id type;
    Id value;
  };

  void emit(Op op, std::initializer_list<uint32_t> operands) {
    result_.push_back((operands.size() + 1) << spv::WordCountShift | static_cast<uint32_t>(op));
    result_.insert(result_.end(), operands);
  }

  Id type_of(Id value) const {
    const Instruction inst = module_.definition(value);
    if (result_word(inst.op()) != 2)
      fail_bad_input("a branch depends on %{}, which is no value", value);
    return inst[1];
  }

  // A phi may read what is defined after it, so all reads go to the end.
  void end_function() {
    for (const Read& read : std::exchange(reads_, {}))
      emit(Op::OpCopyObject, {read.type, result_[3]++, read.value});
    if (std::exchange(has_label_, false)) emit(Op::OpUnreachable, {});
  }

  bool keeps(Instruction inst) {
    switch (inst.op()) {
      case Op::OpName: return module_.definition(inst[1]).op() != Op::OpLabel;
      case Op::OpFunction: return_type_ = inst[1]; return true;
      case Op::OpFunctionEnd: end_function(); return true;
      case Op::OpLabel: return !std::exchange(has_label_, true);
      case Op::OpPhi:
        emit(Op::OpUndef, {inst[1], inst[2]});
        for (uint32_t word = 3; word < inst.size(); word += 2)
          reads_.push_back({inst[1], inst[word]});
        return false;
      case Op::OpBranchConditional:
      case Op::OpSwitch: reads_.push_back({type_of(inst[1]), inst[1]}); return false;
      case Op::OpReturnValue: reads_.push_back({return_type_, inst[1]}); return false;
      case Op::OpSelectionMerge:
      case Op::OpLoopMerge: return false;
      default: return !is_terminator(inst.op());
    }
  }

  const Module module_;
  std::vector<uint32_t> result_;
  std::vector<Read> reads_;
  Id return_type_ = 0;
  bool has_label_ = false;
};

}  // namespace

std::vector<uint32_t> without_control_flow(Words module) {
  return Straightener(module).take_result();
}

}  // namespace caprock::spirv
