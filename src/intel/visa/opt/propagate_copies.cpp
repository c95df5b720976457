#include <algorithm>
#include <bit>

#include "intel/visa/g4/def_use.h"
#include "intel/visa/opt/access_log.h"
#include "intel/visa/opt/constants.h"
#include "intel/visa/opt/opt.h"

namespace caprock::visa::g4 {
namespace {

bool is_copy(const Inst& inst) {
  if (inst.op != Op::mov || inst.saturate || inst.has(kPredicate) || inst.has(kCondMod))
    return false;
  const Operand& source = inst.src(0);
  const bool converts_floats =
      source.type != inst.dst().type && (is_float(source.type) || is_float(inst.dst().type));
  return inst.dst().is_grf() && !converts_floats &&
         (source.is_grf() ? source.region.is_linear()
                          : source.is_immediate() && !intel::is_vector_imm(source.type));
}

// The elements of a copy's source behind those that `use` reads, in the source's own type, and how
// far into each the use starts.
struct Origin {
  Operand elements;
  unsigned byte;
};

std::optional<Origin> find_origin(const Inst& copy, const Operand& use) {
  const Operand& dst = copy.dst();
  const Operand& source = copy.src(0);
  const uint32_t distance = use.bounds.left - dst.bounds.left;
  if (!use.region.is_linear() || use.pitch() % dst.pitch()) return std::nullopt;
  const unsigned stride = use.pitch() / dst.pitch() * source.stride();
  if (stride > 8) return std::nullopt;
  return Origin{source.from_channel(distance / dst.pitch()).with_region(Region::linear(stride)),
                distance % dst.pitch()};
}

// Whether the instruction computes the same from a narrower integer of the same value.
bool takes_narrow_source(const Inst& user, const Operand& use, const Operand& narrow) {
  if (use.modifier != Modifier::none || narrow.modifier != Modifier::none || is_float(use.type))
    return false;
  const bool keeps_value = is_signed_int(use.type) || !is_signed_int(narrow.type);
  const bool wraps = !user.saturate && !user.has(kCondMod) && !is_float(user.dst().type) &&
                     user.dst().size() <= use.size();
  if (user.op == Op::mov) return keeps_value || wraps;
  if (narrow.size() == 1 || !wraps) return false;
  if (use.size() == 8) return user.op == Op::shl && &use == &user.src(0);
  return user.op == Op::add || user.op == Op::add3 || user.op == Op::mul ||
         user.op == Op::pseudo_mad || user.op == Op::shl;
}

std::optional<Operand> with_modifiers(const Inst& user, const Operand& use, Operand source) {
  const bool wraps = !user.saturate && !user.has(kCondMod) && user.dst().size() <= use.size() &&
                     !is_float(user.dst().type) &&
                     (user.op == Op::add || user.op == Op::add3 || user.op == Op::mov) &&
                     use.modifier <= Modifier::negate;
  if (use.type != source.type || !has_trait(user.op, Trait::modifiers) ||
      !(is_float(use.type) || wraps))
    return std::nullopt;
  if (use.modifier >= Modifier::abs) return source.modified(use.modifier);
  return use.modifier == Modifier::negate ? source.negated() : source;
}

// What `use` becomes once it reads the copy's source.
std::optional<Operand> look_through(const Inst& copy, const Inst& user, const Operand& use) {
  const Operand& dst = copy.dst();
  const Operand& source = copy.src(0);
  if (!dst.bounds.contains(use.bounds)) return std::nullopt;
  if (copy.is_raw_move() && source.is_grf() && dst.is_dense &&
      source.bounds.size() == dst.bounds.size()) {
    Operand moved = use;
    moved.base = source.base;
    moved.offset = source.offset + use.bounds.left - dst.bounds.left;
    moved.is_exposed = source.is_exposed;
    if (moved.root_offset() % use.size() == 0) return moved;
  }
  if (!is_alu(user.op)) return std::nullopt;

  const std::optional<Origin> origin = find_origin(copy, use);
  if (!origin || origin->byte + use.size() > dst.size()) return std::nullopt;
  Operand elements = origin->elements;
  if (elements.is_immediate()) {
    if (use.modifier != Modifier::none) return std::nullopt;
    elements = immediate(dst.type, elements.integer());
  }
  if (elements.modifier != Modifier::none)
    return dst.type == source.type ? with_modifiers(user, use, elements) : std::nullopt;
  if (origin->byte + use.size() <= elements.size())
    return elements.piece(use.type, origin->byte / use.size()).modified(use.modifier);
  if (use.size() == dst.size() && takes_narrow_source(user, use, elements)) return elements;
  return std::nullopt;
}

bool takes_immediate(const Inst& user, Slot slot, const Operand& constant) {
  if (user.op == Op::mov) return constant.type != Type::bf;
  const auto is_constant = [](const Operand* source) { return source->is_constant(); };
  const bool has_one = std::ranges::any_of(user.sources(), is_constant);
  if (user.op == Op::add3 || user.op == Op::pseudo_mad) return !has_one && narrowed(constant, 2);
  if (user.op == Op::math || user.sources().size() != 2 || constant.type == Type::bf) return false;
  if (has_one)
    return !user.saturate && !user.has(kCondMod) &&
           fold(user.op, user.dst().type, constant, user.src(1 - slot));
  if (constant.size() == 8 && !narrowed(constant, 4)) return false;
  return slot == kSrc1 || has_trait(user.op, Trait::commutes) || user.op == Op::cmp ||
         user.op == Op::sel;
}

// Hardware conformity would only put the move back.
bool takes(const Kernel& kernel, const Inst& user, Slot slot, const Operand& source) {
  const Operand& use = *user.operands[slot];
  if (source.is_immediate()) return takes_immediate(user, slot, source);
  const unsigned grf_bytes = kernel.platform.grf_bytes();
  const bool keeps_offset = source.root_offset() % grf_bytes == use.root_offset() % grf_bytes;
  if (user.op == Op::send) {
    const Operand& other = user.src(1 - slot);
    return keeps_offset && !user.eot && !(other.is_grf() && other.root() == source.root());
  }
  if (source.is_scalar() || (keeps_offset && source.region == use.region)) return true;
  const bool keeps_layout = kernel.platform.device->has_aligned_float_regions &&
                            !user.is_raw_move() &&
                            (is_float(user.dst().type) || execution_bytes(user) == 8);
  return !keeps_layout && user.sources().size() < 3 && user.op != Op::math && user.op != Op::mulh &&
         user.op != Op::madw;
}

bool propagate(Kernel& kernel, const AccessLog& log, Inst& user, Slot slot) {
  const Operand& use = *user.operands[slot];
  if (!use.is_grf() || use.mme) return false;
  Inst* copy = sole_def(user, slot);
  if (!copy || !is_copy(*copy)) return false;
  const Operand& source = copy->src(0);
  if (source.is_grf() && source.root() == copy->dst().root() &&
      source.bounds.overlaps(copy->dst().bounds))
    return false;
  const std::optional<Operand> replacement = look_through(*copy, user, use);
  if (!replacement || !takes(kernel, user, slot, *replacement) ||
      log.is_written_after(source, *copy))
    return false;
  replace_source(kernel, user, slot, {*replacement, copy->first_def, kSrc0});
  if (is_dead(*copy)) remove_with_edges(*copy);
  return true;
}

}  // namespace

bool propagate_copies(Kernel& kernel) {
  AccessLog log(kernel);
  return log.walk([&](Inst& user) {
    if (!user.first_def || (!is_alu(user.op) && user.op != Op::send)) return false;
    bool progress = false;
    for (unsigned i = 0; i < user.sources().size(); ++i)
      progress |= propagate(kernel, log, user, source_slot(i));
    return progress;
  });
}

}  // namespace caprock::visa::g4
