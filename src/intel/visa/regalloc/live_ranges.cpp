#include "intel/visa/regalloc/live_ranges.h"

#include <algorithm>
#include <bit>

#include "intel/visa/g4/footprint.h"

namespace caprock::visa::g4 {
namespace {

using backend::RegisterRequest;

constexpr unsigned kSlotBytes = 8;

// Blocks, both included.
struct Loop {
  uint32_t first;
  uint32_t last;
};

// Outer ones first. One that starts inside another ends inside it too.
std::vector<Loop> find_loops(const Kernel& kernel) {
  std::vector<Loop> loops;
  for (const Block* block : kernel.blocks) {
    if (const Inst* branch = block->branch(); branch && branch->target->index <= block->index)
      loops.push_back({branch->target->index, block->index});
  }
  std::ranges::sort(loops, {}, [](const Loop& loop) { return std::pair(loop.first, ~loop.last); });
  const auto same_header = [](const Loop& a, const Loop& b) { return a.first == b.first; };
  loops.erase(std::unique(loops.begin(), loops.end(), same_header), loops.end());
  std::vector<Loop*> open;
  for (Loop& loop : loops) {
    while (!open.empty() && open.back()->last < loop.first) open.pop_back();
    for (auto outer = open.rbegin(); outer != open.rend() && (*outer)->last < loop.last; ++outer)
      (*outer)->last = loop.last;
    open.push_back(&loop);
  }
  return loops;
}

class Analysis {
 public:
  Analysis(Kernel& kernel, File file) : kernel_(kernel), file_(file), loops_(find_loops(kernel)) {
    result_.shift = file == File::grf    ? std::countr_zero(kernel.platform.grf_bytes())
                    : file == File::flag ? 4
                                         : 1;
    result_.index.assign(kernel.declares.size(), LiveRanges::kNone);
  }

  LiveRanges run() {
    collect_variables();
    if (result_.variables.empty()) return std::move(result_);
    uint32_t units = 0;
    for (RegisterRequest& request : result_.requests)
      request.first_unit = std::exchange(units, units + request.units);

    backend::LiveIntervals live(units);
    mark_loops(live);
    for (const Block* block : kernel_.blocks)
      for (const Inst& inst : block->insts) touch(live, inst);
    if (!loops_.empty()) keep_carried_values(live, units);
    result_.intervals = live.finish();
    if (file_ == File::grf) keep_payload();
    return std::move(result_);
  }

 private:
  bool is_ours(const Operand* operand) const {
    return operand && operand->base && operand->base->file == file_;
  }
  uint32_t first_unit(const Declare& root) const { return result_.request_of(root).first_unit; }

  // A message takes all its registers, however short its variable.
  Bounds extent(const Inst& inst, Slot slot, const Operand& operand) const {
    if (operand.kind == OperandKind::address_of) return {0, operand.root()->size - 1};
    if (inst.op != Op::send || file_ != File::grf) return operand.bounds;
    const unsigned length = slot == kSrc0   ? intel::message_length(inst.message.desc)
                            : slot == kSrc1 ? intel::extended_length(inst.message.ex_desc)
                                            : intel::response_length(inst.message.desc);
    return {operand.bounds.left, operand.bounds.left + (std::max(length, 1U) << result_.shift) - 1};
  }

  RegisterRequest& request_for(Declare& root) {
    uint32_t& index = result_.index[root.id];
    if (index != LiveRanges::kNone) return result_.requests[index];
    index = result_.variables.size();
    result_.variables.push_back(&root);
    RegisterRequest& request = result_.requests.emplace_back();
    request.units = div_round_up(root.size, 1U << result_.shift);
    if (root.is_fixed) request.fixed_register = root.location >> result_.shift;
    if (file_ != File::grf) request.alignment = std::bit_ceil(request.units);
    request.is_small =
        file_ == File::grf && root.size <= kSlotBytes && !root.is_fixed && !root.address_taken;
    return request;
  }

  static bool is_plain_scalar(const Inst& inst, Slot slot, const Operand& operand) {
    if (!is_alu(inst.op) || operand.mme) return false;
    if (slot != kDst) return operand.region.is_scalar();
    const Operand& source = inst.src(0);
    return inst.lanes.size == 1 && !inst.has(kAccSrc) && !inst.has(kAccDst) &&
           !source.is_accumulator() && !intel::is_vector_imm(source.type);
  }

