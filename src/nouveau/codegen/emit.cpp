#include "nouveau/codegen/emit.h"

#include <bit>

#include "nouveau/codegen/ir/operand_forms.h"

namespace caprock::nouveau {
namespace {

constexpr Operand kNothing = Operand::immediate(0);

AccessSize access_size(DataType type) {
  if (size_of(type) < 4)
    return static_cast<AccessSize>(static_cast<int>(type) - static_cast<int>(DataType::u8));
  return size_of(type) == 4   ? AccessSize::b32
         : size_of(type) == 8 ? AccessSize::b64
                              : AccessSize::b128;
}

Round rounding(RoundMode mode) {
  constexpr Round kModes[] = {Round::rn, Round::rm, Round::rz, Round::rp};
  return kModes[static_cast<int>(mode) % 4];
}

// Builds the machine's form of one instruction.
class Translator {
 public:
  Translator(Chip chip, const Function& function, const Instruction& instruction, Inst& inst)
      : chip_(chip), function_(function), in_(instruction), out_(inst) {}

  void run() {
    if (in_.is_guarded()) out_.guard = {reg(in_.guard), in_.guard_condition == CondCode::eq};
    out_.control = in_.control;
    out_.control.keeps_issuing = in_.control.stall <= 2;
    out_.ftz = in_.has(Trait::ftz);
    out_.sat = in_.has(Trait::saturate);
    out_.round = rounding(in_.round);
    out_.rd = kZeroRegister;
    for (ValueId def : in_.defs) {
      if (function_.values[def].file == File::predicate)
        out_.pd[0] = reg(def);
      else if (def == in_.defs[0])
        out_.rd = reg(def);
    }
    const OpInfo& info = in_.info();
    if (info.kind == OpKind::compare) return comparison();
    if (info.kind == OpKind::texture) return in_.op >= Op::suldb ? surface() : texture();
    if (info.kind == OpKind::flow) return flow();
    if (info.shape == Shape::registers) return other();
    if (in_.op == Op::mov) return move();
    if (in_.op >= Op::ceil && in_.op <= Op::cvt) return conversion();
    is_float(in_.type) ? float_arithmetic() : integer_arithmetic();
  }

 private:
  uint8_t reg(ValueId id) const {
    return id == kNoValue ? kZeroRegister : function_.values[id].reg;
  }
  const Operand& src(unsigned index) const {
    return index < in_.num_sources ? in_.src[index] : kNothing;
  }
  static bool is_wide(const Operand& operand) {
    return operand.file >= File::immediate && !operand.is_zero();
  }

  Predicate predicate(const Operand& operand) const {
    return operand.is_immediate() ? Predicate{kTruePredicate, operand.bits == 0}
                                  : Predicate{reg(operand.value), operand.has(Modifier::not_)};
  }

  void put(Source& source, const Operand& operand, Form if_immediate, Form if_constant) {
    source = {reg(operand.value),
              operand.has(Modifier::neg) || (operand.has(Modifier::not_) && !is_logic(in_.op)),
              operand.has(Modifier::abs)};
    if (!is_wide(operand)) return;
    out_.form = operand.is_immediate() ? if_immediate : if_constant;
    out_.imm = in_.source_type == DataType::f64 ? operand.second : operand.bits;
    out_.bank = operand.index;
    out_.offset = static_cast<int16_t>(operand.bits);
  }
  void put_a(const Operand& operand) { put(out_.a, operand, Form::rrr, Form::rrr); }
  void put_b(const Operand& operand) { put(out_.b, operand, Form::rir, Form::rcr); }
  void put_c(const Operand& operand) { put(out_.c, operand, Form::rri, Form::rrc); }
  void put_b_or_c(const Operand& operand) { is_wide(operand) ? put_c(operand) : put_b(operand); }

  void unary(Opcode op) {
    out_.op = op;
    put_b(src(0));
  }
  void binary(Opcode op) {
    out_.op = op;
    put_a(src(0));
    put_b(src(1));
  }
  void ternary(Opcode op, const Operand& a, const Operand& b, const Operand& c) {
    out_.op = op;
    put_a(a);
    put_b(b);
    put_c(c);
  }
  void ternary(Opcode op) { ternary(op, src(0), src(1), src(2)); }

