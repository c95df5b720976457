#include "compiler/nir/text/print.h"

#include <algorithm>
#include <unordered_map>

#include "compiler/nir/text/instr_printer.h"
#include "compiler/nir/text/names.h"
#include "compiler/nir/text/parse.h"
#include "compiler/nir/text/spelling.h"

namespace caprock::nir {
namespace {

std::string info_text(const ShaderInfo& info) {
  std::string text = fmt::format("shader: {}\n", kStageNames(info.stage));
  const auto add = [&text](std::string_view key, uint32_t value) {
    if (value) text += fmt::format("{}: {}\n", key, value);
  };
  if (!info.name.empty()) text += fmt::format("name: {}\n", spell_name(info.name));
  if (info.stage == Stage::compute) {
    const auto [x, y, z] = info.workgroup_size;
    text += fmt::format("workgroup_size: {}, {}, {}\n", x, y, z);
  }
  for (const FloatControlField& field : float_control_fields()) {
    std::string widths;
    for (const unsigned width : {16, 32, 64})
      if (info.float_controls.*field.widths & width) widths += fmt::format(", {}", width);
    if (!widths.empty()) text += fmt::format("{}:{}\n", field.key, widths.substr(1));
  }
  add("clip_distance_array_size", info.clip_distances);
  add("cull_distance_array_size", info.cull_distances);
  if (info.early_fragment_tests) text += "early_fragment_tests: true\n";
  if (info.uses_sample_shading) text += "uses_sample_shading: true\n";
  // Mesa's numbers have 0 for none and 1 for any.
  if (info.depth_layout != DepthLayout::any)
    add("depth_layout", static_cast<uint32_t>(info.depth_layout) + 1);
  add("shared_size", info.shared_size);
  add("scratch", info.scratch_size);
  return text;
}

std::string constant_data_text(std::span<const uint8_t> data) {
  constexpr size_t kBytesPerLine = 32;
  std::string text;
  for (size_t i = 0; i < data.size(); ++i) {
    if (i % kBytesPerLine == 0) text += "constant_data:";
    text += fmt::format("{}{:02x}", i % 4 == 0 ? " 0x" : "", data[i]);
    if ((i + 1) % kBytesPerLine == 0 || i + 1 == data.size()) text += '\n';
  }
  return text;
}

std::string location_tuple(Stage stage, const Variable& variable) {
  std::string location = variable.location ? fmt::format("{}", variable.location) : "~0";
  if (has_any(variable.mode, VarMode::shader_in | VarMode::shader_out)) {
    const Type* type = variable.type->without_arrays();
    location = location_name(stage, variable.mode, variable.location) + '.';
    location += component_letters(4).substr(variable.component % 4,
                                            type->is_vector_or_scalar() ? type->length : 4);
  }
  const bool has_slot = variable.driver_location != Variable::kNoSlot;
  if (location == "~0" && !has_slot && !variable.binding) return "";
  return fmt::format(" ({}, {}, {})", location,
                     has_slot ? fmt::format("{}", variable.driver_location) : "~0",
                     variable.binding);
}

std::string variable_text(Stage stage, const Variable& variable, Names& names,
                          PrintOptions options) {
  const bool is_interpolated = variable.interpolation != InterpMode::smooth ||
                               (stage == Stage::fragment && variable.mode == VarMode::shader_in);
  std::string text =
      fmt::format("decl_var {}{}{}{} {} {} {} {}{}", variable.centroid ? "centroid " : "",
                  variable.sample ? "sample " : "", variable.invariant ? "invariant " : "",
                  kModeNames(variable.mode),
                  is_interpolated ? kInterpNames(variable.interpolation) : "INTERP_MODE_NONE",
                  kAccessNames(variable.access, ' '), names.of(variable.type), names.of(&variable),
                  location_tuple(stage, variable));
  const auto add = [&text](std::string_view key, uint32_t value, uint32_t absent = 0) {
    if (value != absent) text += fmt::format(" {}={}", key, value);
  };
  if (variable.compact) text += " compact";
  add("set", variable.descriptor_set);
  add("sampler_location", variable.sampler_location, Variable::kNoSlot);
  add("format", variable.image_format);
  add("input_attachment", variable.input_attachment_index);
  if (options.annotations) add("line", variable.line);
  for (size_t i = 0; i < variable.initializer.size(); ++i)
    text += fmt::format("{} {:#x}", i ? "," : " = {", variable.initializer[i]);
  return variable.initializer.empty() ? text : text + " }";
}

std::string function_declaration(const Function& function, Names& names) {
  std::string params;
  for (const Parameter& param : function.params)
    params += (params.empty() ? "" : ", ") + size_name(param.num_components, param.bit_size);
  return fmt::format("decl_function {} ({}){}\n", names.of(&function), params,
                     &function == function.shader->entry ? " (entrypoint)" : "");
}

class FunctionPrinter {
 public:
  FunctionPrinter(const Function& function, Names& names, PrintOptions options, std::string& out)
      : function_(function),
        names_(names),
        options_(options),
        instrs_(function, names, options),
        out_(out) {}