  void collect_variables() {
    const std::vector<uint8_t> depths = find_loop_depths(kernel_);
    uint32_t position = 0;
    for (const Block* block : kernel_.blocks) {
      const auto weight = static_cast<float>(1U << std::min(3U * depths[block->index], 15U));
      const uint32_t start = position;
      for (Inst& inst : block->insts) {
        inst.position = position += 2;
        for (unsigned slot = 0; slot < kSlotCount; ++slot) {
          const Operand* operand = inst.operands[slot];
          if (!is_ours(operand)) continue;
          RegisterRequest& request = request_for(*operand->root());
          request.units = std::max(
              request.units,
              (extent(inst, static_cast<Slot>(slot), *operand).right >> result_.shift) + 1);
          request.is_small =
              request.is_small && is_plain_scalar(inst, static_cast<Slot>(slot), *operand);
          request.spill_cost += weight;
        }
        if (file_ == File::grf)
          for_each_pointee(inst, [&](Declare& pointee, bool) { request_for(pointee); });
      }
      position += 4;
      result_.blocks.push_back({start, position});
    }
  }

  void mark_loops(backend::LiveIntervals& live) const {
    std::vector<uint32_t> open;
    const auto close_before = [&](uint32_t block) {
      for (; !open.empty() && open.back() < block; open.pop_back())
        live.end_loop(result_.blocks[open.back()].end - 1);
    };
    for (const Loop& loop : loops_) {
      close_before(loop.first);
      live.begin_loop(result_.blocks[loop.first].begin);
      open.push_back(loop.last);
    }
    close_before(UINT32_MAX);
  }

  // Only an instruction that runs in one step may write where a source has just died.
  bool reads_before_writing(const Inst& inst) const {
    if (!is_alu(inst.op) || file_ != File::grf) return false;
    return std::ranges::none_of(inst.operands, [&](const Operand* operand) {
      return operand && (operand->is_indirect() ||
                         (operand->is_grf() && operand->bounds.left >> result_.shift !=
                                                   operand->bounds.right >> result_.shift));
    });
  }

  void touch(backend::LiveIntervals& live, const Inst& inst) const {
    const auto touch_all = [&](const Declare& root, Bounds bounds, uint32_t position) {
      for (uint32_t unit = bounds.left >> result_.shift; unit <= bounds.right >> result_.shift;
           ++unit)
        live.touch(first_unit(root) + unit, position);
    };
    for (unsigned slot = 0; slot < kSlotCount; ++slot) {
      const Operand* operand = inst.operands[slot];
      if (!is_ours(operand)) continue;
      const Bounds bounds = extent(inst, static_cast<Slot>(slot), *operand);
      const bool writes = is_result(static_cast<Slot>(slot)) && !operand->is_indirect();
      touch_all(*operand->root(), bounds, inst.position + (writes && reads_before_writing(inst)));
      if (writes) touch_all(*operand->root(), bounds, inst.position + 1);
    }
    if (file_ == File::grf)
      for_each_pointee(inst, [&](const Declare& pointee, bool) {
        touch_all(pointee, {0, pointee.size - 1}, inst.position);
      });
  }

  // Calls `read(unit, mask)` for what a block reads before it writes it, then `written(unit,
  // mask)`.
  template <class Read, class Written>
  void summarize(const Block& block, std::vector<uint64_t>& masks, Read read,
                 Written written) const {
    std::vector<uint32_t> units;
    const auto is_shared = [&](const Operand& operand) {
      return is_ours(&operand) && !operand.root()->is_local;
    };
    const auto visit_read = [&](uint32_t unit, uint64_t mask) {
      if (mask & ~masks[unit]) read(unit, mask & ~masks[unit]);
    };
    for (const Inst& inst : block.insts) {
      for_each_read(inst, [&](Slot, const Operand& operand) {
        if (!is_shared(operand) || inst.op == Op::lifetime_end) return;
        for_each_unit(operand, result_.shift, [&](uint32_t unit, uint64_t mask) {
          visit_read(first_unit(*operand.root()) + unit, mask);
        });
      });
      for_each_pointee(inst, [&](const Declare& pointee, bool is_written) {
        if (is_written || file_ != File::grf) return;
        for_each_unit(
            Bounds{0, pointee.size - 1}, result_.shift,
            [&](uint32_t unit, uint64_t mask) { visit_read(first_unit(pointee) + unit, mask); });
      });
      if (inst.writes_conditionally()) continue;
      for_each_write(inst, [&](Slot, const Operand& operand) {
        if (!is_shared(operand)) return;
        for_each_unit(operand, result_.shift, [&](uint32_t unit, uint64_t mask) {
          unit += first_unit(*operand.root());
          if (!masks[unit]) units.push_back(unit);
          masks[unit] |= mask;
        });
      });
    }
    for (const uint32_t unit : units) written(unit, std::exchange(masks[unit], 0));
  }

