#include "nouveau/sim/warp.h"

#include <algorithm>
#include <bit>

#include "nouveau/isa/codec.h"

namespace caprock::nouveau {
namespace {

constexpr unsigned kStepsInTurn = 4096;

}  // namespace

Warp::Warp(const Machine& machine)
    : machine_(machine),
      registers_(machine.launch.registers),
      uniforms_(kZeroUniform),
      local_(size_t{align_up(machine.launch.local_bytes, 4U)} * kWarpSize) {}

void Warp::start(uint32_t first_lane, LaneMask lanes, LaneMask helpers, sim::Profile& profile) {
  profile_ = &profile;
  first_lane_ = first_lane;
  launched_ = alive_ = lanes;
  helpers_ = helpers;
  std::ranges::fill(registers_, Lanes{});
  for (Lanes& uniform : uniforms_) uniform.known = 0;
  std::ranges::fill(local_, 0);
  local_known_.assign(local_.size() / (4 * kWarpSize), kAllLanes);
  predicates_ = {};
  barriers_ = {};
  group_ = {lanes};
  others_.clear();
  executed_ = 0;
  stray_constant_.reset();

  const std::array<uint32_t, 3>& size = machine_.program.workgroup_size;
  const uint64_t in_workgroup = machine_.settings.trace_lane.value_or(UINT64_MAX) -
                                workgroup_.index * size[0] * size[1] * size[2];
  const uint64_t lane = in_workgroup - first_lane;
  traced_ =
      machine_.settings.trace_lane && machine_.settings.trace && lane < kWarpSize ? 1U << lane : 0;
}

void Warp::join_workgroup(const sim::Workgroup& group, std::span<uint8_t> shared) {
  workgroup_ = group;
  shared_ = shared;
}

Warp::Status Warp::run() {
  uint32_t index = 0;
  try {
    for (unsigned turn = 0; turn < kStepsInTurn; ++turn) {
      const bool may_merge = machine_.launch.relies_on_reconvergence && !others_.empty();
      if ((!group_.lanes || may_merge) && !pick_group())
        return alive_ ? Status::at_barrier : Status::done;
      if (group_.next >= machine_.steps.size())
        sim::fault(sim::FaultKind::bad_instruction, "the program runs past its end");
      index = group_.next++;
      if (++executed_ > machine_.settings.step_limit)
        sim::fault_step_limit(machine_.settings.step_limit);
      issue(machine_.steps[index]);
      if (enabled_ & traced_) trace(machine_.steps[index], index);
    }
  } catch (sim::Fault& fault) {
    fault.locate(place(index));
    throw;
  }
  return Status::running;
}

void Warp::issue(const Step& step) {
  step_ = &step;
  if (!step.defect.empty()) sim::fault(step.defect_kind, "{}", step.defect);
  const Flags guard = read(step.guard, step.is_uniform && step.op != Opcode::voteu);
  enabled_ = group_.lanes & guard.set;
  ++profile_->instructions;
  profile_->lane_instructions += std::popcount(enabled_);
  require_known(guard.known, group_.lanes & ~helpers_, "a guard");
  if (enabled_) execute(step);
}

void Warp::execute(const Step& step) {
  using enum Opcode;
  switch (step.action) {
    case fadd:
    case fmul:
    case ffma: return run_float(step);
    case dadd:
    case dmul:
    case dfma: return run_double(step);
    case hadd2:
    case hmul2:
    case hfma2:
    case hfma2_mma:
    case f2fp: return run_half(step);
    case mufu: return run_math(step);
    case fmnmx:
    case fsel: return run_float_select(step);
    case fset:
    case fsetp:
    case dsetp:
    case fchk: return run_float_compare(step);
    case fswzadd: return run_quad_add(step);
    case f2f:
    case f2i:
    case i2f:
    case frnd: return run_conversion(step);
    case iadd3:
    case viadd: return run_add(step);
    case imad:
    case imad_wide:
    case imad_hi: return run_multiply(step);
    case lea: return run_lea(step);
    case isetp: return run_compare(step);
    case idp:
    case iabs:
    case vabsdiff:
    case lop3:
    case shf:
    case prmt:
    case bmsk:
    case sgxt:
    case flo:
    case brev:
    case popc: return run_bits(step);
    case sel:
    case imnmx: return run_select(step);
    case mov: return write(step.d, read(step.second));
    case r2ur: {
      const Lanes value = read(step.first);
      const unsigned lane = std::countr_zero(enabled_);
      return write(step.d, Lanes::splat(value[lane], value.known >> lane & 1 ? kAllLanes : 0));
    }
    case plop3: return run_predicate_logic(step);
    case p2r:
    case r2p: return run_predicate_transfer(step);
    case shfl: return run_shuffle(step);
    case vote: return run_vote(step);
    case redux: return run_reduction(step);
    case s2r: return run_special(step);
    case ldc: return run_constant_load(step);
    case ldg:
    case ld:
    case ldl:
    case lds: return run_load(step);
    case stg:
    case st:
    case stl:
    case sts: return run_store(step);
    case atomg:
    case atomg_cas:
    case red:
    case atoms:
    case atoms_cas: return run_atomic(step);
    case ald: return run_load_attribute(step);
    case ast: return run_store_attribute(step);
    case ipa: return run_interpolate(step);
    case pixld: return run_pixel(step);
    case tex:
    case tld:
    case tld4:
    case tmml:
    case txd: return run_texture(step);
    case txq: return run_texture_query(step);
    case suld:
    case sust:
    case suatom:
    case suatom_cas: return run_surface(step);
    default: return run_flow(step);
  }
}

std::string Warp::place(uint32_t index) const {
  if (index >= machine_.steps.size()) return "the start";
  const uint32_t address = index * kInstBytes;
  std::string text = fmt::format("{:#06x} ({})", address,
                                 disassemble(machine_.chip, machine_.steps[index], address));
  if (machine_.work.dispatch)
    text +=
        fmt::format(", workgroup {},{},{}", workgroup_.id[0], workgroup_.id[1], workgroup_.id[2]);
  return text + fmt::format(", warp {}", first_lane_ / kWarpSize);
}

void Warp::trace(const Step& step, uint32_t index) const {
  const unsigned lane = std::countr_zero(traced_);
  std::string line = fmt::format("{:#06x}  {:<48}", index * kInstBytes,
                                 disassemble(machine_.chip, step, index * kInstBytes));
  for (const RegisterAccess& access : register_accesses(step)) {
    if (access.role != RegisterAccess::Role::write) continue;
    for (uint16_t r = access.first; r < access.first + access.count; ++r) {
      if (r >= kFirstPredicate)
        line += fmt::format(" {}={:d}", register_name(r), predicates_[r - kFirstPredicate][lane]);
      else
        line +=
            fmt::format(" {}={:#010x}", register_name(r),
                        (r >= kFirstUniform ? uniforms_[r - kFirstUniform] : registers_[r])[lane]);
    }
  }
  line.erase(line.find_last_not_of(' ') + 1);
  machine_.settings.trace(line);
}

bool Warp::read_constant(uint32_t bank, uint64_t offset, void* destination, uint32_t size) {
  if (machine_.banks.read(bank, offset, destination, size)) return true;
  stray_constant_ = {bank, offset};
  return false;
}

Lanes Warp::read(const SlotOperand& operand, unsigned word) {
  switch (operand.kind) {
    case OperandKind::gpr:
      return operand.index == kZeroRegister ? Lanes::splat(0) : registers_[operand.index + word];
    case OperandKind::uniform:
      return operand.index == kZeroUniform ? Lanes::splat(0) : uniforms_[operand.index + word];
    case OperandKind::immediate:
      // A double's immediate is its upper half.
      return Lanes::splat(word + 1 == operand.count ? step_->imm : 0);
    case OperandKind::constant: {
      uint32_t value = 0;
      const bool inside =
          read_constant(step_->bank, (step_->offset & 0xffff) + 4 * word, &value, 4);
      return Lanes::splat(value, inside ? kAllLanes : 0);
    }
    default: return Lanes::splat(0);
  }
}

WideLanes Warp::read_wide(const SlotOperand& operand) {
  const Lanes low = read(operand);
  const Lanes high = operand.count > 1 ? read(operand, 1) : Lanes::splat(0);
  WideLanes value{{}, low.known & high.known};
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    value[lane] = uint64_t{high[lane]} << 32 | low[lane];
  return value;
}

Flags Warp::read(Predicate predicate, bool uniform) const {
  Flags flags = predicate.index == kTruePredicate ? Flags{kAllLanes, kAllLanes}
                                                  : predicates_[predicate.index + 8 * uniform];
  if (predicate.negate) flags.set = ~flags.set;
  return flags;
}

void Warp::write(const SlotOperand& operand, const Lanes& value, unsigned word) {
  if (operand.kind == OperandKind::uniform) {
    const unsigned lane = std::countr_zero(enabled_);
    if (operand.index != kZeroUniform)
      uniforms_[operand.index + word] =
          Lanes::splat(value[lane], value.known >> lane & 1 ? kAllLanes : 0);
    return;
  }
  if (operand.index == kZeroRegister) return;
  Lanes& target = registers_[operand.index + word];
  target.known = (target.known & ~enabled_) | (value.known & enabled_);
  if (enabled_ == kAllLanes) {
    target.words = value.words;
    return;
  }
  for (unsigned lane : set_bits(enabled_)) target[lane] = value[lane];
}

void Warp::write(const SlotOperand& operand, const WideLanes& value) {
  for (unsigned word = 0; word < operand.count; ++word) {
    Lanes half{{}, value.known};
    for (unsigned lane = 0; lane < kWarpSize; ++lane) half[lane] = value[lane] >> 32 * word;
    write(operand, half, word);
  }
}

void Warp::write_predicate(uint8_t index, Flags value) {
  if (index == kTruePredicate) return;
  if (step_->is_uniform) {
    predicates_[index + 8] = {value.set & enabled_ ? kAllLanes : 0,
                              value.known & enabled_ ? kAllLanes : 0};
    return;
  }
  Flags& target = predicates_[index];
  target = {(target.set & ~enabled_) | (value.set & enabled_),
            (target.known & ~enabled_) | (value.known & enabled_)};
}

void Warp::require_known(LaneMask known, LaneMask lanes, std::string_view what) const {
  const LaneMask poisoned = lanes & ~known;
  if (!poisoned || !machine_.settings.strict || machine_.launch.reads_unwritten_registers) return;
  if (stray_constant_)
    machine_.banks.fault_outside(stray_constant_->first, stray_constant_->second);
  sim::fault(sim::FaultKind::poison, "in lane {}, {} comes from a register that was never written",
             std::countr_zero(poisoned), what);
}

}  // namespace caprock::nouveau
