// nv.operand.
#ifndef NDEBUG

#include <bit>

#include "nouveau/codegen/ir/operand_forms.h"
#include "nouveau/codegen/validate/report.h"
#include "nouveau/isa/launch_state.h"

namespace caprock::nouveau::validator {
namespace {

using enum DataType;

// Throws at an instruction's first fault.
class OperandChecker {
 public:
  struct Fault {
    std::string message;
  };

  OperandChecker(const Function& function, const Instruction& instruction)
      : function_(function), in_(instruction) {}

  void run() const {
    const OpInfo& info = in_.info();
    require(info.shape != Shape::absent, "these chips have no such instruction");
    require(!has_any(in_.traits, Trait::join | Trait::exit | Trait::per_patch | Trait::indirect |
                                     Trait::absolute),
            "these chips have no such flag");
    require(!in_.is_guarded() || (is(in_.guard, File::predicate, 1) && info.kind != OpKind::pseudo),
            "a guard is one predicate, on a real instruction");
    require(
        !in_.has(Trait::saturate) || (in_.type == f32 && (in_.op == Op::add || in_.op == Op::mul ||
                                                          in_.op == Op::fma || in_.op == Op::mad)),
        "only a 32-bit float add or multiply saturates");
    require(!in_.post_factor ||
                (in_.op == Op::mul && in_.type == f32 && std::abs(in_.post_factor) <= 3),
            "only a 32-bit float multiply scales, by 1/8 to 8");
    for (unsigned i = 0; i < in_.num_sources; ++i) check_source(i);
    if (info.shape == Shape::copies) return copies();
    if (info.kind == OpKind::texture) return in_.op >= Op::suldb ? surface() : texture();
    if (info.shape == Shape::registers) return other();
    in_.op == Op::mov ? move() : arithmetic();
  }

 private:
  static void require(bool holds, std::string_view message) {
    if (!holds) throw Fault{std::string(message)};
  }

  bool is(ValueId id, File file, unsigned bytes) const {
    return id != kNoValue && function_.values[id].file == file &&
           function_.values[id].size == bytes;
  }

  void counts(unsigned results, unsigned sources) const {
    if (in_.defs.size() != results || in_.num_sources != sources)
      throw Fault{fmt::format("it takes {} results and {} sources", results, sources)};
  }

  void result(unsigned index, File file, unsigned bytes) const {
    if (is(in_.defs[index], file, bytes)) return;
    throw Fault{file == File::predicate
                    ? fmt::format("result {} must be a predicate", index)
                    : fmt::format("result {} must be a register of {} bytes", index, bytes)};
  }

  void in_register(unsigned index, unsigned bytes) const {
    const Operand& source = in_.src[index];
    if (!source.is_zero() && !(source.file == File::gpr && is(source.value, File::gpr, bytes)))
      throw Fault{fmt::format("source {} must be a register of {} bytes", index, bytes)};
  }

  void predicate(unsigned index) const {
    const Operand& source = in_.src[index];
    if (source.is_immediate()
            ? source.bits > 1
            : source.file != File::predicate || !is(source.value, File::predicate, 1))
      throw Fault{fmt::format("source {} must be a predicate", index)};
  }

  static bool is_direct_constant(const Operand& source) {
    return source.file == File::constant && source.value == kNoValue && source.second == kNoValue;
  }

  // A register, an immediate or a constant.
  void data(unsigned index, unsigned bytes) const {
    const Operand& source = in_.src[index];
    if (source.is_immediate())
      return require(bytes == 8 ? source.bits == 0 : source.second == 0,
                     "the immediate needs more than 32 bits");
    if (is_direct_constant(source))
      return require(source.bits % bytes == 0, "the constant is misaligned");
    in_register(index, bytes);
  }

  void check_source(unsigned index) const {
    const Operand& source = in_.src[index];
    const bool is_placed = in_.op == Op::phi && function_.phase != Phase::ssa;
    if (!has_all(
            source.is_immediate() || is_placed ? Modifier::none : allowed_modifiers(in_, index),
            source.modifiers))
      throw Fault{fmt::format("source {} cannot take its modifier", index)};
    if (source.file == File::constant)
      require(source.index < kConstantBanks && source.bits < kBankBytes,
              "the constant is outside the banks");
  }

