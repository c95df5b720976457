// The loop around scheduling and colouring. The first round nearly always succeeds; later ones keep
// closer to the program's order, and spill.

#include <algorithm>
#include <vector>

#include "gallium/drivers/r600/sb/registers.h"
#include "util/diagnostic.h"

namespace caprock::r600::sb {
namespace {

// A texture fetch with gradients reads three registers.
constexpr uint32_t kMinWorkingGprs = 3;
constexpr uint32_t kFirstWindow = 24;
constexpr unsigned kMaxRounds = 24;

std::vector<Instr*> present_order(const Shader& shader) {
  std::vector<Instr*> order;
  order.reserve(shader.values.size());
  for (const Block* block : shader.blocks)
    for (Instr& instr : block->instrs) order.push_back(&instr);
  return order;
}

bool pops_lds_queue(const Shader& shader, const Instr& instr) {
  return instr.is(AluOp::mov) && instr.src[0].is_value() &&
         shader.values[instr.src[0].id].file == File::lds_queue;
}

void unschedule(Shader& shader, std::span<Instr* const> order) {
  for (Block* block : shader.blocks) {
    for (const Instr& instr : block->instrs) {
      if (!pops_lds_queue(shader, instr)) continue;
      Instr* read = shader.def_of(instr.src[0]);
      read->dst[0] = instr.dst[0];
      shader.values[instr.dst[0]].def = read;
    }
    block->instrs.clear();
  }
  for (Instr* instr : order) {
    instr->in_clause = instr->begins_clause = instr->begins_group = false;
    instr->slot = kNoSlot;
    for (Operand& source : instr->srcs()) source.forward = Forward::none;
    instr->block->instrs.push_back(instr);
  }
}

uint32_t least_limit(const Shader& shader) {
  std::array<uint32_t, kChannels> elements{};
  for (const Array& array : shader.arrays) elements[array.chan] += array.size;
  const uint32_t arrays = std::ranges::max(elements);
  return arrays ? shader.reserved_gprs + arrays + kMinWorkingGprs
                : std::max(shader.reserved_gprs, kMinWorkingGprs) + 1;
}

// Exactly what the deepest nest needs.
uint32_t stack_size(const Shader& shader) {
  uint32_t entries = shader.calls_fetch_shader;
  std::vector<uint32_t> depth(shader.blocks.size());
  for (const Block* block : shader.blocks) {
    if (!block->parent) continue;
    const uint32_t regions = depth[block->index] = depth[block->parent->before->index] + 1;
    entries = std::max(entries,
                       stack_entries(shader.chip, block->loop_depth, regions - block->loop_depth));
  }
  if (entries > kMaxStackEntries)
    fail_unsupported("control flow nested so deeply that it needs {} stack entries; {} has {}",
                     entries, chip_name(shader.chip), kMaxStackEntries);
  return entries;
}

}  // namespace

SpillCounts allocate(Shader& shader, uint32_t gpr_limit) {
  shader.stack_entries = stack_size(shader);
  gpr_limit = std::min(std::max(gpr_limit, least_limit(shader)), kFirstClauseTemp);
  Frugality frugality{gpr_limit, 0};
  SpillCounts counts;
  uint32_t budget = gpr_limit;
  for (unsigned round = 0; round < kMaxRounds; ++round) {
    coalesce(shader, frugality);
    const std::vector<Instr*> order = present_order(shader);
    schedule(shader, frugality);
    const Lives lives(shader);
    if (assign_registers(shader, lives, gpr_limit)) {
      shader.is_allocated = true;
      return counts;
    }
    std::vector<ValueId> webs;
    if (round > 0) {
      budget -= std::min(budget, std::max(1U, round * gpr_limit / 32));
      webs = choose_spills(shader, lives, budget);
    }
    unschedule(shader, order);
    spill(shader, webs, counts);
    if (shader.scratch_slots > kMaxScratchSlots)
      fail_unsupported("spilling more than {} bytes for each invocation", 16 * kMaxScratchSlots);
    frugality.window = round == 0 ? std::min(kFirstWindow, gpr_limit)
                                  : std::max(1U, frugality.window * (round % 2 ? 4 : 2) / 4);
  }
  fail_unsupported("a shader that needs more than {} registers even with spilling", gpr_limit);
}

}  // namespace caprock::r600::sb
