#include "nouveau/codegen/ir/print.h"

#include <unistd.h>
#include <bit>
#include <charconv>
#include <cstdlib>

#include <fmt/core.h>

#include "nouveau/codegen/ir/syntax.h"
#include "util/bits.h"

namespace caprock::nouveau {

std::span<const std::string_view> sub_op_names(SubOpNames family) {
  static constexpr std::string_view kAtomic[] = {"add", "min", "max", "inc", "dec",
                                                 "and", "or",  "xor", "cas", "exch"};
  static constexpr std::string_view kLocking[] = {"", "lock", "unlock"};
  static constexpr std::string_view kSubfm[] = {"", "3d"};
  static constexpr std::string_view kShuffle[] = {"idx", "up", "down", "bfly"};
  static constexpr std::string_view kPixel[] = {"count",  "covmask",     "covered",
                                                "offset", "cent_offset", "sampleid"};
  static constexpr std::string_view kReciprocal[] = {"", "64h"};
  static constexpr std::string_view kEmit[] = {"", "restart"};
  static constexpr std::string_view kCache[] = {"", "", "", "", "", "iv", "ivall"};
  static constexpr std::string_view kBarrier[] = {"sync", "arrive", "red and", "red or",
                                                  "red popc"};
  static constexpr std::span<const std::string_view> kFamilies[] = {
      {}, kAtomic, kLocking, kSubfm, kShuffle, kPixel, kReciprocal, kEmit, kCache, kBarrier};
  return kFamilies[static_cast<int>(family)];
}

namespace {

enum class Color : uint8_t {
  none = 0,
  opcode = 32,
  immediate = 33,
  gpr = 34,
  other_register = 35,
  memory = 36,
  target = 37
};

std::string real(double value, uint64_t bits, unsigned digits) {
  const std::string text = fmt::format("{:f}", value);
  double shown = 0;
  std::from_chars(text.data(), text.data() + text.size(), shown);
  return shown == value ? text : fmt::format("{}={:#0{}x}", text, bits, digits + 2);
}

std::string immediate(const Operand& operand, DataType type) {
  const uint64_t wide = uint64_t{operand.second} << 32 | operand.bits;
  switch (type) {
    case DataType::f32: return real(std::bit_cast<float>(operand.bits), operand.bits, 8);
    case DataType::f64: return real(std::bit_cast<double>(wide), wide, 16);
    case DataType::s8:
    case DataType::s16:
    case DataType::s32: return fmt::format("{}", static_cast<int32_t>(operand.bits));
    case DataType::u8:
    case DataType::u16:
    case DataType::u32: return fmt::format("{:#0{}x}", operand.bits, 2 * size_of(type) + 2);
    default: return fmt::format("{:#018x}", wide);
  }
}

std::string_view size_suffix(const Value& value) {
  if (value.file == File::predicate) return value.size == 2 ? "d" : value.size == 4 ? "q" : "";
  switch (value.size) {
    case 2: return value.reg == Value::kUnallocated ? "s" : value.reg % 2 ? "h" : "l";
    case 8: return "d";
    case 12: return "t";
    case 16: return "q";
    default: return "";
  }
}

class Printer {
 public:
  Printer(const Function& function, const PrintOptions& options)
      : function_(function), options_(options) {}

  std::string take() { return std::move(text_); }

  void function() {
    text_ += fmt::format("\n{}:{} (", function_.name, function_.label);
    value_list("out", function_.outs);
    if (!function_.outs.empty() && !function_.ins.empty()) text_ += ", ";
    value_list("in", function_.ins);
    text_ += ')';
    frame();
    text_ += '\n';
    for (const BasicBlock* block : function_.blocks) this->block(*block);
    live_intervals();
  }

  void instruction(const Instruction& instruction) {
    line_start_ = text_.size();
    prefix(instruction);
    if (instruction.info().kind == OpKind::flow)
      flow(instruction);
    else
      operation(instruction);
    if (instruction.round != RoundMode::nearest) word(round_mode_info(instruction.round).name);
    results(instruction);
    if (instruction.info().kind == OpKind::compare)
      word(cond_code_info(instruction.condition).name);
    if (instruction.source_type != instruction.type)
      word(data_type_info(instruction.source_type).name);
    for (const Operand& source : instruction.sources()) operand(source, instruction.source_type);
    if (instruction.has(Trait::exit)) word("exit");
    const bool is_encoded =
        function_.phase != Phase::ssa && instruction.info().kind != OpKind::pseudo;
    paint(Color::none);
    text_ += fmt::format(" ({})", is_encoded ? kInstBytes : 0);
    annotations(instruction, is_encoded);
  }