  void copies() const {
    const bool is_ssa = function_.phase == Phase::ssa;
    const unsigned words = size_of(in_.type) / 4;
    if (in_.op == Op::split) {
      counts(words, 1);
      require(words > 1 && in_.src[0].file == File::gpr, "it splits a register vector");
      for (unsigned i = 0; i < words; ++i) result(i, File::gpr, 4);
      return in_register(0, 4 * words);
    }
    if (in_.op == Op::merge) {
      counts(1, std::max(words, 2U));
      result(0, File::gpr, 4 * words);
    }
    if (in_.op != Op::merge) counts(in_.op == Op::phi, in_.num_sources);
    require(in_.op != Op::exit || in_.num_sources <= 4 * kMaxColorAttachments + 2,
            "there are too many outputs");
    const File file = in_.op == Op::phi ? function_.values[in_.defs[0]].file : File::gpr;
    if (in_.op == Op::phi)
      result(0, file == File::predicate || (file == File::spill && !is_ssa) ? file : File::gpr,
             file == File::predicate ? 1 : 4);
    for (unsigned i = 0; i < in_.num_sources; ++i) {
      if (in_.op == Op::exit && in_.src[i].file == File::none) continue;
      require(is_ssa || in_.src[i].file == file,
              "once allocated, its sources are registers of its own file");
      if (file != File::spill) file == File::predicate ? predicate(i) : data(i, 4);
    }
  }

  void move() const {
    counts(1, 1);
    const File to = function_.values[in_.defs[0]].file;
    const File from = in_.src[0].file;
    require((to != File::spill && from != File::spill) || function_.phase != Phase::ssa,
            "spill slots come with allocation");
    if (to == File::spill) return in_register(0, 4);
    result(0, to == File::predicate && from != File::spill ? to : File::gpr,
           to == File::predicate ? 1 : 4);
    if (from == File::spill) return;
    from == File::predicate || (to == File::predicate && from != File::gpr) ? predicate(0)
                                                                            : data(0, 4);
  }

  void check_types() const {
    const DataType type = in_.type;
    const DataType from = in_.source_type;
    const auto is_word = [](DataType t) { return t == u32 || t == s32; };
    const auto allowed = [&] {
      if (in_.info().kind == OpKind::compare)
        return (type == u8 && (is_word(from) || from == f32 || from == f64)) ||
               (type == f32 && from == f32);
      if (in_.op == Op::cvt)
        return (is_float(type) || is_float(from)) && type != none && from != none && type < b96 &&
               from < b96;
      if (type != from) return false;
      if (is_logic(in_.op)) return type == u8 || is_word(type);
      switch (in_.op) {
        case Op::add:
        case Op::mul:
        case Op::mad:
        case Op::neg:
        case Op::abs: return is_word(type) || type == f32 || type == f64;
        case Op::fma:
        case Op::ceil:
        case Op::floor:
        case Op::trunc: return type == f32 || type == f64;
        case Op::min:
        case Op::max:
        case Op::selp: return is_word(type) || type == f32;
        default:
          return in_.op == Op::sat || (in_.op >= Op::rcp && in_.op <= Op::sqrt) ? type == f32
                                                                                : is_word(type);
      }
    };
    require(allowed(), "these chips have no such instruction for this type");
  }

  unsigned source_count() const {
    switch (in_.op) {
      case Op::add: return !is_float(in_.type) && in_.num_sources == 3 ? 3 : 2;
      case Op::shl:
      case Op::shr: return 2;
      case Op::shladd:
      case Op::selp:
      case Op::lop3:
      case Op::dp4a:
      case Op::set_and:
      case Op::set_or:
      case Op::set_xor: return 3;
      default:
        return in_.info().shape == Shape::unary ? 1 : in_.info().shape >= Shape::ternary ? 3 : 2;
    }
  }

  void arithmetic() const {
    check_types();
    const bool carries = in_.op == Op::add && !is_float(in_.type) && in_.defs.size() == 2;
    counts(1 + carries, source_count());
    const bool makes_predicate = in_.type == u8 && in_.op != Op::cvt;
    result(0, makes_predicate ? File::predicate : File::gpr,
           makes_predicate ? 1 : std::max(size_of(in_.type), 4U));
    if (carries) result(1, File::predicate, 1);
    require(in_.info().kind != OpKind::compare || in_.condition <= CondCode::always,
            "these chips have no condition flags");
    require(in_.op != Op::shladd || (in_.src[1].is_immediate() && in_.src[1].bits < 32),
            "it shifts by an immediate below 32");
    require(in_.op != Op::cvt || !in_.sub_op ||
                (in_.sub_op * size_of(in_.source_type) < 4 && in_.src[0].file == File::gpr),
            "the word has no such part");
    for (unsigned i = 0; i < in_.num_sources; ++i) {
      const bool is_condition =
          i == 2 && (in_.op == Op::selp || in_.info().kind == OpKind::compare ||
                     (in_.op == Op::add && in_.src[i].file == File::predicate));
      is_condition || (is_logic(in_.op) && makes_predicate)
          ? predicate(i)
          : data(i, std::max(size_of(in_.source_type), 4U));
    }
    Instruction arranged = in_;
    std::array<Operand, Instruction::kInlineSources> sources;
    std::ranges::copy(in_.sources(), sources.begin());
    arranged.src = sources.data();
    require(arrange_sources(arranged) == kAllFit &&
                std::ranges::equal(arranged.sources(), in_.sources()),
            "the encoding has no room for an immediate or constant there");
  }

