#include "nouveau/codegen/pipeline.h"

#include <unistd.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "compiler/backend/spill_remarks.h"
#include "compiler/nir/lower/float_atomics.h"
#include "compiler/program/pass_runner.h"
#include "nouveau/codegen/emit.h"
#include "nouveau/codegen/ir/parse.h"
#include "nouveau/codegen/ir/print.h"
#include "nouveau/codegen/ir/syntax.h"
#include "nouveau/codegen/passes/passes.h"
#include "nouveau/codegen/select/select.h"
#include "nouveau/codegen/trace.h"
#include "nouveau/codegen/validate/validate.h"
#include "nouveau/isa/codec.h"

namespace caprock::nouveau {
namespace {

constexpr uint32_t kReservedRegisters = 2;
constexpr uint32_t kFewestRegisters = 4;
constexpr uint32_t kRegistersPerMultiprocessor = 64 << 10;
constexpr uint32_t kMaxWorkgroupSize = 1024;

struct Pass {
  std::string_view name;
  bool (*run)(Function&, const Settings&);
  Phase phase;     // That it takes.
  unsigned level;  // The least at which it runs.
};

constexpr Pass kPasses[] = {
    {"nv_fold_sources", fold_sources, Phase::ssa, 1},
    {"nv_dce", eliminate_dead_code, Phase::ssa, 0},
    {"nv_combine", combine_instructions, Phase::ssa, 2},
    {"nv_order_for_pressure", order_for_pressure, Phase::ssa, 3},
    {"nv_allocate", allocate_registers, Phase::ssa, 0},
    {"nv_simplify_branches", simplify_branches, Phase::allocated, 1},
    {"nv_schedule", schedule_instructions, Phase::allocated, 4},
};
constexpr std::string_view kDependenciesPass = "nv_dependencies";

class Runner final : public PassRunner {
 public:
  Runner(Function& function, const Settings& settings, CompileContext& context)
      : PassRunner(context), function_(function), settings_(settings) {}

  void run(const Pass& pass) {
    function_.line = 0;
    run_pass(pass.name, [&] {
      if constexpr (kValidatorsBuilt) {
        if (pass.run == allocate_registers && context().validates())
          before_allocation_ = validator::operand_names(function_);
      }
      return pass.run(function_, settings_);
    });
  }

  uint64_t finish(MachineCode& machine) {
    uint64_t cycles = 0;
    run_pass(kDependenciesPass, [&] {
      machine = emit(settings_.chip, function_);
      cycles = set_dependencies(settings_.chip, function_, machine);
      return true;
    });
    return cycles;
  }

  std::any ir() override { return &function_; }
  std::string ir_text() const override { return kTextFormat.header() + print(function_); }

 private:
  bool is_optional(std::string_view name) const override {
    const Pass* pass = std::ranges::find(kPasses, name, &Pass::name);
    return pass != std::end(kPasses) && pass->level > 0;
  }

  void after_pass(std::string_view pass, bool progress) override {
    const DebugVariables& debug = debug_variables();
    const bool is_allocation = debug.prints_allocation && pass == "nv_allocate";
    if (progress && (debug.prints_passes || is_allocation ||
                     (debug.prints_result && pass == kDependenciesPass)))
      fmt::print(stderr, "{}// {} after {}{}", kTextFormat.header(), context().name, pass,
                 print(function_, PrintOptions::from_environment(STDERR_FILENO)));
    function_.live_intervals.clear();
  }

  Findings validate() override {
    Findings findings;
    if constexpr (kValidatorsBuilt) {
      findings = nouveau::validate(settings_.chip, function_);
      if (findings.empty() && !before_allocation_.empty())
        findings = validator::validate_against(std::exchange(before_allocation_, {}), function_);
    }
    return findings;
  }

