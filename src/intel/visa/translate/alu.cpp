#include <algorithm>
#include <utility>

#include "intel/visa/translate/translator.h"
#include "util/lexer.h"

namespace caprock::visa {
namespace {

using intel::CondMod;
using intel::MathFunction;

// The opcodes that G4 has with the same operands.
std::optional<g4::Op> counterpart(Op op) {
  switch (op) {
    case Op::add: return g4::Op::add;
    case Op::avg: return g4::Op::avg;
    case Op::mul: return g4::Op::mul;
    case Op::mulh: return g4::Op::mulh;
    case Op::mad: return g4::Op::pseudo_mad;
    case Op::dp4a: return g4::Op::dp4a;
    case Op::frc: return g4::Op::frc;
    case Op::rndd: return g4::Op::rndd;
    case Op::rndu: return g4::Op::rndu;
    case Op::rnde: return g4::Op::rnde;
    case Op::rndz: return g4::Op::rndz;
    case Op::shl: return g4::Op::shl;
    case Op::shr: return g4::Op::shr;
    case Op::asr: return g4::Op::asr;
    case Op::rol: return g4::Op::rol;
    case Op::ror: return g4::Op::ror;
    case Op::lzd: return g4::Op::lzd;
    case Op::cbit: return g4::Op::cbit;
    case Op::fbh: return g4::Op::fbh;
    case Op::fbl: return g4::Op::fbl;
    case Op::bfrev: return g4::Op::bfrev;
    case Op::bfe: return g4::Op::bfe;
    default: return std::nullopt;
  }
}

std::optional<MathFunction> math_function(Op op) {
  constexpr MathFunction kFunctions[] = {MathFunction::inv,  MathFunction::log, MathFunction::exp,
                                         MathFunction::sqrt, MathFunction::rsq, MathFunction::sin,
                                         MathFunction::cos};
  if (op < Op::inv || op > Op::cos) return std::nullopt;
  return kFunctions[static_cast<int>(op) - static_cast<int>(Op::inv)];
}

bool takes_only_integers(Op op) {
  return (op >= Op::not_ && op <= Op::addr_add) || (op >= Op::add3 && op <= Op::avg) ||
         op == Op::mulh || op == Op::madw || op == Op::dp4a || op == Op::mod || op == Op::setp;
}

bool takes_only_floats(Op op) {
  return (op >= Op::inv && op <= Op::rndz) || op == Op::lrp || op == Op::divm;
}

}  // namespace

// A vector immediate goes to a register first, and repeats along the channels.
g4::Operand Translator::source(size_t index) const {
  const g4::Operand value = operand(index);
  if (value.is_null()) invalid("%null cannot be a source");
  if (!intel::is_vector_imm(value.type)) return value;
  const uint8_t count = value.type == Type::vf ? 4 : 8;
  const Type type = value.type == Type::vf ? Type::f : integer_type(2, value.type == Type::v);
  return at_end()
      .with(Lanes::unmasked(count))
      .compute(g4::Op::mov, type, {value})
      .with_region({0, count, 1});
}

g4::Inst& Translator::finish(g4::Inst& inst) const {
  inst.saturate = current_->saturate;
  if (inst.saturate && !g4::has_trait(inst.op, g4::Trait::saturates))
    invalid("{} cannot saturate", op_info(current_->op).name);
  return predicated(inst);
}

g4::Inst& Translator::emit_plain(g4::Op op) const {
  const g4::Builder builder = at_end();
  switch (current_->operands.size()) {
    case 2: return finish(builder.emit(op, operand(0), {source(1)}));
    case 3: return finish(builder.emit(op, operand(0), {source(1), source(2)}));
    default: return finish(builder.emit(op, operand(0), {source(1), source(2), source(3)}));
  }
}

void Translator::emit_move() {
  const Operand& dst = current_->operands[0];
  const g4::Operand value = source(1);
  if (dst.offset == 0 && dst.kind == OperandKind::region && current_->op == Op::movs) {
    const bool is_known = value.is_immediate() && !predicate_;
    known_indices_[dst.variable] = {is_known ? kernel_.blocks.back() : nullptr,
                                    static_cast<uint32_t>(value.bits)};
  } else if (dst.kind == OperandKind::region) {
    known_indices_[dst.variable] = {};
  }
  const bool reads_flag = value.kind == g4::OperandKind::flag;
  finish(at_end().mov(operand(0), reads_flag ? g4::flag_bits(value.base) : value));
}

void Translator::emit_compare() const {
  constexpr std::pair<std::string_view, CondMod> kRelations[] = {
      {"eq", CondMod::z},  {"ne", CondMod::nz}, {"gt", CondMod::g},
      {"ge", CondMod::ge}, {"lt", CondMod::l},  {"le", CondMod::le}};
  const auto* relation =
      std::ranges::find(kRelations, current_->suffix, [](const auto& pair) { return pair.first; });
  if (relation == std::end(kRelations)) bad_suffix();
  if (predicate_) invalid("cmp takes no predicate");
  const g4::Builder builder = at_end();
  const g4::Operand dst = operand(0);
  const bool to_flag = dst.kind == g4::OperandKind::flag;
  g4::Inst& compare =
      builder.cmp(relation->second, to_flag ? dst.base : builder.flag(), source(1), source(2));
  if (!to_flag) kernel_.set(compare, g4::kDst, dst);
}

void Translator::emit_set_predicate() const {
  const g4::Operand flag = operand(0);
  if (flag.kind != g4::OperandKind::flag) invalid("setp writes a predicate");
  const g4::Builder builder = at_end();
  const Lanes lanes = current_->lanes;
  const g4::Operand value = source(1);
  if (value.is_scalar()) {
    const Type type = lanes.size == 32 ? Type::ud : Type::uw;
    builder.scalar().mov(g4::direct(flag.base, type, lanes.offset / 16 * 2), value);
    return;
  }
  g4::Inst& test =
      builder.emit(g4::Op::and_, g4::null_operand(value.type), {value, g4::immediate(Type::uw, 1)});
  g4::set_condition(kernel_, test, CondMod::nz, flag.base);
}

void Translator::emit_logic(g4::Op op, g4::Op on_flags) const {
  const auto is_flag = [](const Operand& operand) { return operand.kind == OperandKind::variable; };
  const size_t flags = std::ranges::count_if(current_->operands, is_flag);
  if (flags && (flags != current_->operands.size() || predicate_))
    invalid("logic on predicates has no other operands");
  emit_plain(flags ? on_flags : op);
}

void Translator::emit_math(MathFunction function) const {
  if (operand(0).type == Type::df) unsupported("the type df");
  emit_plain(g4::Op::math).math = function;
}

void Translator::emit_address_add() {
  const g4::Operand dst = operand(0);
  if (!dst.is_in(g4::File::address)) invalid("addr_add writes an address variable");
  g4::Operand base = source(1);
  g4::Operand offset = source(2);
  // A general operand in the first place stands for its address.
  if (base.is_grf()) {
    base.kind = g4::OperandKind::address_of;
    base.address_offset = static_cast<int16_t>(std::exchange(base.offset, 0));
    base = base.retyped(Type::uw).scalar();
  }
  for (const g4::Operand& from : {base, offset}) {
    if (from.kind == g4::OperandKind::address_of && from.base->file != g4::File::grf)
      invalid("{} has no address", from.base->name);
    if (from.kind == g4::OperandKind::address_of || from.is_in(g4::File::address))
      address_flows_.emplace_back(dst.base, from.root());
  }
  if (base.kind == g4::OperandKind::address_of && offset.is_immediate()) {
    base.address_offset = static_cast<int16_t>(base.address_offset + offset.integer());
    at_end().mov(dst, base);
  } else {
    at_end().emit(g4::Op::add, dst, {base, offset});
  }
}

// An address variable may point into whatever any addr_add gives it, anywhere in the kernel.
void Translator::find_pointees() {
  std::ranges::sort(address_flows_, {},
                    [](const auto& flow) { return std::pair(flow.first->id, flow.second->id); });
  address_flows_.erase(std::unique(address_flows_.begin(), address_flows_.end()),
                       address_flows_.end());
  const auto add = [this](g4::Declare* address, g4::Declare* pointee) {
    if (std::ranges::find(address->pointees, pointee) != address->pointees.end()) return false;
    address->pointees.push_back(kernel_.arena, pointee);
    pointee->address_taken = true;
    return true;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (const auto& [to, from] : address_flows_) {
      if (from->file == g4::File::grf) changed |= add(to, from);
      for (size_t i = 0; i < from->pointees.size(); ++i) changed |= add(to, from->pointees[i]);
    }
  }
}

void Translator::emit_symbol_address() {
  const g4::Operand dst = operand(1);
  if (!dst.is_grf() || dst.size() < 4) invalid("faddr writes a dword or a qword");
  for (unsigned half = 0; half < dst.size() / 4; ++half) {
    // The placeholder is too wide for a compact instruction, so the loader finds all 32 bits.
    at_end()
        .emit(g4::Op::relocation, dst.retyped(Type::ud).plus_bytes(4 * half),
              {g4::immediate(Type::ud, 0x80000000)})
        .number = 2 * current_->operands[0].value + half;
  }
}

void Translator::translate_alu() {
  const Op op = current_->op;
  for (const Operand& each : current_->operands) {
    if (is_float(each.type) ? takes_only_integers(op) : takes_only_floats(op) && !each.is_null())
      invalid("{} cannot take the type {}", op_info(op).name, intel::name_of(each.type));
    if (each.type == Type::df && !device_.has_64bit_float) unsupported("the type df");
    if (each.type == Type::bf && !device_.has_dpas) unsupported("the type bf");
  }
  if (const std::optional<g4::Op> plain = counterpart(op)) {
    emit_plain(*plain);
    return;
  }
  if (const std::optional<MathFunction> function = math_function(op)) return emit_math(*function);

  switch (op) {
    case Op::mov:
    case Op::movs: return emit_move();
    case Op::sel:
      if (predicate_)
        emit_plain(g4::Op::sel);
      else
        finish(at_end().mov(operand(0), source(1)));
      return;
    case Op::min:
    case Op::max:
      if (predicate_) invalid("{} takes no predicate", op_info(op).name);
      emit_plain(g4::Op::sel).condition = op == Op::min ? CondMod::l : CondMod::ge;
      return;
    case Op::add3:
      if (!device_.has_add3) unsupported("the instruction");
      emit_plain(g4::Op::add3);
      return;
    case Op::bfn: {
      if (!device_.has_bfn) unsupported("the instruction");
      const std::optional<uint64_t> table = parse_unsigned(fmt::format("0{}", current_->suffix));
      if (!table || *table > 0xff || !current_->suffix.starts_with('x')) bad_suffix();
      emit_plain(g4::Op::bfn).bfn_table = *table;
      return;
    }
    case Op::bfi: {
      const g4::Operand mask = at_end().compute(g4::Op::bfi1, Type::ud, {source(1), source(2)});
      finish(at_end().emit(g4::Op::bfi2, operand(0), {mask, source(3), source(4)}));
      return;
    }
    case Op::cmp: return emit_compare();
    case Op::setp: return emit_set_predicate();
    case Op::not_: return emit_logic(g4::Op::not_, g4::Op::pseudo_not);
    case Op::and_: return emit_logic(g4::Op::and_, g4::Op::pseudo_and);
    case Op::or_: return emit_logic(g4::Op::or_, g4::Op::pseudo_or);
    case Op::xor_: return emit_logic(g4::Op::xor_, g4::Op::pseudo_xor);
    case Op::addc: return emit_carry(g4::Op::addc);
    case Op::subb: return emit_carry(g4::Op::subb);
    case Op::madw: return emit_wide_multiply();
    case Op::div:
    case Op::mod: return emit_divide();
    case Op::divm: return emit_exact_divide();
    case Op::pow: return emit_power();
    case Op::lrp: return emit_interpolate();
    case Op::addr_add: return emit_address_add();
    case Op::faddr: return emit_symbol_address();
    default: return emit_dpas(op == Op::dpas ? g4::Op::dpas : g4::Op::dpasw);
  }
}

}  // namespace caprock::visa
