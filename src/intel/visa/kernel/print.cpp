#include <iterator>

#include "intel/visa/kernel/kernel.h"
#include "util/bits.h"
#include "util/lexer.h"

namespace caprock::visa {
namespace {

class Printer {
 public:
  explicit Printer(const Kernel& kernel) : kernel_(kernel) {}

  std::string print() {
    write(".version 4.1\n.kernel {}\n\n", quote_text(kernel_.name));
    for (VariableId id = kPredefinedCount; id < kernel_.variables.size(); ++id)
      print_declaration(kernel_.variables[id]);
    for (const Input& input : kernel_.inputs)
      write(".input {} offset={} size={}\n", name(input.variable), input.offset, input.bytes);
    write(".kernel_attr Target=\"3d\"\n");
    print_attribute("SimdSize", kernel_.simd_width);
    print_attribute("PerThreadInputSize", kernel_.per_thread_input_bytes);
    print_attribute("SpillMemOffset", kernel_.scratch_bytes);
    print_attribute("SLMSize", div_round_up(kernel_.shared_bytes, 1024));
    for (const Instruction& instruction : kernel_.instructions) print_instruction(instruction);
    return std::move(text_);
  }

 private:
  template <class... Args>
  void write(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::vformat(format, fmt::make_format_args(args...));
  }

  std::string_view name(VariableId id) const { return kernel_.variables[id].name; }

  void print_attribute(std::string_view attribute, uint32_t value) {
    if (value) write(".kernel_attr {}={}\n", attribute, value);
  }

  void print_declaration(const Variable& variable) {
    constexpr std::string_view kAlignments[] = {"byte",  "word",  "dword",   "qword",
                                                "oword", "hword", "wordx32", "wordx64"};
    write(".decl {} v_type={}", variable.name, "GPATS"[static_cast<int>(variable.kind)]);
    if (variable.kind == VariableKind::general) write(" type={}", intel::name_of(variable.type));
    write(" num_elts={}", variable.elements);
    if (variable.alignment) write(" align={}", kAlignments[std::countr_zero(variable.alignment)]);
    if (variable.alias != kNoVariable)
      write(" alias=<{}, {}>", name(variable.alias), variable.alias_offset);
    text_ += '\n';
  }

  void print_instruction(const Instruction& instruction) {
    if (instruction.op == Op::label || instruction.op == Op::function) {
      const std::string_view label = kernel_.labels[instruction.operands[0].value];
      if (instruction.op == Op::function) write("\n.function {}\n", quote_text(label));
      return write("{}:\n", label);
    }
    const OpInfo& info = op_info(instruction.op);
    text_ += "    ";
    if (instruction.predicate != kNoVariable) {
      constexpr std::string_view kControls[] = {"", ".any", ".all"};
      write("({}{}{}) ", instruction.predicate_inverse ? "!" : "", name(instruction.predicate),
            kControls[static_cast<int>(instruction.predicate_control)]);
    }
    write("{}{}{}{}", info.name, instruction.suffix.empty() ? "" : ".", instruction.suffix,
          instruction.saturate ? ".sat" : "");
    const Lanes lanes = instruction.lanes;
    if (info.size == SizeSyntax::owords) write(" ({})", lanes.size);
    if (info.size == SizeSyntax::lanes)
      write(" (M{}{}, {})", lanes.offset / 4 + 1, lanes.no_mask ? "_NM" : "", lanes.size);

    if (instruction.lsc) {
      print_lsc_operands(instruction);
    } else {
      for (size_t i = 0; i < instruction.operands.size(); ++i)
        print_operand(instruction, instruction.operands[i],
                      i < info.operands.size() ? info.operands[i] : '*');
    }
    text_ += '\n';
  }