  Function& function_;
  const Settings& settings_;
  backend::OperandNames before_allocation_;
};

unsigned number_in(const char* variable, unsigned largest, unsigned otherwise) {
  const char* text = std::getenv(variable);
  if (!text || !*text) return otherwise;
  if (const std::optional<uint64_t> number = parse_unsigned(text); number && *number <= largest)
    return *number;
  fmt::print(stderr, "warning: {} is a number from 0 to {}, not '{}'\n", variable, largest, text);
  return otherwise;
}

Settings settings_for(Chip chip, const CompileContext& context) {
  return {.chip = chip,
          .level = debug_variables().level,
          .register_limit = context.options.register_limit,
          .robust = context.key.robust_buffer_access,
          .for_cuda = context.options.for_cuda,
          .keeps_intervals = debug_variables().prints_allocation};
}

// All of a workgroup's warps share one multiprocessor, whose registers go in eights to four
// quarters.
uint32_t registers_for_workgroup(const nir::ShaderInfo& info) {
  const uint64_t lanes =
      uint64_t{info.workgroup_size[0]} * info.workgroup_size[1] * info.workgroup_size[2];
  if (lanes > kMaxWorkgroupSize)
    fail_unsupported("a workgroup of more than {} invocations on NVIDIA targets",
                     kMaxWorkgroupSize);
  return kRegistersPerMultiprocessor / align_up(std::max<uint64_t>(lanes, 1), 4 * kWarpSize) / 8 *
             8 -
         kReservedRegisters;
}

uint32_t registers_used(const MachineCode& machine, const Function& function) {
  uint32_t count = 0;
  for (const Instruction* origin : machine.origins) {
    for (ValueId def : origin->defs)
      if (const Value& value = function.values[def]; value.file == File::gpr)
        count = std::max(count, value.reg + value.words());
  }
  return std::max(count + kReservedRegisters, kFewestRegisters);
}

uint32_t count_loops(const Function& function) {
  return std::ranges::count_if(function.blocks, [](const BasicBlock* block) {
    return !block->predecessors.empty() &&
           block->predecessors[block->predecessors.size() - 1]->index >= block->index;
  });
}

void size_memory(Chip chip, const nir::Shader& shader, const Function& function,
                 LaunchState& launch, Program& program) {
  constexpr uint32_t kSharedKibibytes[] = {64, 99, 227};
  const uint32_t most_shared = kSharedKibibytes[static_cast<int>(chip)] << 10;
  if (shader.info.shared_size > most_shared)
    fail_unsupported("more than {} bytes of shared memory on {}", most_shared, chip_name(chip));
  launch.local_bytes = align_up(function.array_bytes + 4 * function.spill_slots, 16U);
  if (shader.info.scratch_size > kMaxLocalBytes || launch.local_bytes > kMaxLocalBytes)
    fail_unsupported("more than {} bytes of local memory on NVIDIA targets", kMaxLocalBytes);
  launch.header.set_local_bytes(launch.local_bytes);
  if (launch.local_bytes) launch.header.set_accesses_memory();
  program.shared_bytes =
      shader.info.shared_size ? shader.info.shared_size + shared_offset(chip) : 0;
  program.scratch_bytes = launch.local_bytes * kWarpSize;
}

}  // namespace

const DebugVariables& debug_variables() {
  static const DebugVariables variables = [] {
    const unsigned flags = number_in("NV50_PROG_DEBUG", 255, 0);
    return DebugVariables{(flags & 1) != 0, (flags & 2) != 0, (flags & 4) != 0,
                          number_in("NV50_PROG_OPTIMIZE", 4, 4)};
  }();
  return variables;
}

Program compile(Chip chip, nir::Shader& shader, CompileContext& context) {
  Settings settings = settings_for(chip, context);
  const uint32_t most_registers = registers_for_workgroup(shader.info);
  settings.register_limit =
      settings.register_limit ? std::min(settings.register_limit, most_registers) : most_registers;
  nir::lower_float_atomics(shader);
  auto launch = std::make_shared<LaunchState>();
  Function function;
  Runner runner(function, settings, context);
  select_instructions(shader, settings, function, *launch);
  runner.start("nv_select");
  for (const Pass& pass : kPasses)
    if (settings.level >= pass.level) runner.run(pass);
  MachineCode machine;
  const uint64_t cycles = runner.finish(machine);
  if (context.options.keep_ir)
    context.ir_text = kTextFormat.header() + print(function, PrintOptions::from_environment());

  Program program;
  program.stage = shader.info.stage;
  program.simd_width = kWarpSize;
  program.workgroup_size = shader.info.workgroup_size;
  program.constant_data = std::move(shader.constant_data);
  size_memory(chip, shader, function, *launch, program);
  program.code = encode_program(chip, machine.code);
  launch->registers = registers_used(machine, function);
  program.statistics = {static_cast<uint32_t>(machine.code.size()),
                        launch->registers,
                        launch->local_bytes,
                        count_loops(function),
                        cycles,
                        function.spill_slots};
  const uint32_t usable =
      std::min<uint32_t>(settings.register_limit, kZeroRegister - kReservedRegisters);
  backend::remark_on_spills(function.spilled_lines, usable, context);
  if (context.trace)
    trace_program(program, machine, std::max(usable, launch->registers - kReservedRegisters),
                  *context.trace);
  program.launch = std::move(launch);
  return program;
}

std::string run_passes(Chip chip, std::string_view text, std::span<const std::string> passes,
                       CompileContext& context) {
  const Settings settings = settings_for(chip, context);
  std::string result = kTextFormat.header();
  for (const std::unique_ptr<Function>& function : parse_functions(text)) {
    // Passes trust their input, so this check cannot be turned off.
    if constexpr (kValidatorsBuilt) {
      if (Findings findings = passes.empty() ? Findings{} : validate(chip, *function);
          !findings.empty())
        throw ValidationError(std::move(findings));
    }
    Runner runner(*function, settings, context);
    for (const std::string& name : passes) {
      const auto* pass = std::ranges::find(kPasses, name, &Pass::name);
      if (pass == std::end(kPasses) && name != kDependenciesPass) {
        std::string known;
        for (const Pass& other : kPasses) known += fmt::format("{}, ", other.name);
        fail_bad_input("unknown pass '{}'; the passes are {}{}", name, known, kDependenciesPass);
      }
      const Phase wanted = pass == std::end(kPasses) ? Phase::allocated : pass->phase;
      if ((wanted == Phase::ssa) != (function->phase == Phase::ssa))
        fail_bad_input("{} runs {} nv_allocate", name, wanted == Phase::ssa ? "before" : "after");
      function->phase = wanted;
      if (MachineCode machine; pass == std::end(kPasses))
        runner.finish(machine);
      else
        runner.run(*pass);
    }
    result += print(*function, PrintOptions::from_environment());
  }
  return result;
}

}  // namespace caprock::nouveau
