#include "nouveau/codegen/target.h"

#include <nlohmann/json.hpp>

#include "compiler/backend/device_traits.h"
#include "nouveau/codegen/ir/parse.h"
#include "nouveau/codegen/ir/syntax.h"
#include "nouveau/codegen/pipeline.h"
#include "nouveau/codegen/select/select.h"
#include "nouveau/codegen/validate/validate.h"
#include "nouveau/isa/codec.h"
#include "nouveau/isa/cubin.h"
#include "nouveau/isa/hazards.h"
#include "nouveau/sim/executor.h"

namespace caprock::nouveau {
namespace {

constexpr DeviceTraits kTraits;

class NouveauTarget final : public Target {
 public:
  NouveauTarget(Chip chip, std::string_view description) : chip_(chip), description_(description) {}

  std::string_view name() const override { return chip_name(chip_); }
  std::string_view backend() const override { return kTextFormat.kind; }
  std::string_view description() const override { return description_; }
  std::span<const Rule> rules() const override { return nouveau::rules(); }
  void read_debug_variables() const override { debug_variables(); }
  const nir::CompilerOptions& nir_options() const override { return nouveau::nir_options(); }
  const DeviceTraits* device_traits() const override { return &kTraits; }

  Program compile(nir::Shader& shader, CompileContext& context) const override {
    return nouveau::compile(chip_, shader, context);
  }
  std::vector<uint8_t> to_cubin(const Program& program) const override {
    return write_cubin(chip_, program);
  }

  std::string disassemble(std::span<const uint8_t> code) const override {
    if (!is_cubin(code)) return nouveau::disassemble(chip_, code);
    std::string listing;
    for (const CubinKernel& kernel : read_cubin(code))
      listing += fmt::format("// kernel {}\n{}", quote_text(kernel.name),
                             nouveau::disassemble(chip_, kernel.code));
    return listing;
  }

  std::vector<uint8_t> assemble(std::string_view text) const override {
    return nouveau::assemble(chip_, text);
  }

  Findings validate_code(std::span<const uint8_t> code) const override {
    if (!is_cubin(code)) return validate_program(chip_, decode_program(chip_, code));
    Findings findings;
    for (const CubinKernel& kernel : read_cubin(code)) {
      for (Finding& finding : validate_program(chip_, decode_program(chip_, kernel.code))) {
        finding.message = fmt::format("kernel {}, {}", quote_text(kernel.name), finding.message);
        findings.push_back(std::move(finding));
      }
    }
    return findings;
  }

  Findings validate_ir([[maybe_unused]] std::string_view text) const override {
    Findings findings;
    if constexpr (kValidatorsBuilt) {
      for (const std::unique_ptr<Function>& function : parse_functions(text))
        for (Finding& finding : validate(chip_, *function)) findings.push_back(std::move(finding));
    }
    return findings;
  }

  std::string run_ir_passes(std::string_view text, std::span<const std::string> passes,
                            CompileContext& context) const override {
    return run_passes(chip_, text, passes, context);
  }

  nlohmann::json launch_to_json(const Program& program) const override {
    return nouveau::launch_to_json(chip_, program);
  }
  Program program_from_json(const nlohmann::json& launch,
                            std::span<const uint8_t> code) const override {
    if (!is_cubin(code)) return nouveau::program_from_json(chip_, launch, code);
    const std::vector<CubinKernel> kernels = read_cubin(code);
    if (kernels.size() != 1) fail_bad_input("the cubin has {} kernels, not one", kernels.size());
    return nouveau::program_from_json(chip_, launch, kernels[0].code);
  }
  std::unique_ptr<sim::Executor> make_executor(const Program& program) const override {
    return nouveau::make_executor(chip_, program);
  }

 private:
  Chip chip_;
  std::string_view description_;
};

}  // namespace

std::span<const Target* const> targets() {
  static const NouveauTarget kTuring(Chip::sm75, "NVIDIA SM 7.5 (Turing)");
  static const NouveauTarget kAmpere(Chip::sm86, "NVIDIA SM 8.6 (Ampere)");
  static const NouveauTarget kHopper(Chip::sm90, "NVIDIA SM 9.0 (Hopper)");
  static const Target* const kAll[] = {&kTuring, &kAmpere, &kHopper};
  return kAll;
}

}  // namespace caprock::nouveau
