#include "nouveau/isa/operands.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "util/bits.h"

namespace caprock::nouveau {
namespace {

unsigned atomic_words(const Inst& inst) {
  const AtomicType type = inst.atomic_type;
  return type == AtomicType::u64 || type == AtomicType::s64 || type == AtomicType::f64 ? 2 : 1;
}

unsigned texture_words(const Inst& inst, Slot slot) {
  const unsigned results = std::popcount(inst.mask);
  if (slot == Slot::d) return std::min(results, 2U);
  if (slot == Slot::d2) return std::max(results, 2U) - 2;
  const unsigned handle = inst.is_bindless();
  const Opcode op = inst.runs_as();
  if (op == Opcode::txq) return handle + (inst.query == TextureQuery::dimension);
  if (op == Opcode::txd) {
    return slot == Slot::a ? handle + axes(inst.dim) + (is_array(inst.dim) || inst.has_offset)
                           : 2 * axes(inst.dim);
  }
  if (slot == Slot::a) return axes(inst.dim) + is_array(inst.dim);
  const bool has_lod = inst.lod == LodMode::lb || inst.lod == LodMode::ll;
  return handle + inst.has_sample + has_lod + inst.has_offset + inst.has_reference;
}

unsigned surface_words(const Inst& inst, Slot slot) {
  constexpr uint8_t kCoordinates[] = {1, 1, 2, 2, 3, 3};
  if (slot == Slot::coordinates) return kCoordinates[static_cast<int>(inst.surface_dim)];
  if (slot == Slot::c) return 1;
  if (inst.op == Opcode::suld || inst.op == Opcode::sust) return std::popcount(inst.mask);
  return atomic_words(inst) * (slot == Slot::b && inst.op == Opcode::suatom_cas ? 2 : 1);
}

unsigned words_in(const Inst& inst, const OpcodeInfo& info, Slot slot) {
  if (slot == Slot::address)
    return inst.is_64bit && (!inst.reads_uniform || inst.has_wide_register) ? 2 : 1;
  switch (info.layout) {
    case Layout::float_:
    case Layout::float_compare: return info.number == Number::f64 ? 2 : 1;
    case Layout::multiply:
      if (inst.runs_as() == Opcode::imad) return 1;
      return slot == Slot::c || (slot == Slot::d && inst.op != Opcode::imad_hi) ? 2 : 1;
    case Layout::to_float:
    case Layout::to_int:
      return (slot == Slot::d ? inst.result_log2 : inst.source_log2) == 3 ? 2 : 1;
    case Layout::special: return inst.is_64bit ? 2 : 1;
    case Layout::branch: return 2;
    case Layout::texture:
    case Layout::texture_query: return texture_words(inst, slot);
    case Layout::surface: return surface_words(inst, slot);
    case Layout::load_attribute:
    case Layout::store_attribute: return inst.components;
    case Layout::atomic:
    case Layout::reduce:
    case Layout::shared_atomic: return atomic_words(inst);
    default: return slot == Slot::indexed_constant ? 1 : div_round_up(access_bytes(inst.size), 4U);
  }
}

OperandKind kind_of_b(Form form) {
  if (form == Form::rir) return OperandKind::immediate;
  if (form == Form::rcr) return OperandKind::constant;
  return form == Form::rur ? OperandKind::uniform : OperandKind::gpr;
}

OperandKind kind_of_c(Form form) {
  if (form == Form::rri) return OperandKind::immediate;
  if (form == Form::rrc) return OperandKind::constant;
  return form == Form::rru ? OperandKind::uniform : OperandKind::gpr;
}

class SlotReader {
 public:
  explicit SlotReader(const Inst& inst) : inst_(inst), info_(inst.info()) {}

  SlotOperand read(Slot slot) const {
    switch (slot) {
      case Slot::d:
      case Slot::d_if: return result();
      case Slot::d2: return source(slot, inst_.c, OperandKind::gpr);
      case Slot::pd0:
      case Slot::pd0_if: return predicate({inst_.pd[0]}, is_uniform());
      case Slot::pd1:
      case Slot::pd1_if: return predicate({inst_.pd[1]}, is_uniform());
      case Slot::a:
      case Slot::address:
      case Slot::indexed_constant:
      case Slot::coordinates: return source(slot, inst_.a, OperandKind::gpr);
      case Slot::b_if: return optional_b();
      case Slot::b: return second();
      case Slot::c: return third();
      case Slot::c_if: return inst_.high && !inst_.is_signed ? third() : SlotOperand{};
      case Slot::b_or_c: return inst_.swaps_sources() ? third() : second();
      case Slot::ps0:
      case Slot::ps0_if: return predicate(inst_.ps[0], is_uniform() && inst_.op != Opcode::voteu);
      case Slot::ps1: return predicate(inst_.ps[1], is_uniform());
      case Slot::ps2: return predicate(inst_.ps[2], is_uniform() || inst_.reads_uniform);
      case Slot::carry0:
      case Slot::carry1:
        if (!inst_.extended) return {};
        return predicate(inst_.ps[slot == Slot::carry1], is_uniform());
      case Slot::all_predicates_in:
      case Slot::all_predicates_out: return {predicate({}, is_uniform()).kind, 0, kTruePredicate};
      case Slot::shuffle_lane: return inst_.has_immediate_lane() ? SlotOperand{} : second();
      case Slot::shuffle_bounds: return inst_.has_immediate_bounds() ? SlotOperand{} : third();
      default: return {};
    }
  }