  // A value may go round a loop without being written before it: the first trip leaves it unused.
  // From each read that a block does not satisfy, this follows the edges back to the writes.
  void keep_carried_values(backend::LiveIntervals& live, uint32_t units) const {
    struct Mention {
      uint32_t unit;
      uint32_t block;
      uint64_t written;  // 0 for a read.
    };
    std::vector<Mention> mentions;
    std::vector<uint64_t> masks(units);
    std::vector<uint64_t> wanted(units);
    std::vector<std::vector<uint32_t>> predecessors(kernel_.blocks.size());
    for (const Block* block : kernel_.blocks) {
      for (const Block* next : kernel_.successors(*block))
        predecessors[next->index].push_back(block->index);
      summarize(
          *block, masks,
          [&](uint32_t unit, uint64_t mask) {
            wanted[unit] |= mask;
            mentions.push_back({unit, block->index, 0});
          },
          [&](uint32_t unit, uint64_t mask) {
            mentions.push_back({unit, block->index, mask});
          });
    }
    std::erase_if(mentions, [&](const Mention& mention) { return !wanted[mention.unit]; });
    std::ranges::stable_sort(mentions, {}, &Mention::unit);

    std::vector<uint32_t> killed(kernel_.blocks.size(), LiveRanges::kNone);
    std::vector<uint32_t> live_in(kernel_.blocks.size(), LiveRanges::kNone);
    std::vector<uint32_t> work;
    for (auto mention = mentions.begin(); mention != mentions.end();) {
      const uint32_t unit = mention->unit;
      for (; mention != mentions.end() && mention->unit == unit; ++mention) {
        if (!mention->written && std::exchange(live_in[mention->block], unit) != unit)
          work.push_back(mention->block);
        if (!(wanted[unit] & ~mention->written)) killed[mention->block] = unit;
      }
      while (!work.empty()) {
        const uint32_t block = work.back();
        work.pop_back();
        for (const uint32_t from : predecessors[block]) {
          if (from >= block) {
            live.touch(unit, result_.blocks[block].begin);
            live.touch(unit, result_.blocks[from].end - 1);
          }
          if (killed[from] != unit && std::exchange(live_in[from], unit) != unit)
            work.push_back(from);
        }
      }
    }
  }

  // Inputs are there from the start, and r0 stays to the end for the spiller's messages.
  void keep_payload() {
    if (result_.index[kernel_.payload->id] == LiveRanges::kNone) return;
    const RegisterRequest& request = result_.request_of(*kernel_.payload);
    const std::span registers(&result_.intervals[request.first_unit], request.units);
    registers[0].end = result_.blocks.back().end;
    for (backend::Interval& interval : registers)
      if (interval.end) interval.begin = 0;
  }

  Kernel& kernel_;
  File file_;
  std::vector<Loop> loops_;
  LiveRanges result_;
};

}  // namespace

LiveRanges find_live_ranges(Kernel& kernel, File file) { return Analysis(kernel, file).run(); }

std::vector<uint8_t> find_loop_depths(const Kernel& kernel) {
  std::vector<int32_t> change(kernel.blocks.size() + 1);
  for (const Loop& loop : find_loops(kernel)) {
    ++change[loop.first];
    --change[loop.last + 1];
  }
  std::vector<uint8_t> depths(kernel.blocks.size());
  int32_t depth = 0;
  for (size_t b = 0; b < depths.size(); ++b) depths[b] = std::min(depth += change[b], 255);
  return depths;
}

}  // namespace caprock::visa::g4
