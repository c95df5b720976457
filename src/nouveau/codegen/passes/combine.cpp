// Each rule folds an instruction into its only user.

#include <bit>
#include <optional>
#include <utility>
#include <vector>

#include "nouveau/codegen/ir/operand_forms.h"
#include "nouveau/codegen/passes/passes.h"

namespace caprock::nouveau {
namespace {

using Sources = InlineVector<Operand, Instruction::kInlineSources>;

constexpr uint32_t kOne = std::bit_cast<uint32_t>(1.0F);

CondCode inverse(CondCode condition, DataType type) {
  return static_cast<CondCode>(static_cast<unsigned>(condition) ^ (is_float(type) ? 15 : 7));
}

bool is_plain_add(const Instruction& add) {
  return add.op == Op::add && !is_float(add.type) && add.defs.size() == 1 && add.num_sources == 2;
}

class Combiner {
 public:
  explicit Combiner(Function& function) : function_(function), block_of_(function.values.size()) {}

  bool run() {
    bool progress = false;
    for (BasicBlock* block : function_.blocks) {
      block_ = block;
      for (Instruction& instruction : block->code) {
        for (ValueId def : instruction.defs) block_of_[def] = block;
        if (!instruction.is_guarded()) progress |= combine(instruction);
      }
    }
    return progress;
  }

 private:
  bool combine(Instruction& outer) {
    switch (outer.op) {
      case Op::add: return is_plain_add(outer) && (into_add(outer, 0) || into_add(outer, 1));
      case Op::and_:
      case Op::or_:
      case Op::xor_:
        return into_comparison(outer, 1) || into_comparison(outer, 0) || into_logic(outer);
      case Op::not_: return into_logic(outer);
      case Op::sat: return into_saturation(outer);
      case Op::cvt: return into_conversion(outer);
      case Op::selp: return into_float_comparison(outer);
      default: return false;
    }
  }

  // The instruction in this block whose only result `source` alone reads.
  const Instruction* feeder(const Operand& source) const {
    if (!is_register(source.file)) return nullptr;
    const Value& value = function_.values[source.value];
    return value.uses == 1 && block_of_[source.value] == block_ && value.def->defs.size() == 1 &&
                   !value.def->is_guarded()
               ? value.def
               : nullptr;
  }

  // Gives `outer` the operation of `model` and these sources, if the machine can take them.
  bool rewrite(Instruction& outer, Instruction model, Sources sources) {
    model.src = sources.data();
    model.num_sources = sources.size();
    if (arrange_sources(model) != kAllFit) return false;
    const Sources old = sources_of(outer);
    function_.forget_uses(outer);
    model.src = std::ranges::copy(sources, outer.src).out - sources.size();
    model.prev = outer.prev;
    model.next = outer.next;
    model.defs = outer.defs;
    function_.note(outer = model);
    for (const Operand& source : old) {
      if (!is_register(source.file) || function_.values[source.value].uses) continue;
      Instruction* dead = function_.values[source.value].def;
      function_.forget_uses(*dead);
      block_->code.remove(dead);
    }
    return true;
  }

  bool into_add(Instruction& outer, unsigned index) {
    const Instruction* inner = feeder(outer.src[index]);
    if (!inner || is_float(inner->type)) return false;
    const Modifier sign = outer.src[index].modifiers;
    const Operand other = outer.src[1 - index];
    const auto term = [&](unsigned i) { return with_modifiers(inner->src[i], sign, outer.type); };
    Instruction model = outer;
    if (inner->op == Op::shl && inner->src[1].is_immediate() && inner->src[1].bits < 32 &&
        !(sign != Modifier::none && other.has(Modifier::neg))) {
      model.op = Op::shladd;
      return rewrite(outer, model, {term(0), inner->src[1], other});
    }
    if (inner->op == Op::mul && !inner->sub_op && sign == Modifier::none) {
      model.op = Op::mad;
      return rewrite(outer, model, {inner->src[0], inner->src[1], other});
    }
    return is_plain_add(*inner) &&
           !(term(0).has(Modifier::neg) && term(1).has(Modifier::neg) &&
             other.has(Modifier::neg)) &&
           rewrite(outer, model, {term(0), term(1), other});
  }