  void spill_access(Opcode op, ValueId slot) {
    const int64_t place = function_.array_bytes + int64_t{4} * function_.values[slot].reg;
    out_.op = op;
    out_.a.reg = kZeroRegister;
    out_.offset = function_.stack_pointer == kNoValue ? place : -place - 4;
    uniform_base(function_.stack_pointer, op == Opcode::ldl ? Form::rir : Form::rrr);
  }

  void move() {
    const File to = function_.values[in_.defs[0]].file;
    const Operand& from = src(0);
    if (to == File::spill) {
      out_.b.reg = reg(from.value);
      return spill_access(Opcode::stl, in_.defs[0]);
    }
    if (from.file == File::spill) return spill_access(Opcode::ldl, from.value);
    if (to == File::predicate && from.file == File::gpr) {
      binary(Opcode::isetp);
      out_.compare = Compare::ne;
    } else if (to == File::predicate) {
      out_.op = Opcode::plop3;
      out_.ps[0] = predicate(from);
      out_.lut = kLutInputs[0];
    } else if (from.file == File::predicate) {
      out_.op = Opcode::sel;
      put_a(kNothing);
      put_b(Operand::immediate(1));
      out_.ps[0] = predicate(with_modifiers(from, Modifier::not_, DataType::u8));
    } else {
      unary(Opcode::mov);
    }
  }

  // Adding -0 changes no number, so an add can apply modifiers alone.
  void modified(Operand operand) {
    Operand negative_zero = kNothing;
    negative_zero.modifiers = Modifier::neg;
    float_add(negative_zero, operand);
  }

  void float_add(const Operand& a, const Operand& b) {
    out_.op = in_.type == DataType::f64 ? Opcode::dadd : Opcode::fadd;
    put_a(a);
    in_.type == DataType::f64 ? put_c(b) : put_b_or_c(b);
  }

  void float_arithmetic() {
    const bool is_double = in_.type == DataType::f64;
    const auto function = [&](MathFunction which) {
      unary(Opcode::mufu);
      out_.function = which;
    };
    switch (in_.op) {
      case Op::add: return float_add(src(0), src(1));
      case Op::mul:
        out_.scale = in_.post_factor;
        out_.fmz = in_.has(Trait::dnz);
        return binary(is_double ? Opcode::dmul : Opcode::fmul);
      case Op::fma:
      case Op::mad:
        out_.fmz = in_.has(Trait::dnz);
        return ternary(is_double ? Opcode::dfma : Opcode::ffma);
      case Op::neg: return modified(with_modifiers(src(0), Modifier::neg, in_.type));
      case Op::abs: return modified(with_modifiers(src(0), Modifier::abs, in_.type));
      case Op::sat: out_.sat = true; return modified(src(0));
      case Op::min:
      case Op::max: out_.ps[0].negate = in_.op == Op::max; return binary(Opcode::fmnmx);
      case Op::rcp: return function(in_.sub_op ? MathFunction::rcp64h : MathFunction::rcp);
      case Op::rsq: return function(in_.sub_op ? MathFunction::rsq64h : MathFunction::rsq);
      case Op::sqrt: return function(MathFunction::sqrt);
      case Op::lg2: return function(MathFunction::lg2);
      case Op::ex2: return function(MathFunction::ex2);
      case Op::sin: return function(MathFunction::sin);
      case Op::cos: return function(MathFunction::cos);
      default: return integer_arithmetic();
    }
  }

  void logic() {
    std::array<uint32_t, 3> columns{};
    for (unsigned i = 0; i < 3; ++i)
      columns[i] = kLutInputs[i] ^ (src(i).has(Modifier::not_) ? 0xff : 0);
    if (in_.type == DataType::u8) {
      out_.op = Opcode::plop3;
      for (unsigned i = 0; i < in_.num_sources; ++i) out_.ps[i] = predicate(src(i));
      out_.lut = lut_of(in_);
      return;
    }
    if (in_.op == Op::not_) columns[0] ^= kLutInputs[0] ^ kLutInputs[1];
    in_.op == Op::not_ ? ternary(Opcode::lop3, kNothing, src(0), kNothing) : ternary(Opcode::lop3);
    out_.lut = look_up(lut_of(in_), columns[0], columns[1], columns[2]);
    out_.ps[0] = kFalse;
  }

