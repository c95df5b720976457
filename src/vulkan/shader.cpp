#include "vulkan/shader.h"

#include <cfenv>
#include <cstring>

#include "compiler/nir/interp/interpreter.h"
#include "compiler/nir/pass_runner.h"
#include "compiler/nir/text/print.h"
#include "compiler/spirv/transform_feedback.h"
#include "targets/compile.h"
#include "util/bits.h"
#include "vulkan/pipeline_cache.h"
#include "vulkan/shader_debug.h"

namespace caprock::vk {
namespace {

// Constant folding must not follow the host program's rounding, flushing or traps.
class DefaultFloatModes {
 public:
  DefaultFloatModes() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatModes(const DefaultFloatModes&) = delete;
  DefaultFloatModes& operator=(const DefaultFloatModes&) = delete;
  ~DefaultFloatModes() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

Stage stage_of(VkShaderStageFlagBits stage) {
  switch (stage) {
    case VK_SHADER_STAGE_VERTEX_BIT: return Stage::vertex;
    case VK_SHADER_STAGE_FRAGMENT_BIT: return Stage::fragment;

    default: return Stage::compute;
  }
}

spirv::TranslateOptions translate_options(const VkPipelineShaderStageCreateInfo& stage) {
  spirv::TranslateOptions options{.entry = stage.pName, .stage = stage_of(stage.stage)};
  const VkSpecializationInfo* given = stage.pSpecializationInfo;
  for (uint32_t i = 0; given && i < given->mapEntryCount; ++i) {
    const VkSpecializationMapEntry& entry = given->pMapEntries[i];
    uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const uint8_t*>(given->pData) + entry.offset,
                std::min(entry.size, sizeof bits));
    options.specializations.push_back({entry.constantID, bits});
  }
  return options;
}

SharedWords words_of(const VkShaderModuleCreateInfo& info) {
  return std::make_shared<std::vector<uint32_t>>(
      copy_of(info.pCode, info.codeSize / sizeof(uint32_t)));
}

class ShaderCompiler {
 public:
  ShaderCompiler(Device& device, PipelineCache* cache, Shader& shader)
      : device_(device),
        physical_(device.physical),
        cache_(cache),
        shader_(shader),
        request_(shader.request),
        words_(*request_.words),
        entry_(request_.entry) {}

  void run() {
    const uint32_t views = std::max(request_.view_mask, 1U);
    for (const unsigned view : set_bits(views)) {
      CompileContext context = make_context();
      dump_spirv(SpirvDump::all, context.shader_number, words_);
      try {
        shader_.executables.push_back(compile_view(view, context));
      } catch (Error& error) {
        dump_spirv(SpirvDump::failed, context.shader_number, words_);
        error.where.file = context.name;
        throw;
      }
      if (!shader_.interface.reads_view_index) break;
    }
  }

 private:
  CompileContext make_context() const {
    const Options& options = physical_.options;
    CompileContext context;
    context.options.validate = options.validate;
    context.options.exact = options.exact;
    context.options.keep_ir = request_.keeps_ir;
    context.options.register_limit = options.register_limit;
    context.key = {.robust_buffer_access = device_.robust_buffer_access,
                   .required_subgroup_size = static_cast<uint8_t>(options.simd_width),
                   .rasterization_samples = request_.samples,
                   .sample_shading = request_.shades_samples};
    context.layout = &request_.layout;
    context.shader_number = ++device_.shaders_compiled;
    context.name = fmt::format("{}-{}", stage_name(*entry_.stage), context.shader_number);
    return context;
  }