  void address(const Operand& symbol) const {
    constexpr int32_t kReach = 1 << 23;
    const bool has_base = symbol.second != kNoValue;
    const bool is_global = symbol.file == File::global;
    require(symbol.value == kNoValue || is(symbol.value, File::gpr, is_global && !has_base ? 8 : 4),
            "the address register has the wrong size");
    require(!has_base || (in_.op != Op::atom && symbol.file != File::constant &&
                          is(symbol.second, File::uniform, is_global ? 8 : 4)),
            "it cannot take this second index");
    require(
        static_cast<int32_t>(symbol.bits) >= -kReach && static_cast<int32_t>(symbol.bits) < kReach,
        "the offset needs more than 24 bits");
    require(
        symbol.file != File::constant || symbol.value == kNoValue || symbol.bits < kBankBytes / 2,
        "an indexed constant's offset is below 0x8000");
  }

  void memory() const {
    const unsigned bytes = size_of(in_.type);
    const unsigned held = std::max(bytes, 4U);
    const bool is_atomic = in_.op == Op::atom;
    counts(is_atomic ? !in_.defs.empty() : in_.op == Op::ld,
           in_.op == Op::ld                              ? 1
           : is_atomic && in_.sub_op == sub_op::kAtomCas ? 3
                                                         : 2);
    const File file = in_.src[0].file;
    require(file == File::global || file == File::shared || (file == File::local && !is_atomic) ||
                (file == File::constant && in_.op == Op::ld),
            "it cannot access this memory");
    require(std::has_single_bit(bytes) && in_.type != f16 && (file != File::constant || bytes <= 8),
            "these chips have no access of this size");
    if (is_atomic) atomic_type();
    require(is_atomic || !in_.sub_op, "these chips have no locked accesses");
    address(in_.src[0]);
    if (!in_.defs.empty())
      result(0,
             is_direct_constant(in_.src[0]) && function_.values[in_.defs[0]].file == File::uniform
                 ? File::uniform
                 : File::gpr,
             held);
    for (unsigned i = 1; i < in_.num_sources; ++i) in_register(i, held);
  }

  void atomic_type() const {
    require(in_.sub_op <= sub_op::kAtomExch &&
                ((in_.type >= u32 && in_.type <= s64) || (in_.type == f32 && !in_.sub_op)),
            "these chips have no such atomic");
  }

  void attribute(File file) const {
    const unsigned bytes = size_of(in_.type);
    const bool has_offset = in_.op == Op::linterp && in_.place == InterpPlace::off;
    counts(file == File::input, file == File::output || has_offset ? 2 : 1);
    const Operand& symbol = in_.src[0];
    require(symbol.file == file && symbol.value == kNoValue && symbol.second == kNoValue &&
                symbol.bits < kAttrEnd,
            "it takes an attribute at a fixed address");
    require(bytes >= 4 && symbol.bits % std::bit_ceil(bytes) == 0, "the attribute is misaligned");
    require(in_.op != Op::linterp ||
                (bytes == 4 && in_.place != InterpPlace::samp &&
                 (in_.interp == InterpMode::pass || in_.interp == InterpMode::flat)),
            "these chips have no such interpolation");
    if (file == File::input) result(0, File::gpr, bytes);
    if (in_.num_sources > 1) in_register(1, bytes);
  }

  void system_value() const {
    counts(1, 1);
    result(0, File::gpr, 4);
    const auto name = static_cast<Semantic>(in_.src[0].index);
    const bool has_axes = name == Semantic::tid || name == Semantic::ctaid;
    const bool exists = has_axes || name == Semantic::combined_tid || name == Semantic::laneid ||
                        name == Semantic::thread_kill || name >= Semantic::lanemask_eq;
    require(in_.src[0].file == File::system_value && in_.src[0].value == kNoValue && exists &&
                in_.src[0].bits < (has_axes ? 3 : 1),
            "these chips have no such special register");
  }