  void shift() {
    const bool in_upper_half = in_.op == Op::shr || is_wide(src(0));
    in_upper_half ? ternary(Opcode::shf, kNothing, src(1), src(0)) : ternary(Opcode::shf);
    out_.high = in_upper_half;
    out_.right = in_.op == Op::shr;
    out_.wrap = in_.sub_op == sub_op::kShiftWrap;
    out_.shift_type = is_signed(in_.type) ? ShiftType::s32 : ShiftType::u32;
  }

  void integer_add() {
    out_.extended = src(2).file == File::predicate;
    ternary(Opcode::iadd3, src(0), src(1), out_.extended ? kNothing : src(2));
    out_.ps = {out_.extended ? predicate(src(2)) : kFalse, kFalse};
  }

  void integer_arithmetic() {
    out_.is_signed = is_signed(in_.type);
    switch (in_.op) {
      case Op::add: return integer_add();
      case Op::neg:
        out_.ps = {kFalse, kFalse};
        return ternary(Opcode::iadd3, kNothing, with_modifiers(src(0), Modifier::neg, in_.type),
                       kNothing);
      case Op::mul:
      case Op::mad:
        out_.is_signed |= !in_.sub_op;
        out_.ps[0] = kFalse;
        return ternary(in_.sub_op == sub_op::kMulHigh ? Opcode::imad_hi : Opcode::imad);
      case Op::shladd:
        out_.is_signed = false;
        out_.shift = src(1).bits;
        out_.ps[0] = kFalse;
        return ternary(Opcode::lea, src(0), src(2), kNothing);
      case Op::abs: return unary(Opcode::iabs);
      case Op::min:
      case Op::max:
        out_.ps[0].negate = in_.op == Op::max;
        return binary(chip_ == Chip::sm90 ? Opcode::vimnmx : Opcode::imnmx);
      case Op::selp: out_.ps[0] = predicate(src(2)); return binary(Opcode::sel);
      case Op::shl:
      case Op::shr: return shift();
      case Op::shf:
        out_.right = in_.sub_op & sub_op::kShfRight;
        out_.high = in_.sub_op & sub_op::kShfHigh;
        out_.wrap = in_.sub_op & sub_op::kShfWrap;
        return ternary(Opcode::shf);
      case Op::permt: return ternary(Opcode::prmt);
      case Op::bmsk:
      case Op::sgxt:
        out_.wrap = in_.sub_op == sub_op::kShiftWrap;
        return binary(in_.op == Op::bmsk ? Opcode::bmsk : Opcode::sgxt);
      case Op::popcnt: return unary(Opcode::popc);
      case Op::brev: return unary(Opcode::brev);
      case Op::bfind:
        out_.high = in_.sub_op == sub_op::kBfindShiftAmount;
        return unary(Opcode::flo);
      case Op::dp4a:
        out_.is_signed = in_.sub_op & sub_op::kDotFirstSigned;
        out_.b_is_signed = in_.sub_op & sub_op::kDotSecondSigned;
        return ternary(Opcode::idp);
      default: return logic();
    }
  }

  void comparison() {
    const DataType type = in_.source_type;
    out_.op = type == DataType::f64      ? Opcode::dsetp
              : type != DataType::f32    ? Opcode::isetp
              : in_.type == DataType::u8 ? Opcode::fsetp
                                         : Opcode::fset;
    put_a(src(0));
    type == DataType::f64 ? put_b_or_c(src(1)) : put_b(src(1));
    out_.compare =
        static_cast<Compare>(static_cast<unsigned>(in_.condition) & (is_float(type) ? 15 : 7));
    out_.is_signed = is_signed(type);
    if (in_.type == DataType::u8)
      out_.rd = 0;
    else
      out_.pd = {0, 0};
    if (in_.op == Op::set) return;
    out_.combine = static_cast<Combine>(static_cast<int>(in_.op) - static_cast<int>(Op::set_and));
    out_.ps[0] = predicate(src(2));
  }

