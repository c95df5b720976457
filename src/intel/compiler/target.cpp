#include "intel/compiler/target.h"

#include <array>
#include <vector>

#include <nlohmann/json.hpp>

#include "compiler/backend/device_traits.h"
#include "intel/compiler/compile.h"
#include "intel/compiler/debug.h"
#include "intel/compiler/ir/text.h"
#include "intel/compiler/pass_runner.h"
#include "intel/compiler/select/select.h"
#include "intel/compiler/validate/validate.h"
#include "intel/isa/codec.h"
#include "intel/isa/launch_state.h"
#include "intel/isa/listing.h"
#include "intel/isa/validate.h"
#include "intel/sim/executor.h"
#include "sim/executor.h"

namespace caprock::brw {
namespace {

constexpr DeviceTraits kTraits = {.vertex_attributes = 28};

class BrwTarget final : public Target {
 public:
  explicit BrwTarget(std::string_view name)
      : device_(*intel::find_device(name)), nir_options_(nir_options_for(device_)) {
    for (std::span<const Rule> part : {ir_rules(), intel::code_rules()})
      rules_.insert(rules_.end(), part.begin(), part.end());
  }

  std::string_view name() const override { return device_.name; }
  std::string_view backend() const override { return kTextFormat.kind; }
  std::string_view description() const override { return device_.description; }
  std::span<const Rule> rules() const override { return rules_; }
  void read_debug_variables() const override { permitted_widths(Stage::fragment); }
  const nir::CompilerOptions& nir_options() const override { return nir_options_; }
  const DeviceTraits* device_traits() const override { return &kTraits; }

  Program compile(nir::Shader& shader, CompileContext& context) const override {
    return brw::compile(shader, device_, context);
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
    return validate(*parse(text, device_));
#endif
  }

  std::string run_ir_passes(std::string_view text, std::span<const std::string> passes,
                            CompileContext& context) const override {
    // Passes trust their input, whether or not they are to be validated themselves.
    if (Findings findings = validate_ir(text); !findings.empty())
      throw ValidationError(std::move(findings));
    const std::unique_ptr<Shader> shader = parse(text, device_);
    shader->register_limit = context.options.register_limit;
    PassRunner runner(*shader, context);
    for (const std::string& pass : passes) runner.run(pass);
    return print(*shader);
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
  nir::CompilerOptions nir_options_;
  std::vector<Rule> rules_;
};

}  // namespace

std::span<const Target* const> targets() {
  static const BrwTarget tgl("tgl");
  static const BrwTarget dg2("dg2");
  static const BrwTarget skl("skl");
  static const BrwTarget lnl("lnl");
  static const std::array<const Target*, 4> all{&tgl, &dg2, &skl, &lnl};
  return all;
}

}  // namespace caprock::brw
