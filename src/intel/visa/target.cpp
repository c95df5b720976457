#include "intel/visa/target.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include <nlohmann/json.hpp>

#include "intel/isa/codec.h"
#include "intel/isa/listing.h"
#include "intel/isa/validate.h"
#include "intel/sim/executor.h"
#include "intel/visa/finalizer.h"
#include "intel/visa/from_nir/from_nir.h"
#include "intel/visa/g4/text.h"
#include "intel/visa/opencl/launch.h"
#include "intel/visa/verify/verifier.h"

namespace caprock::visa {
namespace {

// What `run` binds for a `.visaasm` kernel: surface N is binding 0.N.
constexpr uint32_t kKernelSurfaces = 32;

Options options_for(const CompileContext& context) {
  Options options = environment_options();
  parse_options(context.options.visa_options, options);
  return options;
}

// The file's name, as an identifier.
std::string kernel_name(const CompileContext& context) {
  std::string name = "main_" + std::filesystem::path(context.name).filename().string();
  std::ranges::replace_if(
      name, [](unsigned char c) { return !std::isalnum(c); }, '_');
  return context.name.empty() ? "main" : name;
}

class VisaTarget final : public Target, public KernelLoader {
 public:
  explicit VisaTarget(std::string_view device)
      : device_(*intel::find_device(device)),
        name_(fmt::format("visa-{}", device)),
        description_(fmt::format("{}, through vISA", device_.description)),
        nir_options_(nir_options_for(device_)) {
    for (const std::span<const Rule> part : {g4::verifier_rules(), intel::code_rules()})
      rules_.insert(rules_.end(), part.begin(), part.end());
  }

  std::string_view name() const override { return name_; }
  std::string_view backend() const override { return g4::kTextFormat.kind; }
  std::string_view description() const override { return description_; }
  std::span<const Rule> rules() const override { return rules_; }
  void read_debug_variables() const override { environment_options(); }
  bool compiles(Stage stage) const override { return stage == Stage::compute; }
  const nir::CompilerOptions& nir_options() const override { return nir_options_; }

  Program compile(nir::Shader& shader, CompileContext& context) const override {
    if (!compiles(shader.info.stage)) fail_unsupported("{} compiles compute shaders only", name_);
    const unsigned width =
        context.key.required_subgroup_size ? context.key.required_subgroup_size : 16;
    const auto& size = shader.info.workgroup_size;
    if (width < device_.min_simd_width ||
        uint64_t{size[0]} * size[1] * size[2] > uint64_t{width} * device_.max_workgroup_threads)
      fail_unsupported("SIMD{} for this workgroup on {}", width, name_);

    Kernel kernel(device_.grf_bytes);
    kernel.name = kernel_name(context);
    const auto launch = std::make_shared<intel::LaunchState>();
    from_nir(shader, device_, width, kernel, *launch);
    if (context.options.keep_ir) context.visa_text = print_kernel(kernel);
    Program program = finalize(kernel, device_, options_for(context), context).program;
    program.workgroup_size = size;
    program.shared_bytes = shader.info.shared_size;
    program.constant_data = shader.constant_data;
    program.launch = launch;
    return program;
  }

  Program compile_visa(std::string_view text, CompileContext& context) const override {
    Kernel kernel(device_.grf_bytes);
    read_kernel(text, kernel);
    if (context.options.keep_ir) context.visa_text = print_kernel(kernel);
    const Options options = options_for(context);
    Finalized finalized = finalize(kernel, device_, options, context);
    const auto launch = std::make_shared<intel::LaunchState>();
    launch->first_push_register = 1;
    launch->compute.kernel_payload = finalized.payload;
    for (uint32_t binding = 0; binding < kKernelSurfaces; ++binding) {
      launch->binding_table.push_back({intel::SurfaceKind::descriptor, {0, binding}});
      launch->samplers.push_back({1, binding});
    }
    launch->relocations = std::move(finalized.relocations);
    Program& program = finalized.program;
    program.simd_width = std::max<uint32_t>(program.simd_width, device_.min_simd_width);
    program.workgroup_size = {program.simd_width, 1, 1};
    program.shared_bytes = kernel.shared_bytes;
    program.launch = launch;
    return std::move(program);
  }

  LoadedKernel load_kernel(const KernelFiles& files, const KernelGrid& grid,
                           CompileContext& context) const override {
    return visa::load_kernel(device_, files, grid, options_for(context), context);
  }

  std::string disassemble(std::span<const uint8_t> code) const override {
    return intel::disassemble(device_, code);
  }
  std::vector<uint8_t> assemble(std::string_view text) const override {
    return intel::assemble_listing(device_, text);
  }
  Findings validate_code(std::span<const uint8_t> code) const override {
    return intel::validate_code(device_, code);
  }

  Findings validate_ir([[maybe_unused]] std::string_view text) const override {
#ifdef NDEBUG
    return {};
#else
    const std::unique_ptr<g4::Kernel> kernel = g4::parse_kernel(text, g4::Platform(device_));
    return g4::verify_kernel(*kernel, kernel->last_pass);
#endif
  }

  std::string run_ir_passes(std::string_view text, std::span<const std::string> passes,
                            CompileContext& context) const override {
    const std::unique_ptr<g4::Kernel> kernel = g4::parse_kernel(text, g4::Platform(device_));
    run_passes(*kernel, passes, options_for(context), context);
    return g4::print_kernel(*kernel);
  }

  nlohmann::json launch_to_json(const Program& program) const override {
    return intel::launch_to_json(device_, program);
  }
  Program program_from_json(const nlohmann::json& launch,
                            std::span<const uint8_t> code) const override {
    return intel::program_from_json(device_, launch, code);
  }
  std::unique_ptr<sim::Executor> make_executor(const Program& program) const override {
    return intel::make_executor(device_, program);
  }

 private:
  const intel::DeviceInfo& device_;
  std::string name_;
  std::string description_;
  nir::CompilerOptions nir_options_;
  std::vector<Rule> rules_;
};

}  // namespace

std::span<const Target* const> targets() {
  static const VisaTarget tgl("tgl");
  static const VisaTarget dg2("dg2");
  static const VisaTarget pvc("pvc");
  static const std::array<const Target*, 3> all{&tgl, &dg2, &pvc};
  return all;
}

}  // namespace caprock::visa
