// caprock info

#include "compiler/spirv/reflect.h"
#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/json.h"
#include "tools/shader_input.h"
#include "tools/table.h"

namespace caprock::tools {
namespace {

Cell count_or_empty(uint64_t count) { return count ? Cell(count) : Cell(); }

Table entry_point_table(const spirv::Reflection& module) {
  Table table{{"name", "stage", "workgroup_size"}};
  for (const spirv::ReflectedEntryPoint& entry : module.entry_points) {
    const auto [x, y, z] = entry.workgroup_size;
    table.rows.push_back(
        {entry.name, entry.stage ? std::string(stage_name(*entry.stage)) : entry.model,
         entry.stage == Stage::compute ? Cell(fmt::format("{},{},{}", x, y, z)) : Cell()});
  }
  return table;
}

Table binding_table(const spirv::Reflection& module) {
  Table table{{"set", "binding", "type", "count", "bytes", "array_stride", "name"}};
  for (const spirv::ReflectedBinding& binding : module.bindings) {
    table.rows.push_back({uint64_t{binding.set}, uint64_t{binding.binding},
                          std::string(descriptor_type_name(binding.type)),
                          count_or_empty(binding.count), count_or_empty(binding.bytes),
                          count_or_empty(binding.runtime_array_stride), binding.name});
  }
  return table;
}

Table spec_constant_table(const spirv::Reflection& module) {
  Table table{{"id", "type", "default", "name"}};
  for (const spirv::ReflectedSpecConstant& constant : module.spec_constants)
    table.rows.push_back(
        {uint64_t{constant.id}, constant.type, constant.default_value, constant.name});
  return table;
}

std::string to_text(const spirv::Reflection& module) {
  std::string text = fmt::format("SPIR-V {}\n", module.version);
  const auto add_words = [&text](std::string_view heading, const std::vector<std::string>& words) {
    if (words.empty()) return;
    text += heading;
    for (const std::string& word : words) text += ' ' + printable(word);
    text += '\n';
  };
  const auto add_table = [&text](std::string_view heading, const Table& table) {
    if (!table.rows.empty()) text += fmt::format("\n{}\n{}", heading, table.to_text());
  };
  add_words("Capabilities:", module.capabilities);
  add_words("Extensions:", module.extensions);
  if (module.push_constant_bytes)
    text += fmt::format("Push constants: {} bytes\n", module.push_constant_bytes);
  add_table("Entry points", entry_point_table(module));
  add_table("Bindings", binding_table(module));
  add_table("Specialisation constants", spec_constant_table(module));
  return text;
}

std::string to_json(const spirv::Reflection& module) {
  Json entry_points = to_json_value(entry_point_table(module));
  for (size_t i = 0; i < module.entry_points.size(); ++i) {
    Json& size = entry_points[i]["workgroup_size"];
    if (!size.is_null()) size = module.entry_points[i].workgroup_size;
  }
  return json_text(Json{{"version", module.version},
                        {"capabilities", module.capabilities},
                        {"extensions", module.extensions},
                        {"push_constant_bytes", module.push_constant_bytes},
                        {"entry_points", entry_points},
                        {"bindings", to_json_value(binding_table(module))},
                        {"spec_constants", to_json_value(spec_constant_table(module))}});
}

class InfoCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"info", "Show a shader's entry points, bindings and specialisation constants",
            "caprock info examples/saxpy.comp\n"
            "caprock info --json examples/pbr.frag"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("FILE", "", path_, "SPIR-V, GLSL or HLSL; - is standard input");
    arguments.flag("--json", json_, "Print JSON");
    shader_.declare(arguments);
  }

  Status run() override {
    const InputFile file = InputFile::named(path_);
    return run_one(file.label(), [&](Outcome& outcome) {
      const ShaderInput input(file, shader_);
      if (input.words().empty()) fail_bad_input("NIR text shows this in its own first lines");
      const spirv::Reflection module = spirv::reflect(input.words());
      outcome.output = json_ ? to_json(module) : to_text(module);
    });
  }

 private:
  std::string path_;
  bool json_ = false;
  ShaderArguments shader_;
};

}  // namespace

std::unique_ptr<Command> make_info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace caprock::tools