 private:
  void paint(Color color) {
    if (options_.colors && color != color_)
      text_ += fmt::format("\x1b[{:02}m", static_cast<int>(color));
    color_ = color;
  }

  void space() {
    if (text_.size() > line_start_) text_ += ' ';
  }

  void word(std::string_view text, Color color = Color::opcode) {
    if (text.empty()) return;
    space();
    paint(color);
    text_ += text;
  }

  void value(ValueId id) {
    const Value& value = function_.values[id];
    const bool is_half = value.file == File::gpr && value.size == 2;
    const char letter = kFileLetters[static_cast<int>(value.file)];
    paint(value.file == File::gpr ? Color::gpr : Color::other_register);
    if (value.reg == Value::kUnallocated)
      text_ += fmt::format("%{}{}", letter, value.join == kNoValue ? id : value.join);
    else
      text_ += fmt::format("${}{}", letter, is_half ? value.reg / 2 : value.reg);
    text_ += size_suffix(value);
  }

  void value_list(std::string_view label, std::span<const ValueId> ids) {
    if (!ids.empty()) text_ += label;
    for (ValueId id : ids) {
      text_ += ' ';
      value(id);
    }
    paint(Color::none);
  }

  void frame() {
    if (!function_.spill_slots) return;
    text_ += fmt::format(" ; arrays={:#x}", function_.array_bytes);
    if (function_.stack_pointer != kNoValue)
      text_ += fmt::format(" stack={}", function_.values[function_.stack_pointer].reg);
  }

  void inner_value(ValueId id) {
    value(id);
    paint(Color::memory);
  }

  void symbol(const Operand& operand) {
    if (operand.file == File::system_value) {
      word(fmt::format("sv[{}:{}", semantic_info(static_cast<Semantic>(operand.index)).name,
                       operand.bits),
           Color::memory);
      if (operand.value != kNoValue) {
        text_ += '+';
        inner_value(operand.value);
      }
      text_ += ']';
      return;
    }
    word(kFileLetters.substr(static_cast<int>(operand.file), 1), Color::memory);
    if (operand.file == File::constant || operand.index) text_ += fmt::format("{}", operand.index);
    text_ += '[';
    if (operand.second != kNoValue) {
      inner_value(operand.second);
      text_ += "][";
    }
    const int64_t offset = static_cast<int32_t>(operand.bits);
    if (operand.value != kNoValue) inner_value(operand.value);
    if (operand.value != kNoValue && offset >= 0) text_ += '+';
    text_ += fmt::format("{:#x}]", offset);
  }

  void operand(const Operand& operand, DataType type) {
    for (const NamedModifier& named : kModifierNames)
      if (operand.has(named.modifier)) word(named.name);
    if (operand.file == File::none) return word("-");
    if (operand.is_immediate()) return word(immediate(operand, type), Color::immediate);
    if (!is_register(operand.file)) return symbol(operand);
    space();
    value(operand.value);
  }

  void prefix(const Instruction& instruction) {
    if (instruction.has(Trait::join)) word("join");
    if (instruction.is_guarded()) {
      if (function_.values[instruction.guard].file != File::predicate)
        word(cond_code_info(instruction.guard_condition).name);
      else if (instruction.guard_condition == CondCode::eq)
        word("not");
      space();
      value(instruction.guard);
    }
    if (instruction.has(Trait::saturate)) word("sat");
    word(instruction.info().name);
  }

  void flow(const Instruction& instruction) {
    if (instruction.has(Trait::indirect)) word("ind");
    if (instruction.has(Trait::absolute)) word("abs");
    if (!instruction.target) return;
    word(instruction.op == Op::call
             ? fmt::format("{}:{}", instruction.callee->name, instruction.callee->label)
             : fmt::format("BB:{}", instruction.target->id),
         Color::target);
  }

  void operation(const Instruction& instruction) {
    if (instruction.op == Op::linterp || instruction.op == Op::pinterp) {
      word(interp_place_info(instruction.place).name);
      word(interp_mode_info(instruction.interp).name);
    }
    const std::span<const std::string_view> names = sub_op_names(instruction.info().sub_ops);
    if (instruction.sub_op < names.size() && !names[instruction.sub_op].empty())
      word(names[instruction.sub_op]);
    else if (instruction.sub_op)
      word(fmt::format("(SUBOP:{})", instruction.sub_op));
    if (instruction.has(Trait::per_patch)) word("patch");
    if (instruction.info().kind == OpKind::texture) {
      word(tex_target_info(instruction.texture.target).name);
      word(fmt::format("$r{} $s{}", instruction.texture.resource, instruction.texture.sampler),
           Color::memory);
    }
    if (instruction.post_factor) word(fmt::format("x2^{}", int{instruction.post_factor}));
    word(instruction.has(Trait::dnz) ? "dnz" : instruction.has(Trait::ftz) ? "ftz" : "");
    word(data_type_info(instruction.type).name);
  }