  void other() const {
    switch (in_.op) {
      case Op::ld:
      case Op::st:
      case Op::atom: return memory();
      case Op::vfetch:
      case Op::linterp: return attribute(File::input);
      case Op::export_: return attribute(File::output);
      case Op::rdsv: return system_value();
      case Op::pixld: counts(1, 0); return result(0, File::gpr, 4);
      case Op::shfl:
      case Op::quadop:
        counts(1, in_.op == Op::shfl ? 3 : 2);
        require(in_.sub_op < (in_.op == Op::shfl ? 4 : 256), "it has no such sub-operation");
        for (unsigned i = 0; i < in_.num_sources; ++i)
          if (in_.op == Op::quadop || i == 0 || !in_.src[i].is_immediate() ||
              in_.src[i].bits >= (i == 1 ? kWarpSize : 1 << 13))
            in_register(i, 4);
        return result(0, File::gpr, 4);
      case Op::vote:
        counts(1, 1);
        require(in_.sub_op < 3, "it has no such sub-operation");
        predicate(0);
        return in_.type == u8 ? result(0, File::predicate, 1) : result(0, File::gpr, 4);
      case Op::joinat:
      case Op::join:
      case Op::break_:
        counts(0, 1);
        return require(in_.src[0].file == File::barrier &&
                           function_.values[in_.src[0].value].reg < kConvergenceBarriers,
                       "it takes one of 16 convergence barriers");
      default: return counts(0, 0);
    }
  }

  void texture() const {
    const TexTargetInfo& target = tex_target_info(in_.texture.target);
    const unsigned handle = in_.has(Trait::bindless);
    const bool has_offset = in_.has(Trait::offset);
    const bool has_level =
        !in_.has(Trait::level_zero) &&
        (in_.op == Op::texbias || in_.op == Op::texlod || in_.op == Op::texfetch);
    unsigned first = target.axes + target.is_array;
    unsigned second = handle + target.is_multisampled + has_level + has_offset +
                      (target.is_shadow && in_.op != Op::texquerylod);
    if (in_.op == Op::texgrad) {
      require(!target.is_shadow, "gradients cannot go with a comparison");
      first = handle + target.axes + (target.is_array || has_offset);
      second = 2 * target.axes;
    } else if (in_.op == Op::texquery) {
      first = handle + (in_.sub_op != sub_op::kQueryType);
      second = 0;
    }
    const unsigned components = std::popcount(in_.texture.mask);
    require(first <= 4 && second <= 4 && components > 0,
            "its operands do not fit two vectors of four, or it has no result");
    counts(components > 2 ? 2 : 1, second ? 2 : 1);
    result(0, File::gpr, 4 * std::min(components, 2U));
    if (components > 2) result(1, File::gpr, 4 * (components - 2));
    in_register(0, 4 * first);
    if (second) in_register(1, 4 * second);
  }

  void surface() const {
    const TexTargetInfo& target = tex_target_info(in_.texture.target);
    const bool is_atomic = in_.op == Op::suredp;
    const unsigned mask = in_.texture.mask;
    counts(in_.op != Op::sustp, in_.op == Op::suldp ? 2 : 3);
    if (is_atomic) atomic_type();
    require((mask == 1 || mask == 3 || mask == 0xf) && !target.is_multisampled && !target.is_shadow,
            "these chips have no such surface access");
    const unsigned bytes = is_atomic ? size_of(in_.type) : 4 * std::popcount(mask);
    if (in_.op != Op::sustp) result(0, File::gpr, bytes);
    in_register(0, 4 * (target.axes + (target.is_array && !target.is_cube)));
    if (in_.op != Op::suldp)
      in_register(1, is_atomic && in_.sub_op == sub_op::kAtomCas ? 2 * bytes : bytes);
    in_register(in_.num_sources - 1, 4);
  }

  const Function& function_;
  const Instruction& in_;
};

}  // namespace

void check_operands(const Function& function, Report& report) {
  for (const BasicBlock* block : function.blocks) {
    for (const Instruction& instruction : block->code) {
      try {
        OperandChecker(function, instruction).run();
      } catch (OperandChecker::Fault& fault) {
        report.add("nv.operand", instruction, std::move(fault.message));
      }
    }
  }
}

}  // namespace caprock::nouveau::validator

#endif