  bool into_comparison(Instruction& outer, unsigned index) {
    const Instruction* set = feeder(outer.src[index]);
    if (!set || set->op != Op::set || set->type != DataType::u8 ||
        outer.src[1 - index].file != File::predicate)
      return false;
    Instruction model = *set;
    model.op = outer.op == Op::and_ ? Op::set_and : outer.op == Op::or_ ? Op::set_or : Op::set_xor;
    if (outer.src[index].has(Modifier::not_))
      model.condition = inverse(set->condition, set->source_type);
    return rewrite(outer, model, {set->src[0], set->src[1], outer.src[1 - index]});
  }

  // The truth table of `logic` over `inputs`, which grow as needed. Empty if over three are needed.
  static std::optional<uint8_t> table_of(const Instruction& logic, const Instruction* inner,
                                         Sources& inputs) {
    std::array<uint8_t, 3> columns{};
    for (unsigned i = 0; i < logic.num_sources; ++i) {
      Operand source = logic.src[i];
      const uint8_t flip =
          std::exchange(source.modifiers, Modifier::none) == Modifier::not_ ? 0xff : 0;
      std::optional<uint8_t> column;
      if (inner && is_register(source.file) && source.value == inner->defs[0]) {
        column = table_of(*inner, nullptr, inputs);
      } else {
        const size_t known = std::ranges::find(inputs, source) - inputs.begin();
        if (known == inputs.size() && !inputs.full()) inputs.push_back(source);
        if (known < inputs.size()) column = kLutInputs[known];
      }
      if (!column) return std::nullopt;
      columns[i] = *column ^ flip;
    }
    return look_up(lut_of(logic), columns[0], columns[1], columns[2]);
  }

  bool into_logic(Instruction& outer) {
    for (unsigned i = 0; i < outer.num_sources; ++i) {
      const Instruction* inner = feeder(outer.src[i]);
      Sources inputs;
      const std::optional<uint8_t> table =
          inner && is_logic(inner->op) ? table_of(outer, inner, inputs) : std::nullopt;
      if (!table) continue;
      inputs.resize(3, Operand::immediate(0));
      Instruction model = outer;
      model.op = Op::lop3;
      model.sub_op = *table;
      if (rewrite(outer, model, inputs)) return true;
    }
    return false;
  }

  static Sources sources_of(const Instruction& instruction) {
    Sources sources;
    for (const Operand& source : instruction.sources()) sources.push_back(source);
    return sources;
  }

  bool into_saturation(Instruction& outer) {
    const Instruction* inner = feeder(outer.src[0]);
    if (!inner || inner->type != DataType::f32 || outer.src[0].modifiers != Modifier::none)
      return false;
    Instruction model = *inner;
    model.traits |= Trait::saturate;
    return (inner->op == Op::add || inner->op == Op::mul || inner->op == Op::fma) &&
           rewrite(outer, model, sources_of(*inner));
  }

  bool into_conversion(Instruction& outer) {
    const Instruction* inner = feeder(outer.src[0]);
    if (!inner || is_float(outer.type) || inner->type != outer.source_type ||
        outer.src[0].modifiers != Modifier::none)
      return false;
    const bool rounds_to_even = inner->op == Op::cvt && inner->round == RoundMode::rni;
    if (inner->op != Op::floor && inner->op != Op::ceil && inner->op != Op::trunc &&
        !rounds_to_even)
      return false;
    Instruction model = outer;
    model.round = rounds_to_even           ? RoundMode::nearest
                  : inner->op == Op::floor ? RoundMode::rm
                  : inner->op == Op::ceil  ? RoundMode::rp
                                           : RoundMode::rz;
    return rewrite(outer, model, {inner->src[0]});
  }

  // A choice between 0.0 and 1.0.
  bool into_float_comparison(Instruction& outer) {
    const Instruction* set = feeder(outer.src[2]);
    if (!set || set->info().kind != OpKind::compare || set->source_type != DataType::f32 ||
        !outer.src[0].is_zero() || outer.src[1] != Operand::immediate(kOne))
      return false;
    const bool inverts = !outer.src[2].has(Modifier::not_);
    if (inverts && set->op != Op::set) return false;
    Instruction model = *set;
    model.type = DataType::f32;
    if (inverts) model.condition = inverse(set->condition, DataType::f32);
    return rewrite(outer, model, sources_of(*set));
  }

  Function& function_;
  std::vector<const BasicBlock*> block_of_;
  BasicBlock* block_ = nullptr;
};

}  // namespace

bool combine_instructions(Function& function, const Settings&) { return Combiner(function).run(); }

}  // namespace caprock::nouveau
