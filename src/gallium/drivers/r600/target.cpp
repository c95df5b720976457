#include "gallium/drivers/r600/target.h"

#include <nlohmann/json.hpp>

#include "compiler/backend/device_traits.h"
#include "gallium/drivers/r600/isa/listing.h"
#include "gallium/drivers/r600/sb/debug.h"
#include "gallium/drivers/r600/sb/from_nir/from_nir.h"
#include "gallium/drivers/r600/sb/pipeline.h"
#include "gallium/drivers/r600/sb/text.h"
#include "gallium/drivers/r600/sb/validate.h"
#include "gallium/drivers/r600/sim/executor.h"

namespace caprock::r600 {
namespace {

constexpr DeviceTraits kTraits = {.subgroup_size = 1,
                                  .shared_bytes = kMaxLdsBytes,
                                  .samplers = 16,
                                  .uniform_buffers = kNumConstantBuffers - 2,
                                  .storage_buffers = 8,
                                  .storage_images = 8,
                                  .fragment_outputs = kNumRats,
                                  .has_narrow_storage = false,
                                  .has_device_addresses = false};

class R600Target final : public Target {
 public:
  R600Target(Chip chip, std::string_view description) : chip_(chip), description_(description) {}

  std::string_view name() const override { return chip_name(chip_); }
  std::string_view backend() const override { return sb::kTextFormat.kind; }
  std::string_view description() const override { return description_; }
  std::span<const Rule> rules() const override { return sb::rules(); }
  void read_debug_variables() const override { sb::debug_options(); }
  const nir::CompilerOptions& nir_options() const override { return nir_options_; }
  const DeviceTraits* device_traits() const override { return &kTraits; }

  Program compile(nir::Shader& shader, CompileContext& context) const override {
    return sb::compile_nir(chip_, shader, context);
  }

  Program optimize_code(const Program& program, CompileContext& context) const override {
    return sb::optimize_bytecode(chip_, program, context);
  }

  std::string disassemble(std::span<const uint8_t> code) const override {
    return r600::disassemble(decode(chip_, code));
  }

  std::vector<uint8_t> assemble(std::string_view text) const override {
    return r600::assemble(chip_, text);
  }

  Findings validate_code(std::span<const uint8_t> code) const override {
    return validate_bytecode(decode(chip_, code), nullptr);
  }

  Findings validate_ir([[maybe_unused]] std::string_view text) const override {
#ifndef NDEBUG
    return sb::validate(*sb::parse(text, chip_));
#else
    return {};
#endif
  }

  std::string run_ir_passes(std::string_view text, std::span<const std::string> passes,
                            CompileContext& context) const override {
    const std::unique_ptr<sb::Shader> shader = sb::parse(text, chip_);
    sb::run_named_passes(*shader, passes, context);
    return sb::print(*shader);
  }

  nlohmann::json launch_to_json(const Program& program) const override {
    return r600::launch_to_json(program);
  }

  Program program_from_json(const nlohmann::json& launch,
                            std::span<const uint8_t> code) const override {
    return r600::program_from_json(chip_, launch, code);
  }

  std::unique_ptr<sim::Executor> make_executor(const Program& program) const override {
    return r600::make_executor(program);
  }

 private:
  Chip chip_;
  std::string_view description_;
  nir::CompilerOptions nir_options_ = sb::make_nir_options();
};

}  // namespace

std::span<const Target* const> targets() {
  static const R600Target cypress(Chip::cypress, "AMD Evergreen (Radeon HD 5870)");
  static const R600Target cayman(Chip::cayman, "AMD Cayman (Radeon HD 6970)");
  static const Target* const both[] = {&cypress, &cayman};
  return both;
}

}  // namespace caprock::r600
