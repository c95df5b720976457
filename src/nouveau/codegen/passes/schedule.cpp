// Hides latency within the registers that allocation chose.

#include "compiler/backend/list_scheduler.h"
#include "nouveau/codegen/passes/passes.h"
#include "nouveau/codegen/passes/region.h"

namespace caprock::nouveau {
namespace {

constexpr uint32_t kFirstPredicateResource = 256;
constexpr uint32_t kUniformsResource = kFirstPredicateResource + 8;
constexpr uint32_t kOrderResource = kUniformsResource + 1;
constexpr uint32_t kFirstSpillResource = kOrderResource + 1;

// Only their proportions matter.
uint32_t expected_latency(const Instruction& instruction) {
  if (instruction.info().kind == OpKind::pseudo || instruction.defs.empty()) return 0;
  if (instruction.info().kind == OpKind::texture) return 200;
  switch (instruction.op) {
    case Op::ld:
    case Op::atom:
      return instruction.src[0].file == File::constant || instruction.src[0].file == File::shared
                 ? 24
                 : 200;
    case Op::mov: return instruction.src[0].file == File::spill ? 100 : 4;
    case Op::vfetch:
    case Op::linterp:
    case Op::rdsv:
    case Op::pixld:
    case Op::shfl: return 24;
    case Op::cvt:
    case Op::floor:
    case Op::ceil:
    case Op::trunc: return 16;
    default:
      return instruction.op >= Op::rcp && instruction.op <= Op::sqrt ? 16
             : instruction.type == DataType::u8                      ? 8
                                                                     : 4;
  }
}

template <class Visit>
void for_each_resource(const Value& value, Visit visit) {
  if (value.file == File::predicate) return visit(kFirstPredicateResource + value.reg);
  if (value.file == File::spill) return visit(kFirstSpillResource + value.reg);
  if (value.file != File::gpr) return visit(kUniformsResource);
  for (unsigned word = 0; word < value.words(); ++word) visit(value.reg + word);
}

}  // namespace

bool schedule_instructions(Function& function, const Settings&) {
  backend::ListScheduler scheduler(kFirstSpillResource + function.spill_slots);
  const auto read = [&](uint32_t resource) { scheduler.read(resource); };
  const auto write = [&](uint32_t resource) { scheduler.write(resource); };
  return reorder_regions(function, [&](std::span<Instruction* const> region) {
    scheduler.begin_block();
    for (Instruction* instruction : region) {
      scheduler.add_node(instruction->info().kind != OpKind::pseudo,
                         expected_latency(*instruction));
      instruction->for_each_use([&](ValueId id) { for_each_resource(function.values[id], read); });
      if (function.spill_slots) read(kUniformsResource);
      if (is_ordered(*instruction))
        instruction->op == Op::ld && !instruction->has(Trait::coherent) ? read(kOrderResource)
                                                                        : write(kOrderResource);
      for (ValueId def : instruction->defs) for_each_resource(function.values[def], write);
    }
    return scheduler.schedule(INT32_MAX);
  });
}

}  // namespace caprock::nouveau