  // Flow instructions have sources only, so nothing marks where results end.
  void results(const Instruction& instruction) {
    if (instruction.defs.empty()) return word(instruction.info().kind == OpKind::flow ? "" : "#");
    const bool braced = instruction.defs.size() > 1 || instruction.info().kind == OpKind::flow;
    if (braced) word("{");
    for (ValueId def : instruction.defs) operand(function_.operand(def), instruction.type);
    if (braced) word("}");
  }

  // What nv50_ir's line leaves out, so that the text parses back.
  void annotations(const Instruction& instruction, bool is_encoded) {
    std::string notes;
    if (instruction.info().kind == OpKind::texture && instruction.texture.mask != 0xf)
      notes += fmt::format(" mask={:#x}", instruction.texture.mask);
    if (instruction.texture.component)
      notes += fmt::format(" component={}", instruction.texture.component);
    for (const NamedTrait& named : kAnnotatedTraits)
      if (instruction.has(named.trait)) notes += fmt::format(" {}", named.name);
    if (function_.phase == Phase::scheduled && is_encoded) {
      const Control& control = instruction.control;
      notes += fmt::format(" stall={}", control.stall);
      if (control.write_barrier != kNoScoreboard)
        notes += fmt::format(" write={}", control.write_barrier);
      if (control.read_barrier != kNoScoreboard)
        notes += fmt::format(" read={}", control.read_barrier);
      if (control.wait_mask) notes += fmt::format(" wait={:#x}", control.wait_mask);
    }
    notes += value_names(instruction);
    if (!notes.empty()) text_ += " ;" + notes;
  }

  // The values behind the line's registers, from left to right.
  std::string value_names(const Instruction& instruction) const {
    std::string names;
    bool hidden = false;
    const auto add = [&](ValueId id) {
      if (id == kNoValue || is_preassigned(function_.values[id].file)) return;
      hidden |=
          function_.values[id].reg != Value::kUnallocated || function_.values[id].join != kNoValue;
      names += fmt::format(" %{}", id);
    };
    add(instruction.guard);
    for (ValueId def : instruction.defs) add(def);
    for (const Operand& source : instruction.sources()) {
      if (source.file > File::immediate) add(source.second);
      add(source.value);
    }
    return hidden ? names : "";
  }

  void block(const BasicBlock& block) {
    size_t count = 0;
    for ([[maybe_unused]] const Instruction& instruction : block.code) ++count;
    text_ += fmt::format("BB:{} ({} instructions) - ", block.id, count);
    if (block.idom) text_ += fmt::format("idom = BB:{}, ", block.idom->id);
    text_ += "df = { ";
    for (const BasicBlock* member : block.frontier) text_ += fmt::format("BB:{} ", member->id);
    text_ += "}\n";
    for (const Edge& edge : block.successors)
      text_ += fmt::format(" -> BB:{} ({})\n", edge.to->id, edge_type_info(edge.type).name);
    for (const Instruction& instruction : block.code) {
      text_ += options_.line_numbers ? fmt::format("{:3}: ", serial_++) : "     ";
      this->instruction(instruction);
      text_ += '\n';
    }
  }

  void live_intervals() {
    if (!function_.live_intervals.empty()) text_ += "printing live intervals ...\n";
    for (const LiveInterval& interval : function_.live_intervals) {
      text_ += fmt::format("livei(%{}):", interval.value);
      for (const backend::Interval& range : interval.ranges)
        text_ += fmt::format(" [{} {})", range.begin, range.end);
      text_ += '\n';
    }
  }

  const Function& function_;
  const PrintOptions& options_;
  std::string text_;
  size_t line_start_ = 0;
  uint32_t serial_ = 0;
  Color color_ = Color::none;
};

}  // namespace

PrintOptions PrintOptions::from_environment(int descriptor) {
  const char* no_color = std::getenv("NO_COLOR");
  return {!std::getenv("NV50_PROG_DEBUG_OMIT_LINENUM"), !std::getenv("NV50_PROG_DEBUG_NO_COLORS") &&
                                                            !(no_color && *no_color) &&
                                                            isatty(descriptor)};
}

std::string print(const Function& function, const PrintOptions& options) {
  Printer printer(function, options);
  printer.function();
  return printer.take();
}

std::string print(const Function& function, const Instruction& instruction,
                  const PrintOptions& options) {
  Printer printer(function, options);
  printer.instruction(instruction);
  return printer.take();
}

}  // namespace caprock::nouveau