  void conversion() {
    const bool is_wide = size_of(in_.type) == 8 || size_of(in_.source_type) == 8;
    const auto either = [&](Opcode narrow, Opcode wide) { unary(is_wide ? wide : narrow); };
    if (!is_float(in_.source_type))
      either(Opcode::i2f, Opcode::i2f_64);
    else if (!is_float(in_.type))
      either(Opcode::f2i, Opcode::f2i_64);
    else
      in_.type == in_.source_type ? either(Opcode::frnd, Opcode::frnd_64)
                                  : either(Opcode::f2f, Opcode::f2f_64);
    if (in_.op != Op::cvt)
      out_.round = in_.op == Op::floor ? Round::rm : in_.op == Op::ceil ? Round::rp : Round::rz;
    out_.source_log2 = std::countr_zero(size_of(in_.source_type));
    out_.result_log2 = std::countr_zero(size_of(in_.type));
    out_.is_signed = is_signed(in_.type) || is_signed(in_.source_type);
    out_.nan_to_zero = !is_wide;
    out_.ftz &= is_float(in_.source_type);
    out_.b.select = in_.sub_op;
  }

  void uniform_base(ValueId base, Form without) {
    out_.reads_uniform = base != kNoValue;
    out_.form = out_.reads_uniform ? Form::rir : without;
    if (out_.reads_uniform) out_.ur = reg(base);
  }

  void ordering() {
    const bool is_strong = in_.has(Trait::coherent) || in_.op == Op::atom || in_.op == Op::suredp;
    out_.order = memory_order(chip_, is_strong                   ? MemoryOrder::strong_gpu
                                     : in_.has(Trait::read_only) ? MemoryOrder::constant
                                                                 : MemoryOrder::weak);
  }

  void atomic_operation() {
    out_.atomic = in_.sub_op == sub_op::kAtomExch  ? AtomicOp::exch
                  : in_.sub_op == sub_op::kAtomCas ? AtomicOp::add
                                                   : static_cast<AtomicOp>(in_.sub_op);
    constexpr AtomicType kTypes[] = {AtomicType::u32, AtomicType::s32, AtomicType::u64,
                                     AtomicType::s64};
    out_.atomic_type = is_float(in_.type)
                           ? AtomicType::f32
                           : kTypes[static_cast<int>(in_.type) - static_cast<int>(DataType::u32)];
  }

  void atomic() {
    const bool compares = in_.sub_op == sub_op::kAtomCas;
    atomic_operation();
    out_.c.reg = compares ? reg(src(2).value) : 0;
    if (src(0).file == File::shared)
      out_.op = compares ? Opcode::atoms_cas : Opcode::atoms;
    else if (chip_ == Chip::sm90 && is_float(in_.type))
      out_.op = Opcode::atomg_float;
    else
      out_.op = compares                                              ? Opcode::atomg_cas
                : in_.defs.empty() && in_.sub_op != sub_op::kAtomExch ? Opcode::red
                                                                      : Opcode::atomg;
    if (out_.op == Opcode::red) out_.form = Form::rir;
  }

  void memory() {
    const Operand& symbol = src(0);
    const bool loads = in_.op == Op::ld;
    out_.a.reg = reg(symbol.value);
    out_.b.reg = reg(src(1).value);
    out_.offset = static_cast<int32_t>(symbol.bits);
    out_.size = access_size(in_.type);
    out_.is_64bit = symbol.file == File::global;
    ordering();
    if (in_.op == Op::atom) return atomic();
    if (symbol.file == File::constant) {
      out_.op = function_.values[in_.defs[0]].file == File::uniform ? Opcode::uldc : Opcode::ldc;
      out_.bank = symbol.index;
      out_.offset = static_cast<int16_t>(symbol.bits);
      return;
    }
    out_.op = symbol.file == File::global   ? (loads ? Opcode::ldg : Opcode::stg)
              : symbol.file == File::shared ? (loads ? Opcode::lds : Opcode::sts)
              : loads                       ? Opcode::ldl
                                            : Opcode::stl;
    uniform_base(symbol.second, loads && symbol.file != File::global ? Form::rir : Form::rrr);
  }