 private:
  bool is_uniform() const { return info_.unit == Unit::uniform; }

  static SlotOperand predicate(Predicate p, bool uniform) {
    return {uniform ? OperandKind::uniform_predicate : OperandKind::predicate, p.index, 1,
            p.negate};
  }

  SlotOperand result() const {
    const bool uniform = is_uniform() || inst_.op == Opcode::s2ur || inst_.op == Opcode::r2ur ||
                         inst_.op == Opcode::redux;
    return {uniform ? OperandKind::uniform : OperandKind::gpr, inst_.rd,
            static_cast<uint8_t>(words_in(inst_, info_, Slot::d))};
  }

  SlotOperand source(Slot slot, const Source& source, OperandKind kind) const {
    if (kind == OperandKind::gpr && is_uniform() && inst_.op != Opcode::uldc)
      kind = OperandKind::uniform;
    const auto words = static_cast<uint8_t>(words_in(inst_, info_, slot));
    return {kind, source.reg, words, source.neg, source.abs, source.select};
  }

  SlotOperand second() const {
    const bool varies = has_source_forms(info_.layout) || info_.layout == Layout::warp_sync;
    return source(Slot::b, inst_.b, varies ? kind_of_b(inst_.form) : OperandKind::gpr);
  }

  SlotOperand third() const {
    const bool varies = has_source_forms(info_.layout);
    return source(Slot::c, inst_.c, varies ? kind_of_c(inst_.form) : OperandKind::gpr);
  }

  SlotOperand optional_b() const {
    if (inst_.op == Opcode::atoms && inst_.atomic == AtomicOp::count) return {};
    if (inst_.op == Opcode::ipa && inst_.place != SamplePlace::offset) return {};
    const SlotOperand operand = second();
    return operand.count ? operand : SlotOperand{};
  }

  const Inst& inst_;
  const OpcodeInfo& info_;
};

void add_access(RegisterAccesses& accesses, const SlotOperand& operand, RegisterAccess::Role role) {
  uint16_t base = 0;
  uint8_t zero = kTruePredicate;
  switch (operand.kind) {
    case OperandKind::gpr: zero = kZeroRegister; break;
    case OperandKind::uniform:
      base = kFirstUniform;
      zero = kZeroUniform;
      break;
    case OperandKind::predicate: base = kFirstPredicate; break;
    case OperandKind::uniform_predicate: base = kFirstUniformPredicate; break;
    default: return;
  }
  if (operand.index != zero && operand.count)
    accesses.push_back({static_cast<uint16_t>(base + operand.index), operand.count, role});
}

bool has_uniform_base(const Inst& inst, const OpcodeInfo& info) {
  return inst.reads_uniform && (info.unit == Unit::memory || info.unit == Unit::shared);
}

}  // namespace

SlotOperand operand_in(const Inst& inst, Slot slot) { return SlotReader(inst).read(slot); }

std::string register_name(uint16_t flat) {
  if (flat >= kFirstUniformPredicate) return fmt::format("UP{}", flat - kFirstUniformPredicate);
  if (flat >= kFirstPredicate) return fmt::format("P{}", flat - kFirstPredicate);
  if (flat >= kFirstUniform) return fmt::format("UR{}", flat - kFirstUniform);
  return fmt::format("R{}", flat);
}

RegisterAccesses register_accesses(const Inst& inst) {
  using Role = RegisterAccess::Role;
  const OpcodeInfo& info = inst.info();
  const SlotReader reader(inst);
  RegisterAccesses accesses;
  const bool uniform = info.unit == Unit::uniform && inst.op != Opcode::voteu;
  add_access(accesses,
             {uniform ? OperandKind::uniform_predicate : OperandKind::predicate, inst.guard.index},
             Role::guard);
  for (Slot slot : info.slots) {
    if (slot == Slot::none) break;
    const Role role = is_result(slot) ? Role::write : Role::read;
    const SlotOperand operand = reader.read(slot);
    const bool is_masked = (slot == Slot::all_predicates_in || slot == Slot::all_predicates_out) &&
                           inst.form == Form::rir;
    if (!is_masked) add_access(accesses, operand, role);
    for (const unsigned index : set_bits(is_masked ? inst.imm & low_bits(kTruePredicate) : 0))
      add_access(accesses, {operand.kind, static_cast<uint8_t>(index)}, role);
  }
  if (has_uniform_base(inst, info)) {
    const uint8_t words = inst.is_64bit ? 2 : 1;
    add_access(accesses, {OperandKind::uniform, inst.ur, words}, Role::read);
  }
  return accesses;
}

const char* misplaced_registers(const Inst& inst) {
  const OpcodeInfo& info = inst.info();
  if (has_uniform_base(inst, info) && inst.is_64bit && inst.ur != kZeroUniform &&
      (inst.ur % 2 || inst.ur + 2 > kZeroUniform))
    return "a register vector is misaligned";
  for (Slot slot : info.slots) {
    const SlotOperand operand = operand_in(inst, slot);
    if (operand.kind != OperandKind::gpr && operand.kind != OperandKind::uniform) continue;
    const unsigned zero = operand.kind == OperandKind::gpr ? kZeroRegister : kZeroUniform;
    if (operand.count > 4) return "an operand needs more than four registers";
    if (operand.index == zero || operand.count == 0) continue;
    if (operand.index + operand.count > zero) return "registers run past the end of their file";
    if (operand.index % vector_alignment(operand.count)) return "a register vector is misaligned";
  }
  return nullptr;
}

}  // namespace caprock::nouveau
