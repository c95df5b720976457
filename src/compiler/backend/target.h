#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "compiler/program/compile_context.h"
#include "compiler/program/program.h"
#include "util/diagnostic.h"

namespace caprock {

struct DeviceTraits;
namespace nir {
struct CompilerOptions;
}
namespace sim {
class Executor;
}

// All that the driver and the tools know of a back end. Immutable, so threads share it.
class Target {
 public:
  virtual ~Target() = default;

  virtual std::string_view name() const = 0;         // "tgl"
  virtual std::string_view backend() const = 0;      // "brw"; also the tag of its IR text
  virtual std::string_view description() const = 0;  // "Intel Gfx12 (Tiger Lake)"
  virtual std::span<const Rule> rules() const = 0;

  // Reads the back end's debug variables, so that `help` and warnings appear before any work.
  virtual void read_debug_variables() const = 0;

  virtual bool compiles(Stage /*stage*/) const { return true; }
  virtual const nir::CompilerOptions& nir_options() const = 0;
  // Null for a target that cannot be a Vulkan device.
  virtual const DeviceTraits* device_traits() const { return nullptr; }

  // Takes the shader as nir::lower_and_optimize leaves it, and may change it.
  virtual Program compile(nir::Shader& shader, CompileContext& context) const = 0;

  // Machine code in and out. The program has no launch state if none came with its bytes.
  virtual Program optimize_code(const Program& /*program*/, CompileContext& /*context*/) const {
    fail_bad_input("{} does not optimise machine code; 'caprock disasm' lists it", name());
  }

  // Takes a program that was compiled with CompileOptions::for_cuda.
  virtual std::vector<uint8_t> to_cubin(const Program& /*program*/) const {
    fail_bad_input("a cubin is for NVIDIA targets, not for {}", name());
  }

  // Takes `.visaasm` text.
  virtual Program compile_visa(std::string_view /*text*/, CompileContext& /*context*/) const {
    fail_bad_input("this is vISA, which only the visa- targets compile");
  }

  virtual std::string disassemble(std::span<const uint8_t> code) const = 0;
  // Reads what `disassemble` or `--emit asm` wrote, with any edits. Errors carry line and column.
  virtual std::vector<uint8_t> assemble(std::string_view /*text*/) const {
    fail_unsupported("{} has no assembler", name());
  }
  virtual Findings validate_code(std::span<const uint8_t> code) const = 0;

  // The back end's IR text. Not called in builds without validators.
  virtual Findings validate_ir(std::string_view text) const = 0;
  virtual std::string run_ir_passes(std::string_view text, std::span<const std::string> passes,
                                    CompileContext& context) const = 0;

  // Everything in a Program but its code and statistics. Reading also takes Mesa's dumps.
  virtual nlohmann::json launch_to_json(const Program& program) const = 0;
  virtual Program program_from_json(const nlohmann::json& launch,
                                    std::span<const uint8_t> code) const = 0;

  virtual std::unique_ptr<sim::Executor> make_executor(const Program& program) const = 0;
};

}  // namespace caprock
