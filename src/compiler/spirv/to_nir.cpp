#include "compiler/spirv/to_nir.h"

#include <algorithm>
#include <string>

#include "compiler/spirv/capabilities.h"
#include "compiler/spirv/names.h"
#include "compiler/spirv/translator.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using spv::ExecutionMode;
using spv::Op;

constexpr uint64_t kMaxWorkgroupInvocations = 1024;

Instruction choose_entry_point(const Module& module, const TranslateOptions& options) {
  Instruction of_other_stage;
  std::string known;
  for (const Instruction entry : module.entry_points) {
    const auto model = entry.as<spv::ExecutionModel>(1);
    const std::optional<Stage> stage = stage_of(model);
    if (options.entry.empty() || options.entry == entry.string(3)) {
      if (stage && stage == options.stage.value_or(*stage)) return entry;
      if (!stage && !options.stage && !of_other_stage) of_other_stage = entry;
    }
    known += fmt::format("{}'{}' ({})", known.empty() ? "" : ", ", entry.string(3), name_of(model));
  }
  if (of_other_stage)
    fail_unsupported("the {} stage is not supported",
                     name_of(of_other_stage.as<spv::ExecutionModel>(1)));
  if (known.empty()) fail_bad_input("the module has no entry point");
  fail_bad_input("the module has no {}entry point{}; it has {}",
                 options.stage ? fmt::format("{} ", stage_name(*options.stage)) : "",
                 options.entry.empty() ? "" : fmt::format(" '{}'", options.entry), known);
}

void apply_execution_mode(Translator& t, Instruction inst) {
  nir::ShaderInfo& info = t.shader.info;
  nir::FloatControls& floats = info.float_controls;
  const auto mode = inst.as<ExecutionMode>(2);
  switch (mode) {
    case ExecutionMode::LocalSize: info.workgroup_size = {inst[3], inst[4], inst[5]}; break;
    case ExecutionMode::LocalSizeId:
      for (uint32_t i = 0; i < 3; ++i) info.workgroup_size[i] = t.constant_operand(inst[3 + i]);
      break;
    case ExecutionMode::EarlyFragmentTests: info.early_fragment_tests = true; break;
    case ExecutionMode::DepthGreater: info.depth_layout = nir::DepthLayout::greater; break;
    case ExecutionMode::DepthLess: info.depth_layout = nir::DepthLayout::less; break;
    case ExecutionMode::DepthUnchanged: info.depth_layout = nir::DepthLayout::unchanged; break;
    case ExecutionMode::DenormPreserve: floats.denorm_preserve |= inst[3]; break;
    case ExecutionMode::DenormFlushToZero: floats.denorm_flush_to_zero |= inst[3]; break;
    case ExecutionMode::SignedZeroInfNanPreserve:
      floats.signed_zero_inf_nan_preserve |= inst[3];
      break;
    case ExecutionMode::RoundingModeRTE: floats.rounding_rte |= inst[3]; break;
    case ExecutionMode::RoundingModeRTZ: floats.rounding_rtz |= inst[3]; break;
    case ExecutionMode::OriginUpperLeft:
    case ExecutionMode::Xfb:
    case ExecutionMode::DepthReplacing:
    case ExecutionMode::StencilRefReplacingEXT:
    case ExecutionMode::SubgroupUniformControlFlowKHR: break;
    default:
      if (mode != kMaximallyReconverges)
        fail_unsupported("the execution mode {} is not supported", name_of(mode));
  }
}

// Returns the constant that is the WorkgroupSize built-in, or 0.
Id declare_types_and_constants(Translator& t, const TranslateOptions& options) {
  Id workgroup_size = 0;
  for (const Instruction inst : t.module.declarations) {
    if (result_word(inst.op()) == 1) {
      declare_type(t, inst);
    } else if (inst.op() != Op::OpVariable) {
      declare_constant(t, inst, options.specializations);
      if (t.module.decoration(inst[2], spv::Decoration::BuiltIn)) workgroup_size = inst[2];
    }
  }
  return workgroup_size;
}

void settle_workgroup_size(Translator& t, Id built_in) {
  std::array<uint32_t, 3>& size = t.shader.info.workgroup_size;
  for (unsigned i = 0; built_in && i < 3; ++i)
    size[i] = t.constant_bits(t.value(built_in), i).value_or(0);
  if (std::ranges::min(size) == 0)
    fail_bad_input("the workgroup size {}x{}x{} is empty", size[0], size[1], size[2]);
  if (std::ranges::max(size) > kMaxWorkgroupInvocations ||
      size[0] * size[1] * size[2] > kMaxWorkgroupInvocations)
    fail_unsupported("the workgroup size {}x{}x{} is above the supported {} invocations", size[0],
                     size[1], size[2], kMaxWorkgroupInvocations);
}

}  // namespace

std::unique_ptr<nir::Shader> to_nir(std::span<const uint32_t> words,
                                    const TranslateOptions& options) {
  std::vector<CapturedOutput> captures;
  return to_nir(words, options, captures);
}

std::unique_ptr<nir::Shader> to_nir(std::span<const uint32_t> words,
                                    const TranslateOptions& options,
                                    std::vector<CapturedOutput>& captures) {
  const Module module(words);
  const Instruction entry = choose_entry_point(module, options);
  check_capabilities(words);

  auto shader = std::make_unique<nir::Shader>(*stage_of(entry.as<spv::ExecutionModel>(1)));
  shader->info.name = entry.string(3);
  Translator t(module, *shader);
  const Id workgroup_size = declare_types_and_constants(t, options);
  for (const Instruction mode : module.execution_modes)
    if (mode[1] == entry[2]) apply_execution_mode(t, mode);
  if (t.stage() == Stage::compute) settle_workgroup_size(t, workgroup_size);

  nir::Function& main = declare_function(t, entry[2]);
  if (module.name(entry[2]).empty()) main.name = shader->arena.copy(entry.string(3));
  // Translating one function may add others to the list.
  for (size_t i = 0; i < t.called_functions.size(); ++i)
    translate_function(t, t.called_functions[i]);
  finish_interface(t, entry);
  captures = std::move(t.captures);
  for (nir::Function* function : shader->functions) function->require(nir::Metadata::cfg);
  return shader;
}

}  // namespace caprock::spirv
