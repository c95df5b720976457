#include "targets/compile.h"

#include "api/diagnostics.h"
#include "api/program.h"
#include "compiler/spirv/source.h"
#include "compiler/spirv/source_lines.h"
#include "targets/registry.h"

namespace caprock::api {
namespace {

CompileContext context_for(const CompileOptions& options) {
  const uint32_t width = options.simd_width;
  if (width != 0 && width != 8 && width != 16 && width != 32)
    fail_bad_input("simd_width is 0, 8, 16 or 32, not {}", width);
  CompileContext context;
  context.name = options.name;
  context.options.validate = options.validate;
  context.options.exact = options.exact;
  context.options.remarks = options.remarks;
  context.key.robust_buffer_access = options.robust;
  context.key.required_subgroup_size = width;
  return context;
}

Statistics statistics_of(const caprock::Program& program) {
  const caprock::Statistics& counts = program.statistics;
  return {program.simd_width, counts.instructions, counts.registers,      counts.spills,
          counts.loops,       counts.cycles,       program.scratch_bytes, counts.pressure_spills};
}

Program compile_or_throw(std::string_view source, const CompileOptions& options,
                         std::vector<Diagnostic>& remarks) {
  const Target& target = find_target(options.target);
  CompileContext context = context_for(options);
  spirv::TranslateOptions translate{options.entry};
  if (options.stage) translate.stage = static_cast<caprock::Stage>(*options.stage);
  std::vector<uint32_t> words = spirv::load_source(
      source,
      {options.name, translate.stage, options.entry, options.defines, options.include_folders});
  const spirv::SourceLines lines =
      options.remarks ? spirv::SourceLines(words) : spirv::SourceLines();
  spirv::Reflection reflection = spirv::reflect(words);
  for (const Specialization& given : options.specializations) {
    std::erase_if(translate.specializations, [&](const auto& set) { return set.id == given.id; });
    translate.specializations.push_back(
        {given.id, spirv::parse_spec_value(reflection, given.id, given.value)});
  }

  caprock::Program program = caprock::compile(words, translate, target, context);
  for (const Remark& remark : context.remarks) {
    remarks.push_back({.severity = Severity::remark,
                       .file = std::string(lines.file_of(remark.line, options.name)),
                       .line = spirv::SourceLines::number_in_file(remark.line),
                       .message = remark.text});
  }
  const Statistics statistics = statistics_of(program);
  return ProgramAccess::make({&target, std::move(program), statistics, options.name, options.robust,
                              std::move(reflection.bindings)});
}

}  // namespace

std::string version() { return CAPROCK_VERSION; }

std::vector<std::string> targets() {
  std::vector<std::string> names;
  for (const Target* target : caprock::targets()) names.emplace_back(target->name());
  return names;
}

CompileResult compile(std::string_view source, const CompileOptions& options) {
  CompileResult result;
  result.status = attempt(options.name, result.diagnostics, [&] {
    result.program = compile_or_throw(source, options, result.diagnostics);
  });
  return result;
}

CompileResult compile(std::span<const uint32_t> spirv, const CompileOptions& options) {
  return compile(std::string_view(reinterpret_cast<const char*>(spirv.data()), spirv.size_bytes()),
                 options);
}

}  // namespace caprock::api
