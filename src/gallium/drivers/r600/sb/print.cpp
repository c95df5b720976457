#include <type_traits>
#include <utility>

#include <fmt/core.h>

#include "gallium/drivers/r600/sb/text.h"

namespace caprock::r600::sb {
namespace {

std::string value_text(const Shader& shader, ValueId id, Forward forward = Forward::none) {
  if (id == kNoValue) return "_";
  const std::string place = forward == Forward::none
                                ? location_name(shader.values[id])
                                : std::string(kForwardNames[static_cast<int>(forward)]);
  return fmt::format("%{}{}{}", id, place.empty() ? "" : ":", place);
}

std::string bare_operand_text(const Shader& shader, const Operand& operand) {
  const char channel = kChannelNames[operand.chan()];
  switch (operand.kind) {
    case OperandKind::value: return value_text(shader, operand.id, operand.forward);
    case OperandKind::literal:
      return operand.id < 0x10000 ? std::to_string(operand.id)
                                  : fmt::format("{:#010x}", operand.id);
    case OperandKind::kcache:
      return fmt::format("KC{}[{}].{}", operand.bank(), operand.constant(), channel);
    case OperandKind::parameter: return fmt::format("Param{}.{}", operand.id / kChannels, channel);
    case OperandKind::special: return fmt::format("SEL{}", operand.id);
    case OperandKind::element:
      return fmt::format("A{}[{}]", operand.array(), operand.array_index());
    default: return "_";
  }
}

std::string operand_text(const Shader& shader, const Operand& operand) {
  const std::string_view bar = operand.abs ? "|" : "";
  return fmt::format("{}{}{}{}", operand.neg ? "-" : "", bar, bare_operand_text(shader, operand),
                     bar);
}

std::string opcode_text(const Instr& instr) {
  switch (instr.kind) {
    case InstrKind::alu: return std::string(instr.info().name);
    case InstrKind::fetch: return std::string(instr.fetch->info().name);
    case InstrKind::write:
      if (instr.cf->info().kind != CfKind::rat) return std::string(instr.cf->info().name);
      return fmt::format("{}.{}", instr.cf->info().name, rat_name(instr.cf->rat_op));
    case InstrKind::spill: return "spill";
    case InstrKind::reload: return "reload";
    default: {
      const Region* parent = instr.block->parent;
      return parent && parent->is_loop() && parent->first == instr.block ? "loop_phi" : "phi";
    }
  }
}

std::string attribute_text(const Instr& instr) {
  std::string text;
  const auto add = [&](std::string_view name, auto field) {
    const int number = static_cast<int>(field);
    if (number == 0) return;
    text += std::is_same_v<decltype(field), bool> ? fmt::format(" {}", name)
                                                  : fmt::format(" {}={}", name, number);
  };
  if (instr.kind == InstrKind::fetch) for_each_field(*instr.fetch, add);
  if (instr.kind == InstrKind::write) for_each_field(*instr.cf, add);
  add("ordered", instr.ordered);
  add("clamp", instr.clamp);
  add("omod", instr.omod);
  constexpr std::string_view kSwizzleNames[] = {"bs", "bs1", "bs2", "bs3"};
  for (unsigned i = 0; instr.in_group() && i < kChannels; ++i)
    add(kSwizzleNames[i], instr.bank_swizzles[i]);
  return text;
}

class Printer {
 public:
  explicit Printer(const Shader& shader) : shader_(shader) {}

  std::string run() {
    print_declarations();
    for (const Block* block : shader_.blocks) {
      for (const Instr& phi : block->phis) line(print(shader_, phi));
      print_instrs(*block);
      if (block->opens) {
        open(fmt::format("region #{}", block->opens->id));
        if (!block->opens->is_loop()) open("if");
      }
      if (block->jump == Jump::none) continue;
      line(fmt::format("{} #{}", block->jump == Jump::depart ? "depart" : "repeat",
                       block->target->id));
      close();
    }
    return std::move(text_);
  }

 private:
  void line(std::string_view text) { text_ += fmt::format("{:{}}{}\n", "", 2 * depth_, text); }
  void open(std::string_view head) {
    line(fmt::format("{} {{", head));
    ++depth_;
  }
  void close() {
    --depth_;
    line("}");
  }

  void print_declarations() {
    text_ = kTextFormat.header();
    line(fmt::format("target {}", chip_name(shader_.chip)));
    line(fmt::format("stage {}", stage_name(shader_.stage)));
    if (shader_.calls_fetch_shader) line("fetch_shader");
    if (shader_.safe_math) line("safe_math");
    if (shader_.reserved_gprs) line(fmt::format("input_gprs {}", shader_.reserved_gprs));
    if (shader_.scratch_slots) line(fmt::format("scratch {}", shader_.scratch_slots));
    if (shader_.is_allocated) {
      line(fmt::format("gprs {}", shader_.gpr_count));
      line(fmt::format("stack {}", shader_.stack_entries));
    }
    for (unsigned i = 0; i < shader_.arrays.size(); ++i) {
      const Array& array = shader_.arrays[i];
      line(fmt::format("array A{}[{}]:{}{}", i, array.size,
                       location_name({.gpr = array.gpr, .chan = array.chan}),
                       array.initialized ? " initialized" : ""));
    }
    for (ValueId input : shader_.inputs) line(fmt::format("input {}", value_text(shader_, input)));
  }

  void print_instrs(const Block& block) {
    const unsigned outside = depth_;
    for (const Instr& instr : block.instrs) {
      const bool continues_clause = instr.in_clause && !instr.begins_clause;
      const bool continues_group = instr.in_group() && !instr.begins_group;
      while (depth_ > outside + continues_clause + continues_group) close();
      if (instr.begins_clause) open("clause");
      if (instr.begins_group) open("group");
      line((instr.in_group() ? fmt::format("{}: ", kSlotNames[instr.slot]) : "") +
           print(shader_, instr));
    }
    while (depth_ > outside) close();
  }

  const Shader& shader_;
  std::string text_;
  unsigned depth_ = 0;
};

}  // namespace

std::string location_name(const Value& value) {
  if (value.file == File::lds_queue) return "LDS";
  if (value.chan == kNoChannel) return {};
  const char channel = kChannelNames[value.chan];
  if (value.file == File::scratch) return fmt::format("S{}.{}", value.gpr, channel);
  if (value.gpr == kNoGpr) return fmt::format("__.{}", channel);
  if (value.gpr >= kFirstClauseTemp)
    return fmt::format("T{}.{}", value.gpr - kFirstClauseTemp, channel);
  return fmt::format("R{}.{}", value.gpr, channel);
}

std::string print(const Shader& shader, const Instr& instr) {
  std::string text = instr.dst_element.is_element() ? operand_text(shader, instr.dst_element) : "";
  for (ValueId result : instr.dsts())
    text += (text.empty() ? "" : ", ") + value_text(shader, result);
  text += (text.empty() ? "" : " = ") + opcode_text(instr);
  std::string_view separator = " ";
  for (const Operand& source : instr.data_srcs())
    text += fmt::format("{}{}", std::exchange(separator, ", "), operand_text(shader, source));
  for (const Operand& index : instr.indices())
    text += index.is_value() ? fmt::format(" @%{}", index.id) : " @" + operand_text(shader, index);
  return text + attribute_text(instr);
}

std::string print(const Shader& shader) { return Printer(shader).run(); }

}  // namespace caprock::r600::sb
