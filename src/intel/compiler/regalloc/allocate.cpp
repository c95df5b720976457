// Linear scan, trying in turn: spread out, packed, packed in the order before scheduling, and then
// spilling with ever more room to spare.
#include <algorithm>
#include <vector>

#include "compiler/backend/linear_scan.h"
#include "intel/compiler/ir/logical.h"
#include "intel/compiler/passes.h"
#include "intel/compiler/performance.h"
#include "intel/compiler/regalloc/spill.h"
#include "util/diagnostic.h"

namespace caprock::brw {
namespace {

using backend::Placement;
using backend::RegisterRequest;

// The checker compares these names with what the registers turn out to hold. What a spill or fill
// moves keeps the name that it has elsewhere.
void name_values(Shader& shader) {
  for (Inst* inst : shader.insts) {
    const bool stores = inst->has_side_effects;
    const Reg* moved = inst->spill_slot == Inst::kNoSlot ? nullptr
                       : stores                          ? &inst->src[send::kPayload1]
                                                         : &inst->dst;
    const auto name = [moved](Reg& reg) {
      if (!reg.is_vgrf() || reg.value != Reg::kNoValue || &reg == moved) return;
      reg.value = reg.nr;
      reg.value_offset = reg.offset;
    };
    name(inst->dst);
    for (Reg& src : inst->srcs()) name(src);
  }
}

// One try at one order of the instructions.
class Attempt {
 public:
  explicit Attempt(Shader& shader)
      : shader_(shader),
        units_(shader),
        intervals_(live_intervals(shader, units_)),
        peak_(std::ranges::max(register_pressure(shader, units_, intervals_))),
        available_(available_registers(shader)) {
    const unsigned count = shader.device.grf_count;
    file_ = {count, {}, shader.device.grf_bytes / Vgrf::kSmallBytes};
    if (available_ < count) {
      const unsigned payload = end_of_payload(shader);
      file_.forbidden = {payload, payload + count - available_};
    }
    make_requests();
  }

  bool allocate(Placement placement) {
    if (peak_ > available_) return false;
    const auto assignments = backend::allocate_registers(requests_, intervals_, file_, placement);
    if (assignments.empty() && !requests_.empty()) return false;
    shader_.max_live_registers = peak_;
    shader_.cycles = estimate_cycles(shader_, units_).total;

    const unsigned grf = shader_.device.grf_bytes;
    const auto assign = [&](Reg& reg) {
      if (!reg.is_vgrf()) return;
      const backend::RegisterAssignment place = assignments[reg.nr];
      reg.file = File::grf;
      reg.nr = place.first_register + reg.offset / grf;
      reg.offset = reg.offset % grf + place.slot * Vgrf::kSmallBytes;
    };
    for (Inst* inst : shader_.insts) {
      assign(inst->dst);
      for (Reg& src : inst->srcs()) assign(src);
    }
    return true;
  }

  // Returns whether there was anything to spill.
  bool spill(unsigned slack) {
    find_spill_costs();
    const std::vector<uint32_t> victims = backend::choose_spills(
        requests_, intervals_, file_, available_ - std::min(slack, available_));
    if (victims.empty()) return false;
    spill_registers(shader_, victims, backend::assign_spill_slots(victims, requests_, intervals_));
    if (kValidatorsBuilt) name_values(shader_);
    return true;
  }

 private:
  void make_requests() {
    requests_.reserve(shader_.vgrfs.size());
    for (uint32_t nr = 0; nr < shader_.vgrfs.size(); ++nr) {
      const Vgrf& vgrf = shader_.vgrfs[nr];
      requests_.push_back(
          {.first_unit = units_.first_of(nr),
           .units = units_.first_of(nr + 1) - units_.first_of(nr),
           .fixed_register = vgrf.is_pinned() ? vgrf.fixed_register : RegisterRequest::kAnywhere,
           .is_small = vgrf.bytes <= Vgrf::kSmallBytes});
    }
    // The next thread's payload may arrive while the last message is still being read.
    if (shader_.insts.empty() || !shader_.insts.back()->eot) return;
    uint32_t top = file_.count;
    for (const Reg& src : shader_.insts.back()->srcs()) {
      if (!src.is_vgrf()) continue;
      RegisterRequest& request = requests_[src.nr];
      if (request.fixed_register == RegisterRequest::kAnywhere && request.units <= top)
        request.fixed_register = top -= request.units;
    }
  }

  void find_spill_costs() {
    for (RegisterRequest& request : requests_) request.spill_cost = 0;
    unsigned depth = 0;
    for (const Inst* inst : shader_.insts) {
      depth += (inst->opcode == Opcode::do_) - (inst->opcode == Opcode::while_);
      const float weight = loop_weight(depth);
      if (inst->dst.is_vgrf()) requests_[inst->dst.nr].spill_cost += weight;
      for (const Reg& src : inst->srcs())
        if (src.is_vgrf()) requests_[src.nr].spill_cost += weight;
    }
    for (uint32_t nr = 0; nr < requests_.size(); ++nr)
      if (shader_.vgrfs[nr].is_pinned() || shader_.vgrfs[nr].is_spill_temporary)
        requests_[nr].spill_cost = RegisterRequest::kNeverSpill;
  }

  Shader& shader_;
  Units units_;
  std::vector<backend::Interval> intervals_;
  unsigned peak_;
  unsigned available_;
  backend::RegisterFile file_;
  std::vector<RegisterRequest> requests_;
};

void allocate_with_spills(Shader& shader) {
  const unsigned step = shader.dispatch_width * 4 / shader.device.grf_bytes;
  for (unsigned slack = 3 * step;; slack += slack / 2 + 1) {
    Attempt attempt(shader);
    if (attempt.allocate(Placement::tight)) return;
    if (attempt.spill(slack) || slack < shader.device.grf_count) continue;
    // All is spilled, and one instruction still needs more than the limit.
    if (available_registers(shader) == shader.device.grf_count)
      fail_unsupported("an instruction that needs more registers than the thread's payload leaves");
    shader.register_limit += 2 * step;
    slack = shader.device.grf_count;
  }
}

}  // namespace

bool allocate_registers(Shader& shader, AllocationOptions options) {
  if (kValidatorsBuilt || options.name_values) name_values(shader);
  if (options.spill_all) Attempt(shader).spill(shader.device.grf_count);
  Attempt first(shader);
  if (!first.allocate(Placement::spread) && !first.allocate(Placement::tight)) {
    if (!options.frugal_order.empty() && !options.spill_all)
      shader.replace_insts(std::move(options.frugal_order));
    allocate_with_spills(shader);
  }
  shader.phase = Phase::after_regalloc;
  return true;
}

}  // namespace caprock::brw