  void special() {
    const Operand& symbol = src(0);
    const auto from = [&](Special first) {
      return static_cast<Special>(static_cast<unsigned>(first) + symbol.bits);
    };
    out_.op = Opcode::s2r;
    switch (const auto name = static_cast<Semantic>(symbol.index)) {
      case Semantic::tid: out_.special = from(Special::tid_x); break;
      case Semantic::ctaid: out_.special = from(Special::ctaid_x); break;
      case Semantic::combined_tid: out_.special = Special::tid; break;
      case Semantic::laneid: out_.special = Special::laneid; break;
      case Semantic::thread_kill: out_.special = Special::thread_kill; break;
      default:
        out_.special =
            static_cast<Special>(static_cast<int>(Special::eqmask) + static_cast<int>(name) -
                                 static_cast<int>(Semantic::lanemask_eq));
    }
  }

  void shuffle() {
    constexpr Form kForms[2][2] = {{Form::rrr, Form::rri}, {Form::rir, Form::rru}};
    out_.op = Opcode::shfl;
    out_.shuffle = static_cast<ShuffleMode>(in_.sub_op);
    out_.form = kForms[src(1).is_immediate()][src(2).is_immediate()];
    out_.a.reg = reg(src(0).value);
    out_.b.reg = reg(src(1).value);
    out_.c.reg = reg(src(2).value);
    out_.shift = src(1).bits;
    out_.imm = src(2).bits;
  }

  void attribute(Opcode op) {
    out_.op = op;
    out_.offset = src(0).bits;
    out_.components = size_of(in_.type) / 4;
    out_.b.reg = reg(src(1).value);
    out_.interpolation =
        in_.interp == InterpMode::flat ? InterpolationMode::constant : InterpolationMode::pass;
    out_.place = static_cast<SamplePlace>(in_.place);
  }

  void other() {
    switch (in_.op) {
      case Op::ld:
      case Op::st:
      case Op::atom: return memory();
      case Op::vfetch: return attribute(Opcode::ald);
      case Op::export_: return attribute(Opcode::ast);
      case Op::linterp: return attribute(Opcode::ipa);
      case Op::rdsv: return special();
      case Op::shfl: return shuffle();
      case Op::quadop:
        out_.lut = in_.sub_op;
        return ternary(Opcode::fswzadd, src(0), kNothing, src(1));
      case Op::vote:
        out_.op = Opcode::vote;
        out_.vote = static_cast<VoteMode>(in_.sub_op);
        out_.ps[0] = predicate(src(0));
        return;
      case Op::pixld:
        out_.op = Opcode::pixld;
        out_.pixel = in_.sub_op == sub_op::kPixldSample     ? PixelValue::my_index
                     : in_.sub_op == sub_op::kPixldCoverage ? PixelValue::covmask
                                                            : PixelValue::count;
        return;
      case Op::bar:
        out_.op = Opcode::bar;
        out_.form = Form::rcr;
        out_.ps[0].index = 0;
        out_.defer_blocking = chip_ != Chip::sm75;
        return;
      case Op::membar:
        out_.op = Opcode::membar;
        out_.scope = in_.sub_op == sub_op::kMembarCta ? FenceScope::cta : FenceScope::gpu;
        return;
      case Op::cctl:
        out_.op = Opcode::cctl;
        out_.a.reg = kZeroRegister;
        return;
      default: out_.op = in_.op == Op::discard ? Opcode::kill : Opcode::nop;
    }
  }

