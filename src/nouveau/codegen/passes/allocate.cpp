// Predicates first, which spill to registers, then registers, which spill to local memory.

#include <algorithm>
#include <utility>
#include <vector>

#include "nouveau/codegen/passes/passes.h"
#include "nouveau/codegen/passes/variables.h"
#include "util/diagnostic.h"

namespace caprock::nouveau {
namespace {

// Hardware takes two registers beyond those that a program names.
constexpr uint32_t kMostRegisters = kZeroRegister - 2;
constexpr uint32_t kPredicates = kTruePredicate;

// Moves values to another file, with a copy in a temporary around each instruction that needs one.
class Spiller {
 public:
  Spiller(Function& function, File from)
      : function_(function), from_(from), to_(from == File::gpr ? File::spill : File::gpr) {}

  void run(const Variables& variables, std::span<const uint32_t> requests) {
    std::vector<int32_t> slots(variables.requests.size(), -1);
    for (uint32_t request : requests)
      slots[request] = to_ == File::spill ? static_cast<int32_t>(function_.spill_slots++) : 0;
    function_.spilled_lines.resize(function_.spill_slots);
    moved_.resize(function_.values.size());
    for (ValueId id = 0; id < variables.places.size(); ++id) {
      Value& value = function_.values[id];
      if (value.file != from_ || variables.places[id].request == UINT32_MAX ||
          slots[variables.places[id].request] < 0)
        continue;
      moved_[id] = true;
      value.file = to_;
      value.size = 4;
      if (to_ == File::spill) value.reg = slots[variables.places[id].request];
    }
    for (BasicBlock* block : function_.blocks)
      for (Instruction& instruction : block->code) rewrite(instruction, *block);
  }

 private:
  bool is_moved(ValueId id) const { return id < moved_.size() && moved_[id]; }

  void insert_copy(ValueId to, ValueId from, BasicBlock& block, Instruction* before) {
    Instruction& copy = *function_.make_instruction(Op::mov, DataType::u32, 1);
    copy.defs.push_back(to);
    copy.src[0] = function_.operand(from);
    set_types(copy);
    block.code.insert_before(before, &copy);
  }

  void set_types(Instruction& copy) const {
    copy.type =
        function_.values[copy.defs[0]].file == File::predicate ? DataType::u8 : DataType::u32;
    copy.source_type = copy.src[0].file == File::predicate ? DataType::u8
                       : copy.src[0].is_immediate()        ? copy.type
                                                           : DataType::u32;
  }

  // A phi is all in one variable, and a copy can itself load or store.
  bool takes_moved_operands(const Instruction& instruction) const {
    if (instruction.op == Op::phi) return true;
    const Operand& source = instruction.src[0];
    if (instruction.op != Op::mov || source.modifiers != Modifier::none || instruction.is_guarded())
      return false;
    if (to_ == File::gpr) return true;
    const Value& result = function_.values[instruction.defs[0]];
    if (!is_register(source.file)) return false;
    const Value& read = function_.values[source.value];
    return result.file == File::spill && read.file == File::spill
               ? result.reg == read.reg
               : result.file != File::predicate && read.file != File::predicate;
  }

  void note_spilled_results(const Instruction& instruction) {
    for (const ValueId def : instruction.defs) {
      if (to_ != File::spill || !is_moved(def) || instruction.op == Op::phi) continue;
      uint32_t& line = function_.spilled_lines[function_.values[def].reg];
      if (!line) line = instruction.line;
    }
  }

  void rewrite(Instruction& instruction, BasicBlock& block) {
    function_.line = instruction.line;
    note_spilled_results(instruction);
    if (takes_moved_operands(instruction)) {
      for (Operand& source : instruction.sources())
        if (is_register(source.file)) source.file = function_.values[source.value].file;
      if (instruction.num_sources) set_types(instruction);
      return;
    }
    const auto temporary = [&] {
      return function_.add_value(from_, from_ == File::predicate ? 1 : 4);
    };
    std::pair last{kNoValue, kNoValue};
    instruction.for_each_use([&](ValueId& id) {
      if (!is_moved(id)) return;
      if (id != last.first) {
        last = {id, temporary()};
        insert_copy(last.second, id, block, &instruction);
      }
      id = last.second;
    });
    for (ValueId& def : instruction.defs) {
      if (!is_moved(def)) continue;
      const ValueId home = std::exchange(def, temporary());
      insert_copy(home, def, block, instruction.next);
    }
  }

