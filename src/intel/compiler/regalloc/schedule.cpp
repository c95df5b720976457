// Orders each block to hide latency, before registers are allocated.
#include <algorithm>
#include <vector>

#include "compiler/backend/list_scheduler.h"
#include "intel/compiler/passes.h"
#include "intel/compiler/performance.h"

namespace caprock::brw {
namespace {

// Left free for the gaps between runs of registers.
constexpr int kSlackRegisters = 20;

// What instructions depend on beside virtual registers, as bits.
constexpr unsigned kFlagBits = 16;
constexpr uint32_t kAccumulator = 1 << kFlagBits;
constexpr uint32_t kAddress = kAccumulator << 1;
constexpr uint32_t kFloatMode = kAddress << 1;
constexpr unsigned kFirstMemoryBit = kFlagBits + 3;
constexpr unsigned kStateBits = kFirstMemoryBit + 4;

struct State {
  uint32_t read = 0;
  uint32_t written = 0;
};

State state_of(const Inst& inst, bool mode_changes) {
  State state{inst.flags_read() & (kAccumulator - 1), inst.flags_written() & (kAccumulator - 1)};
  if (inst.opcode == Opcode::mac || inst.opcode == Opcode::mach) state.read |= kAccumulator;
  if (inst.writes_accumulator()) state.written |= kAccumulator;
  for (const Reg& src : inst.srcs()) {
    if (src.file == File::address) state.read |= kAddress;
    if (src.is(Arf::accumulator)) state.read |= kAccumulator;
  }
  if (inst.dst.file == File::address || inst.opcode == Opcode::mov_indirect)
    state.written |= kAddress;
  if (mode_changes) (inst.dst.is(Arf::control) ? state.written : state.read) |= kFloatMode;
  (inst.has_side_effects ? state.written : state.read) |= static_cast<uint32_t>(inst.memory)
                                                          << kFirstMemoryBit;
  return state;
}

class Scheduler {
 public:
  explicit Scheduler(Shader& shader)
      : shader_(shader),
        units_(shader),
        intervals_(live_intervals(shader, units_)),
        pressure_(register_pressure(shader, units_, intervals_)),
        list_(units_.count() + kStateBits),
        budget_(static_cast<int>(available_registers(shader)) - kSlackRegisters),
        mode_changes_(std::ranges::any_of(
            shader.insts, [](const Inst* inst) { return inst->dst.is(Arf::control); })) {}

  bool run() {
    bool progress = false;
    uint32_t begin = 0;
    for (uint32_t ip = 0; ip <= shader_.insts.size(); ++ip) {
      if (ip < shader_.insts.size() && !is_control_flow(shader_.insts[ip]->opcode) &&
          !shader_.insts[ip]->eot)
        continue;
      if (ip - begin > 2) progress |= schedule(begin, ip);
      begin = ip + 1;
    }
    return progress;
  }

 private:
  bool schedule(uint32_t begin, uint32_t end) {
    const backend::Interval span{read_position(begin), read_position(end)};
    const auto pressure = std::span(pressure_).subspan(span.begin, span.end - span.begin);
    const int peak = std::ranges::max(pressure);
    if (peak >= budget_) return false;

    const auto insts = std::span(shader_.insts).subspan(begin, end - begin);
    list_.begin_block();
    for (const Inst* inst : insts) add(*inst, span);
    // What is hoisted stays live through the peak that the present order has yet to climb.
    const int start = pressure.front();
    const std::span<const uint32_t> order = list_.schedule(budget_ - start - (peak - start) / 2);
    if (std::ranges::is_sorted(order)) return false;
    before_.assign(insts.begin(), insts.end());
    for (size_t i = 0; i < order.size(); ++i) insts[i] = before_[order[i]];
    return true;
  }

  void add(const Inst& inst, const backend::Interval& span) {
    const State state = state_of(inst, mode_changes_);
    list_.add_node(issue_cycles(inst, shader_.device.grf_bytes), latency(inst));
    units_.for_each_read(
        inst, [&](uint32_t unit) { list_.read(unit, intervals_[unit].end <= span.end); });
    for (unsigned bit : set_bits(state.read)) list_.read(units_.count() + bit);
    units_.for_each_written(
        inst, [&](uint32_t unit) { list_.write(unit, intervals_[unit].begin >= span.begin); });
    for (unsigned bit : set_bits(state.written)) list_.write(units_.count() + bit);
  }

  Shader& shader_;
  Units units_;
  std::vector<backend::Interval> intervals_;
  std::vector<uint32_t> pressure_;
  backend::ListScheduler list_;
  int budget_;
  bool mode_changes_;
  std::vector<Inst*> before_;
};

}  // namespace

bool schedule_instructions(Shader& shader) { return Scheduler(shader).run(); }

}  // namespace caprock::brw