  void texture() {
    const TexTargetInfo& target = tex_target_info(in_.texture.target);
    const bool bindless = in_.has(Trait::bindless);
    const auto either = [&](Opcode bound, Opcode by_handle) {
      out_.op = bindless ? by_handle : bound;
    };
    switch (in_.op) {
      case Op::texfetch: either(Opcode::tld, Opcode::tld_b); break;
      case Op::texgather: either(Opcode::tld4, Opcode::tld4_b); break;
      case Op::texgrad: either(Opcode::txd, Opcode::txd_b); break;
      case Op::texquery: either(Opcode::txq, Opcode::txq_b); break;
      case Op::texquerylod: either(Opcode::tmml, Opcode::tmml_b); break;
      default: either(Opcode::tex, Opcode::tex_b); break;
    }
    const bool has_level = in_.op == Op::texlod || in_.op == Op::texfetch;
    out_.lod = in_.has(Trait::level_zero) ? LodMode::lz
               : has_level                ? LodMode::ll
               : in_.op == Op::texbias    ? LodMode::lb
                                          : LodMode::implicit;
    constexpr TextureDim kDims[2][4] = {
        {TextureDim::d1, TextureDim::d2, TextureDim::d3, TextureDim::cube},
        {TextureDim::array_1d, TextureDim::array_2d, TextureDim::d3, TextureDim::array_cube}};
    out_.dim = kDims[target.is_array][target.axes - 1 + target.is_cube];
    out_.query =
        in_.sub_op == sub_op::kQueryType ? TextureQuery::texture_type : TextureQuery::dimension;
    out_.has_reference = target.is_shadow && in_.op != Op::texquerylod;
    out_.has_sample = target.is_multisampled;
    out_.has_offset = in_.has(Trait::offset);
    out_.mask = in_.texture.mask;
    out_.component = in_.texture.component;
    out_.offset = int64_t{4} * in_.texture.resource;
    out_.a.reg = reg(src(0).value);
    out_.b.reg = reg(src(1).value);
    out_.c.reg = in_.defs.size() > 1 ? reg(in_.defs[1]) : kZeroRegister;
    if (in_.op == Op::texquerylod) out_.pd[0] = 0;
    if (in_.op == Op::texquerylod) out_.eviction = Eviction::ef;
  }

  void surface() {
    const TexTargetInfo& target = tex_target_info(in_.texture.target);
    constexpr SurfaceDim kDims[2][3] = {
        {SurfaceDim::d1, SurfaceDim::d2, SurfaceDim::d3},
        {SurfaceDim::array_1d, SurfaceDim::array_2d, SurfaceDim::d3}};
    out_.surface_dim = target.value == TexTarget::buffer ? SurfaceDim::buffer
                       : target.is_cube                  ? SurfaceDim::array_2d
                                                         : kDims[target.is_array][target.axes - 1];
    out_.op = in_.op == Op::suldp              ? Opcode::suld
              : in_.op == Op::sustp            ? Opcode::sust
              : in_.sub_op == sub_op::kAtomCas ? Opcode::suatom_cas
                                               : Opcode::suatom;
    out_.mask = in_.texture.mask;
    out_.a.reg = reg(src(0).value);
    out_.b.reg = in_.op == Op::suldp ? 0 : reg(src(1).value);
    out_.c.reg = reg(in_.sources().back().value);
    ordering();
    if (in_.op == Op::suredp) atomic_operation();
    if (in_.op == Op::sustp) out_.rd = out_.pd[0] = 0;
  }

  void flow() {
    switch (in_.op) {
      case Op::bra: out_.op = Opcode::bra; return;
      case Op::exit: out_.op = Opcode::exit; return;
      default:
        out_.op = in_.op == Op::joinat ? Opcode::bssy
                  : in_.op == Op::join ? Opcode::bsync
                                       : Opcode::break_;
        out_.barrier = reg(src(0).value);
    }
  }

  Chip chip_;
  const Function& function_;
  const Instruction& in_;
  Inst& out_;
};

}  // namespace

MachineCode emit(Chip chip, const Function& function) {
  MachineCode machine;
  std::vector<int64_t> starts;
  starts.reserve(function.blocks.size());
  machine.origins.reserve(function.values.size());
  for (const BasicBlock* block : function.blocks) {
    starts.push_back(static_cast<int64_t>(machine.origins.size()));
    for (Instruction* instruction = block->code.first(); instruction;
         instruction = instruction->next)
      if (instruction->op < Op::phi || instruction->op > Op::consec)
        machine.origins.push_back(instruction);
  }
  machine.code.resize(machine.origins.size());
  for (size_t i = 0; i < machine.code.size(); ++i) {
    const Instruction& origin = *machine.origins[i];
    Translator(chip, function, origin, machine.code[i]).run();
    if (!origin.target) continue;
    auto target = static_cast<size_t>(starts[origin.target->index]);
    // A barrier names the place where its lanes go on together.
    if (origin.op == Op::joinat) {
      while (target + 1 < machine.origins.size() && machine.origins[target]->op != Op::join)
        ++target;
      target = std::min(target + 1, machine.origins.size() - 1);
    }
    machine.code[i].offset =
        (static_cast<int64_t>(target) - static_cast<int64_t>(i) - 1) * kInstBytes;
  }
  return machine;
}

}  // namespace caprock::nouveau