  void print() {
    for (const Block& block : function_.blocks())
      for (const Block* successor : tree_successors(block))
        if (successor) predecessors_[successor] += ' ' + instrs_.block_name(&block);

    out_ += fmt::format("\nimpl {} {{\n", names_.of(&function_));
    for (const Variable* local : function_.locals)
      add_line(1, variable_text(function_.shader->info.stage, *local, names_, options_));
    print_list(function_.body, 1);
    add_line(1, fmt::format("block {}:", instrs_.block_name(function_.end_block)));
    out_ += "}\n";
  }

 private:
  void add_line(unsigned depth, std::string_view text) {
    constexpr unsigned kDeepestIndent = 32;  // Keeps the text linear in the shader.
    out_.append(4 * std::min(depth, kDeepestIndent), ' ').append(text) += '\n';
  }

  void print_list(const CfList& list, unsigned depth) {
    for (const CfNode& node : list) {
      if (const auto* block = node.as<Block>()) print_block(*block, depth);
      if (const auto* branch = node.as<If>()) print_if(*branch, depth);
      if (const auto* loop = node.as<Loop>()) print_loop(*loop, depth);
    }
  }

  void print_block(const Block& block, unsigned depth) {
    add_line(depth, fmt::format("block {}:  // preds:{}", instrs_.block_name(&block),
                                predecessors_[&block]));
    for (const Instr& instr : block.instrs) {
      if (instrs_.is_hidden(instr)) continue;
      if (options_.annotations && instr.line != line_) {
        line_ = instr.line;
        add_line(depth, fmt::format("line {}", line_));
      }
      add_line(depth, instrs_.result(&instr) + instrs_.operation(instr));
    }
    std::string successors = instrs_.result(nullptr) + "// succs:";
    for (const Block* successor : tree_successors(block))
      if (successor) successors += ' ' + instrs_.block_name(successor);
    add_line(depth, successors);
  }

  void print_if(const If& branch, unsigned depth) {
    std::string head = "if " + instrs_.source(branch.condition.def);
    if (branch.control != SelectionControl::none)
      head += ' ' + kSelectionControlNames(branch.control);
    add_line(depth, head + " {");
    print_list(branch.then_list, depth + 1);
    add_line(depth, "} else {");
    print_list(branch.else_list, depth + 1);
    add_line(depth, "}");
  }

  void print_loop(const Loop& loop, unsigned depth) {
    const std::string divergence = instrs_.divergence(loop.divergent_break);
    std::string head = divergence + "loop";
    if (loop.control != LoopControl::none) head += ' ' + kLoopControlNames(loop.control);
    if (loop.partially_unrolled) head += " partially_unrolled";
    if (!divergence.empty() && loop.divergent_continue) head += " divergent_continue";
    if (options_.annotations) {
      if (loop.id) head += fmt::format(" id={}", loop.id);
      if (loop.line) head += fmt::format(" line={}", loop.line);
      if (loop.source_function != function_.name)
        head += " function=" + spell_name(loop.source_function);
    }
    add_line(depth, head + " {");
    print_list(loop.body, depth + 1);
    add_line(depth, "}");
  }

  const Function& function_;
  Names& names_;
  PrintOptions options_;
  InstrPrinter instrs_;
  std::string& out_;
  std::unordered_map<const Block*, std::string> predecessors_;
  uint32_t line_ = 0;
};

}  // namespace

std::string print_shader(const Shader& shader, PrintOptions options) {
  Names names(shader);
  std::string body;
  for (const Variable* variable : shader.variables)
    body += variable_text(shader.info.stage, *variable, names, options) + '\n';
  for (const Function* function : shader.functions) body += function_declaration(*function, names);
  for (const Function* function : shader.functions)
    FunctionPrinter(*function, names, options, body).print();
  return kTextFormat.header() + info_text(shader.info) + constant_data_text(shader.constant_data) +
         names.struct_declarations() + body;
}

std::string print_instr(const Instr& instr) {
  if (!instr.block) return "(an instruction in no block)";
  Names names(*instr.block->function->shader);
  const InstrPrinter printer(*instr.block->function, names, {});
  return (instr.has_def() ? printer.result(&instr) : "") + printer.operation(instr);
}

}  // namespace caprock::nir