  void print_origin(const Operand& operand) {
    const Variable& variable = kernel_.variables[operand.variable];
    const unsigned size = type_bytes(variable.type);
    if (variable.kind != VariableKind::general)
      return write("{}({})", variable.name, operand.offset / size);
    write("{}({},{})", variable.name, operand.offset / kernel_.grf_bytes,
          operand.offset % kernel_.grf_bytes / size);
  }

  void print_region(const Region& region, bool is_destination) {
    if (is_destination) return write("<{}>", region.vstride);
    if (region.is_vxh()) return write("<{},{}>", region.width, region.hstride);
    write("<{};{},{}>", region.vstride, region.width, region.hstride);
  }

  void print_direct(const Instruction& instruction, const Operand& operand, char letter) {
    const bool is_destination = letter == 'd' || letter == 'D';
    const VariableKind kind = kernel_.variables[operand.variable].kind;
    print_origin(operand);
    if (kind == VariableKind::general && letter != 'm')
      print_region(operand.region, is_destination);
    if (kind == VariableKind::address)
      write("<{}>", is_destination || operand.region.is_scalar() ? 1 : instruction.lanes.size);
  }

  void print_operand(const Instruction& instruction, const Operand& operand, char letter) {
    constexpr std::string_view kModifiers[] = {"", "(-)", "(abs)", "(-abs)"};
    const bool inverts = is_logic(instruction.op) && operand.modifier == Modifier::negate;
    write(" {}", inverts ? "(~)" : kModifiers[static_cast<int>(operand.modifier)]);
    switch (operand.kind) {
      case OperandKind::region: return print_direct(instruction, operand, letter);
      case OperandKind::raw: return write("{}.{}", name(operand.variable), operand.offset);
      case OperandKind::immediate:
        return write("{:#x}:{}", operand.value, intel::name_of(operand.type));
      case OperandKind::indirect:
        write("r[{}({}),{}]", name(operand.variable), operand.offset / 2, operand.address_offset);
        print_region(operand.region, letter == 'd' || letter == 'D');
        return write(":{}", intel::name_of(operand.type));
      case OperandKind::address_of:
        write("&{}", name(operand.variable));
        if (operand.address_offset) write("[{}]", operand.address_offset);
        return;
      case OperandKind::variable: return write("{}", name(operand.variable));
      case OperandKind::label: return write("{}", kernel_.labels[operand.value]);
    }
  }

  std::string lsc_register(const Operand& operand) const {
    if (operand.offset) return fmt::format("{}.{}", name(operand.variable), operand.offset);
    return std::string(name(operand.variable));
  }

  void print_lsc_address(const Instruction& instruction) {
    const LscAccess& access = *instruction.lsc;
    write(" {}", access.model);
    if (access.model != "flat") {
      text_ += '(';
      if (access.surface.kind == OperandKind::immediate)
        write("{:#x}", access.surface.value);
      else
        print_origin(access.surface);
      text_ += ')';
    }
    text_ += '[';
    if (access.scale != 1) write("{:#x}*", access.scale);
    for (size_t i = 3; i < instruction.operands.size(); ++i)
      write("{}{}", i > 3 ? "," : "", lsc_register(instruction.operands[i]));
    if (access.immediate) write("{:+#x}", access.immediate);
    write("]:a{}", 8 * access.address_bytes);
  }

  void print_lsc_operands(const Instruction& instruction) {
    const std::span<const Operand> operands = instruction.operands;
    if (is_lsc_store(instruction.op)) {
      print_lsc_address(instruction);
      return write(" {}:{}", lsc_register(operands[1]), instruction.lsc->shape);
    }
    write(" {}:{}", lsc_register(operands[0]), instruction.lsc->shape);
    print_lsc_address(instruction);
    if (is_lsc_atomic(instruction.op))
      write(" {} {}", lsc_register(operands[1]), lsc_register(operands[2]));
  }

  const Kernel& kernel_;
  std::string text_;
};

}  // namespace

std::string print_kernel(const Kernel& kernel) { return Printer(kernel).print(); }

}  // namespace caprock::visa
