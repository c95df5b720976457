#include <algorithm>
#include <array>

#include "compiler/backend/list_scheduler.h"
#include "intel/visa/g4/footprint.h"
#include "intel/visa/regalloc/regalloc.h"

namespace caprock::visa::g4 {
namespace {

// The resources after these are the units of the general variables.
enum Resource : uint8_t {
  kOrder,
  kMemory,
  kAccumulator,
  kAddress,
  kFirstFlag,
  kFirstUnit = kFirstFlag + 8
};

struct Timing {
  uint32_t issue;
  uint32_t latency;
};

// Rough figures: what matters is that messages go early and dependent instructions apart.
Timing timing_of(const Platform& platform, const Inst& inst) {
  if (inst.op == Op::send) {
    const intel::Sfid sfid = inst.message.sfid;
    return {2, sfid == intel::Sfid::sampler                               ? 300U
               : sfid == intel::Sfid::slm || sfid == intel::Sfid::gateway ? 50U
                                                                          : 200U};
  }
  if (is_dpas(inst.op)) return {2U * inst.systolic.repeat, 22 + 2U * inst.systolic.repeat};
  if (!is_alu(inst.op)) return {is_lifetime_marker(inst.op) ? 0U : 2U, 2};
  const uint32_t steps =
      div_round_up(inst.lanes.size * execution_bytes(inst), platform.grf_bytes());
  return inst.op == Op::math ? Timing{4 * steps, 18 + 4 * steps} : Timing{steps, 10 + steps};
}

bool only_loads(const intel::DeviceInfo& device, const intel::Message& message) {
  if (message.sfid == intel::Sfid::sampler) return true;
  if (const auto lsc = intel::decode_lsc(device, message))
    return lsc->op <= intel::LscOp::load_cmask;
  const auto port = intel::decode_data_port(message.sfid, message.desc);
  return port && port->op != intel::DataPortOp::fence &&
         intel::operation_of(*port) == intel::LscOp::load;
}

bool keeps_its_place(const Inst& inst) {
  const auto is_state = [](const Operand* operand) {
    return operand && operand->is_in(File::architecture) && !operand->is_accumulator();
  };
  return inst.eot || (inst.op >= Op::jmpi && inst.op <= Op::join) || inst.op == Op::pseudo_fence ||
         std::ranges::any_of(inst.operands, is_state);
}

class Scheduler {
 public:
  Scheduler(Kernel& kernel, unsigned register_limit)
      : kernel_(kernel),
        live_(find_live_ranges(kernel, File::grf)),
        list_(kFirstUnit + live_.intervals.size()),
        budget_(static_cast<int32_t>(register_limit - register_limit / 4)) {}

  bool run() {
    std::vector<int32_t> change(kernel_.blocks.size() + 1);
    const auto block_after = [&](uint32_t position) {
      return std::ranges::upper_bound(live_.blocks, position, {}, &backend::Interval::begin) -
             live_.blocks.begin();
    };
    for (const backend::Interval& interval : live_.intervals) {
      if (interval.empty()) continue;
      ++change[interval.begin ? block_after(interval.begin - 1) : 0];
      --change[block_after(interval.end - 1)];
    }
    bool progress = false;
    int32_t live_in = 0;
    for (Block* block : kernel_.blocks)
      progress |= schedule(*block, budget_ - (live_in += change[block->index]));
    return progress;
  }

 private:
  void access(const Declare& root, Bounds bounds, bool writes) {
    const auto use = [&](uint32_t resource, uint8_t weight) {
      writes ? list_.write(resource, weight) : list_.read(resource, weight);
    };
    if (root.file == File::address) use(kAddress, 0);
    if (root.arf == intel::Arf::accumulator) use(kAccumulator, 0);
    if (root.file == File::flag) {
      for (uint32_t word = bounds.left / 16; word <= bounds.right / 16; ++word)
        use(kFirstFlag + root.location / 16 + word, 0);
    }
    if (root.file != File::grf) return;
    const uint32_t first = live_.request_of(root).first_unit;
    for (uint32_t unit = first + (bounds.left >> live_.shift);
         unit <= first + (bounds.right >> live_.shift); ++unit) {
      const backend::Interval& interval = live_.intervals[unit];
      use(kFirstUnit + unit,
          writes ? interval.begin > positions_.begin : interval.end < positions_.end);
    }
  }

  void add(const Inst& inst) {
    const Timing timing = timing_of(kernel_.platform, inst);
    list_.add_node(timing.issue, timing.latency);
    const bool is_fixed = keeps_its_place(inst);
    const bool loads = inst.op == Op::send && only_loads(*kernel_.platform.device, inst.message);
    if (!is_fixed) list_.read(kOrder);
    if (loads) list_.read(kMemory);
    for_each_read(inst, [&](Slot, const Operand& operand) {
      access(*operand.root(), operand.bounds, inst.op == Op::lifetime_end);
    });
    for_each_pointee(inst, [&](const Declare& pointee, bool writes) {
      access(pointee, {0, pointee.size - 1}, writes);
    });
    for_each_write(
        inst, [&](Slot, const Operand& operand) { access(*operand.root(), operand.bounds, true); });
    if ((inst.op == Op::send && !loads) || inst.op == Op::barrier_wait ||
        inst.op == Op::fence_commit)
      list_.write(kMemory);
    if (is_fixed) list_.write(kOrder);
  }

  bool schedule(Block& block, int32_t spare_registers) {
    insts_.clear();
    for (Inst& inst : block.insts) insts_.push_back(&inst);
    if (insts_.size() < 3) return false;
    positions_ = live_.blocks[block.index];
    list_.begin_block();
    for (const Inst* inst : insts_) add(*inst);
    const std::span<const uint32_t> order = list_.schedule(spare_registers);
    block.insts.clear();
    for (const uint32_t index : order) block.insts.push_back(insts_[index]);
    return !std::ranges::is_sorted(order);
  }

  Kernel& kernel_;
  LiveRanges live_;
  backend::ListScheduler list_;
  int32_t budget_;
  backend::Interval positions_;
  std::vector<Inst*> insts_;
};

}  // namespace

bool schedule(Kernel& kernel, unsigned register_limit) {
  return Scheduler(kernel, register_limit).run();
}

uint64_t estimate_cycles(const Kernel& kernel) {
  const unsigned grf_bytes = kernel.platform.grf_bytes();
  const std::vector<uint8_t> depths = find_loop_depths(kernel);
  std::array<uint64_t, 256> ready{};
  const auto registers_of = [&](const Operand& operand) {
    const uint32_t first = (operand.root()->location + operand.bounds.left) / grf_bytes;
    const uint32_t last = (operand.root()->location + operand.bounds.right) / grf_bytes;
    return operand.is_grf() ? std::span(ready).subspan(first, last - first + 1)
                            : std::span<uint64_t>();
  };
  uint64_t now = 0;
  uint64_t total = 0;
  for (const Block* block : kernel.blocks) {
    const uint64_t start = now;
    for (const Inst& inst : block->insts) {
      for_each_read(inst, [&](Slot, const Operand& operand) {
        for (const uint64_t time : registers_of(operand)) now = std::max(now, time);
      });
      const Timing timing = timing_of(kernel.platform, inst);
      for_each_write(inst, [&](Slot, const Operand& operand) {
        std::ranges::fill(registers_of(operand), now + timing.latency);
      });
      now += timing.issue;
    }
    uint64_t cycles = now - start;
    for (unsigned depth = 0; depth < std::min<unsigned>(depths[block->index], 8); ++depth)
      cycles *= 10;
    total += cycles;
  }
  return total;
}

}  // namespace caprock::visa::g4