  Function& function_;
  File from_;
  File to_;
  std::vector<bool> moved_;
};

class Allocator {
 public:
  Allocator(Function& function, const Settings& settings)
      : function_(function), settings_(settings) {}

  void run() {
    isolate_operands(function_, false);
    if (std::ranges::any_of(function_.values,
                            [](const Value& value) { return value.file == File::predicate; }))
      allocate(File::predicate, kPredicates);
    allocate(File::gpr, settings_.register_limit
                            ? std::min(settings_.register_limit, kMostRegisters)
                            : kMostRegisters);
    remove_idle_copies();
    function_.phase = Phase::allocated;
  }

 private:
  void allocate(File file, uint32_t count) {
    if (assign(find_variables(function_, file, false, kNoValue), file, count)) return;
    if (file == File::gpr) isolate_operands(function_, true);
    const auto first_temporary = static_cast<ValueId>(function_.values.size());
    for (uint32_t budget = count;;) {
      const Variables variables = find_variables(function_, file, true, first_temporary);
      if (assign(variables, file, count)) return;
      // Alignment leaves gaps, so fewer than `count` values may have to be live.
      std::vector<uint32_t> spills;
      while ((spills =
                  backend::choose_spills(variables.requests, variables.intervals, {count}, budget))
                 .empty() &&
             budget > 0)
        budget -= std::max(1U, budget / 16);
      if (!spills.empty()) {
        Spiller(function_, file).run(variables, spills);
        continue;
      }
      // A forced limit gives way to what one instruction, or the outputs, need.
      if (file != File::gpr || count == kMostRegisters) fail_finding("register allocation failed");
      ++count;
    }
  }

  bool assign(const Variables& variables, File file, uint32_t count) {
    for (const backend::RegisterRequest& request : variables.requests)
      if (request.units > count) return false;
    const std::vector<backend::RegisterAssignment> registers = backend::allocate_registers(
        variables.requests, variables.intervals, {count}, backend::Placement::lowest);
    if (registers.size() != variables.requests.size()) return false;
    for (ValueId id = 0; id < variables.places.size(); ++id) {
      const Variables::Place place = variables.places[id];
      if (place.request == UINT32_MAX) continue;
      function_.values[id].reg =
          static_cast<int32_t>(registers[place.request].first_register + place.offset);
      const backend::Interval interval =
          variables.intervals[variables.requests[place.request].first_unit + place.offset];
      if (settings_.keeps_intervals && file == File::gpr && !interval.empty())
        function_.live_intervals.push_back({id, {interval}});
    }
    return true;
  }

  void remove_idle_copies() {
    std::vector<ValueId> source_of(function_.values.size(), kNoValue);
    const auto rename = [&](ValueId& id) {
      if (source_of[id] != kNoValue) id = source_of[id];
    };
    for (BasicBlock* block : function_.blocks) {
      for (Instruction& instruction : block->code) {
        if (instruction.op != Op::phi) instruction.for_each_use(rename);
        const Operand& source = instruction.src[0];
        if (instruction.op != Op::mov || !is_register(source.file) ||
            source.modifiers != Modifier::none)
          continue;
        const Value& result = function_.values[instruction.defs[0]];
        if (result.file != source.file || result.reg != function_.values[source.value].reg)
          continue;
        source_of[instruction.defs[0]] = source.value;
        block->code.remove(&instruction);
      }
    }
    for (BasicBlock* block : function_.blocks)
      for (Instruction* phi = block->code.first(); phi && phi->op == Op::phi; phi = phi->next)
        phi->for_each_use(rename);
    std::ranges::for_each(function_.outs, rename);
  }

  Function& function_;
  const Settings& settings_;
};

}  // namespace

bool allocate_registers(Function& function, const Settings& settings) {
  Allocator(function, settings).run();
  return true;
}

}  // namespace caprock::nouveau