  std::unique_ptr<nir::Shader> translate(uint32_t view) {
    std::vector<spirv::CapturedOutput> captured;
    std::unique_ptr<nir::Shader> nir = spirv::to_nir(words_, entry_, captured);
    if (request_.shades_samples && entry_.stage == Stage::fragment) shade_each_sample(*nir);
    shader_.interface = interface_of(*nir);
    if (shader_.interface.reads_view_index) set_view_index(*nir, view);
    if (physical_.traits.subgroup_size == 1) lower_to_single_lanes(*nir);

    shader_.captures.clear();
    for (const auto& [first_word, words, buffer, stride, offset] : captured) {
      if (buffer >= sim::kMaxCaptureBuffers || first_word + words > 4 * kMaxVaryingSlots)
        fail_bad_input("an output cannot be captured into buffer {}", buffer);
      shader_.captures.push_back({first_word, words, buffer, stride, offset});
    }
    return nir;
  }

  std::unique_ptr<Executable> compile_view(uint32_t view, CompileContext& context) {
    const std::unique_ptr<nir::Shader> nir = translate(view);
    auto executable = std::make_unique<Executable>();
    executable->view = view;
    executable->number = context.shader_number;
    executable->target = physical_.target;
    if (shader_.interface.sees_subgroups && physical_.traits.subgroup_size > 1)
      context.key.required_subgroup_size = physical_.traits.subgroup_size;

    if (!physical_.target) {
      nir::PassRunner(*nir, context).validate_after("spirv_to_nir");
      if (request_.keeps_ir) executable->nir_text = nir::print_shader(*nir);
      executable->interpreter =
          std::make_unique<nir::Interpreter>(*nir, physical_.traits.subgroup_size);
      executable->program.stage = nir->info.stage;
      return executable;
    }
    executable->program = compile_or_recall(*nir, view, context);
    executable->nir_text = std::move(context.nir_text);
    executable->ir_text = std::move(context.ir_text);
    dump_and_replace_code(*physical_.target, context.name, executable->program);
    return executable;
  }

  Program compile_or_recall(nir::Shader& nir, uint32_t view, CompileContext& context) {
    const Target& target = *physical_.target;
    if (!cache_ || request_.keeps_ir || has_debug_variables()) return compile(nir, target, context);
    const Digest key = cache_key(words_, entry_, context, view);
    if (std::optional<Program> known = cache_->find(key)) return std::move(*known);
    Program program = compile(nir, target, context);
    cache_->add(key, program);
    return program;
  }

  Device& device_;
  const PhysicalDevice& physical_;
  PipelineCache* cache_;
  Shader& shader_;
  const ShaderRequest& request_;
  std::span<const uint32_t> words_;
  const spirv::TranslateOptions& entry_;
};

}  // namespace

ShaderRequest::ShaderRequest(const VkPipelineShaderStageCreateInfo& stage,
                             const PipelineLayout* pipeline_layout, VkPipelineCreateFlags flags)
    : entry(translate_options(stage)),
      keeps_ir(flags & VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR) {
  const auto* code = find_chained<VkShaderModuleCreateInfo>(stage.pNext);
  if (!pipeline_layout || !(stage.module || code))
    fail_bad_input("a shader needs a module and a layout");
  words = stage.module ? stage.module->words : words_of(*code);
  layout = *pipeline_layout;
}

const sim::Executor& Executable::executor() const {
  if (interpreter) return *interpreter;
  std::call_once(decoded_, [&] { simulator_ = target->make_executor(program); });
  return *simulator_;
}

const Executable& Shader::for_view(uint32_t view) const {
  for (const std::unique_ptr<Executable>& executable : executables)
    if (executable->view == view) return *executable;
  return *executables.front();
}

std::shared_ptr<const Shader> compile_shader(Device& device, PipelineCache* cache,
                                             ShaderRequest request) {
  const DefaultFloatModes modes;
  auto shader = std::make_shared<Shader>(Shader{std::move(request)});
  ShaderCompiler(device, cache, *shader).run();
  return shader;
}

VkResult CreateShaderModule(VkDevice, const VkShaderModuleCreateInfo* info,
                            const VkAllocationCallbacks*, VkShaderModule* module) {
  return create(module, words_of(*info));
}

void DestroyShaderModule(VkDevice, VkShaderModule module, const VkAllocationCallbacks*) {
  delete module;
}

}  // namespace caprock::vk
