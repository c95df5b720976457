#include "intel/visa/finalizer.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdio>

#include "compiler/backend/spill_remarks.h"
#include "compiler/program/pass_runner.h"
#include "intel/common/trace.h"
#include "intel/isa/codec.h"
#include "intel/isa/scoreboard.h"
#include "intel/isa/validate.h"
#include "intel/visa/conformity/conformity.h"
#include "intel/visa/dump.h"
#include "intel/visa/encode.h"
#include "intel/visa/g4/def_use.h"
#include "intel/visa/g4/text.h"
#include "intel/visa/opt/opt.h"
#include "intel/visa/regalloc/regalloc.h"
#include "intel/visa/translate/translate.h"
#include "intel/visa/verify/verifier.h"
#include "util/file.h"

namespace caprock::visa {
namespace {

using g4::Pass;
using Clock = std::chrono::steady_clock;

constexpr bool always_verifies(Pass pass) {
  return pass == Pass::hw_conformity || pass == Pass::reg_alloc || pass == Pass::add_swsb_info;
}

class Finalizer final : public PassRunner {
 public:
  Finalizer(g4::Kernel& kernel, const Options& options, CompileContext& context)
      : PassRunner(context),
        kernel_(kernel),
        options_(options),
        register_limit_(std::min(options.register_count, context.options.register_limit
                                                             ? context.options.register_limit
                                                             : 128)) {}

  Finalized finalize(const Kernel& source) {
    source_ = &source;
    run(Pass::translate);
    if (options_.dump_visa) write_file(path(".isaasm"), print_kernel(source));
    run(Pass::process_goto);
    optimize();
    run(Pass::lower_pseudo_logic);
    if (options_.merge) run(Pass::merge_instructions);
    if (options_.load_payload) run(Pass::load_thread_payload);
    run(Pass::hw_conformity);
    run(Pass::address_flag_allocation);
    if (options_.schedule) run(Pass::schedule);
    run(Pass::reg_alloc);
    backend::remark_on_spills(kernel_.spilled_lines, register_limit_, context());
    run(Pass::expand_spills);
    if (context().options.keep_ir) context().ir_text = g4::print_kernel(kernel_);
    run(Pass::add_swsb_info);
    write_results();
    describe_payload(source);
    return std::move(result_);
  }

  bool run(Pass pass) {
    const Clock::time_point start = options_.time_stats ? Clock::now() : Clock::time_point();
    return run_pass(g4::pass_name(pass), [&] {
      if ((g4::keeps_chains(pass) || pass == Pass::lower_pseudo_logic) && !kernel_.has_chains)
        g4::build_chains(kernel_);
      const bool progress = apply(pass) || always_verifies(pass);
      kernel_.has_chains = g4::keeps_chains(pass);
      kernel_.last_pass = pass;
      if (options_.time_stats)
        times_ += fmt::format("{}:{:.9f}\n", g4::pass_name(pass),
                              std::chrono::duration<double>(Clock::now() - start).count());
      return progress;
    });
  }

  std::any ir() override { return &kernel_; }
  std::string ir_text() const override { return g4::print_kernel(kernel_); }

 private:
  bool is_optional(std::string_view name) const override {
    const std::optional<Pass> pass = g4::find_pass(name);
    return pass && *pass != Pass::dead_code &&
           (g4::keeps_chains(*pass) || *pass == Pass::merge_instructions ||
            *pass == Pass::schedule);
  }

  void optimize() {
    run(Pass::dead_code);
    if (options_.clean_headers) run(Pass::clean_message_header);
    if (options_.rename) run(Pass::rename_register);
    if (options_.propagate_copies) run(Pass::local_copy_propagation);
    if (options_.reassociate) run(Pass::reassociate_const);
    const bool combined = options_.combine && run(Pass::local_inst_combine);
    if (options_.propagate_copies && combined) run(Pass::local_copy_propagation);
    if (options_.hoist) run(Pass::local_def_hoisting);
    if (options_.form_csel) run(Pass::csel_peephole);
    run(Pass::dead_code);
  }

  bool apply(Pass pass) {
    switch (pass) {
      case Pass::translate: translate(*source_, kernel_); return true;
      case Pass::process_goto: return g4::process_gotos(kernel_);
      case Pass::clean_message_header: return g4::clean_message_headers(kernel_);
      case Pass::rename_register: return g4::rename_registers(kernel_);
      case Pass::local_def_hoisting: return g4::hoist_definitions(kernel_);
      case Pass::local_copy_propagation: return g4::propagate_copies(kernel_);
      case Pass::reassociate_const: return g4::reassociate_constants(kernel_);
      case Pass::local_inst_combine: return g4::combine_instructions(kernel_);
      case Pass::csel_peephole: return g4::form_conditional_selects(kernel_);
      case Pass::dead_code: return g4::remove_dead_code(kernel_);
      case Pass::lower_pseudo_logic: return g4::lower_pseudo_logic(kernel_);
      case Pass::merge_instructions: return g4::merge_instructions(kernel_);
      case Pass::load_thread_payload: return g4::load_thread_payload(kernel_, options_.inline_data);
      case Pass::hw_conformity: g4::conform_to_hardware(kernel_); return true;
      case Pass::address_flag_allocation: g4::allocate_flags_and_addresses(kernel_); return true;
      case Pass::schedule: return g4::schedule(kernel_, register_limit_);
      case Pass::reg_alloc:
#ifndef NDEBUG
        if (context().validates()) before_allocation_ = g4::validator::operand_names(kernel_);
#endif
        g4::allocate_general_registers(kernel_, register_limit_, options_.force_spills,
                                       result_.program.statistics);
        return true;
      case Pass::expand_spills: return g4::expand_spills(kernel_);
      case Pass::add_swsb_info: emit(); return true;
    }
    return false;
  }

  void emit() {
    const intel::DeviceInfo& device = *kernel_.platform.device;
    std::vector<intel::Inst> code =
        intel::insert_scoreboard(device, to_machine_instructions(kernel_));
    std::vector<uint32_t> offsets;
    Program& program = result_.program;
    program.code = intel::assemble(
        device, code,
        options_.compact ? intel::Compaction::where_possible : intel::Compaction::never, &offsets);
    program.simd_width = kernel_.simd_width;
    program.scratch_bytes =
        kernel_.scratch_bytes ? std::max(std::bit_ceil(kernel_.scratch_bytes), 1024U) : 0;
    program.statistics.cycles = g4::estimate_cycles(kernel_);
    describe_code(code, offsets);
    if (context().trace)
      intel::trace_program(device, program, code, source_lines(), *context().trace);
  }

  std::vector<uint32_t> source_lines() const {
    std::vector<uint32_t> lines;
    for (const g4::Block* block : kernel_.blocks)
      for (const g4::Inst& inst : block->insts)
        if (!g4::is_lifetime_marker(inst.op) && inst.op != g4::Op::pseudo_fence)
          lines.push_back(inst.line);
    return lines;
  }

  // Walks the kernel beside its machine code, which has the scoreboard's `sync.nop`s in between.
  void describe_code(std::span<const intel::Inst> code, std::span<const uint32_t> offsets) {
    Statistics& statistics = result_.program.statistics;
    size_t index = 0;
    for (const g4::Block* block : kernel_.blocks) {
      for (const g4::Inst& inst : block->insts) {
        if (g4::is_lifetime_marker(inst.op) || inst.op == g4::Op::pseudo_fence) continue;
        while (code[index].opcode == intel::Opcode::sync &&
               code[index].sync != intel::SyncFunction::bar)
          ++index;
        if (inst.op == g4::Op::relocation)
          result_.relocations.push_back(
              {inst.number % 2 ? intel::Relocation::Value::constant_data_high
                               : intel::Relocation::Value::constant_data_low,
               offsets[index] + 12, 0, std::string(kernel_.symbols[inst.number / 2])});
        ++index;
        ++statistics.instructions;
        statistics.spills +=
            inst.op == g4::Op::send &&
            intel::scratch_use(*kernel_.platform.device, inst.message) == intel::ScratchUse::store;
        statistics.loops += inst.target && inst.target->index <= block->index;
      }
    }
  }

  // Where hardware loads the inputs, the text does not say how many are each thread's own: three
  // local ids, or a register that nothing reads.
  void describe_payload(const Kernel& source) {
    const intel::DeviceInfo& device = *kernel_.platform.device;
    uint32_t own = kernel_.per_thread_input_bytes;
    if (!device.has_compute_walker && !own) {
      const bool has_ids =
          std::ranges::find(source.inputs, device.grf_bytes, &Input::offset) != source.inputs.end();
      own = has_ids ? 3 * std::max<uint32_t>(2 * kernel_.simd_width, device.grf_bytes)
                    : device.grf_bytes;
    }
    const uint32_t all = kernel_.per_thread_input_bytes + kernel_.cross_thread_input_bytes;
    const uint32_t shared = all - std::min(all, own);
    const bool is_inline = options_.inline_data && device.has_compute_walker;
    result_.payload = {
        true, static_cast<uint16_t>(own), static_cast<uint16_t>(shared),
        static_cast<uint8_t>(is_inline ? std::min<uint32_t>(shared, device.grf_bytes) : 0)};
  }

  std::string path(std::string_view ending) const {
    return dump_path(options_, kernel_.name, ending);
  }

  void write_results() const {
    const std::vector<uint8_t>& code = result_.program.code;
    if (options_.dump_binary) write_file(path(".dat"), as_text(code));
    if (options_.dump_asm)
      write_file(path(".asm"), intel::disassemble(*kernel_.platform.device, code));
    if (options_.asm_to_console)
      fmt::print(stderr, "{}", intel::disassemble(*kernel_.platform.device, code));
    if (options_.time_stats) fmt::print(stderr, "{}", times_);
  }

  void after_pass(std::string_view pass, bool progress) override {
    if (options_.dump_passes && progress)
      write_file(path(fmt::format(".{:03}.{}.g4", dumps_++, pass)), g4::print_kernel(kernel_));
  }

  Findings validate() override {
#ifndef NDEBUG
    const Pass pass = kernel_.last_pass;
    if (!options_.full_verification && !always_verifies(pass)) return {};
    Findings findings = g4::verify_kernel(kernel_, pass);
    if (pass == Pass::reg_alloc && findings.empty())
      findings = g4::validator::verify_against(before_allocation_, kernel_);
    if (pass == Pass::add_swsb_info)
      std::ranges::move(intel::validate_code(*kernel_.platform.device, result_.program.code),
                        std::back_inserter(findings));
    for (Finding& finding : findings) finding.pass = g4::pass_name(pass);
    if (options_.verify_mode == VerifyMode::assert_) return findings;
    g4::report_findings(findings, kernel_.name, options_, std::exchange(is_first_report_, false));
#endif
    return {};
  }

  g4::Kernel& kernel_;
  const Options& options_;
  unsigned register_limit_;
  const Kernel* source_ = nullptr;
  Finalized result_;
  backend::OperandNames before_allocation_;
  std::string times_;
  unsigned dumps_ = 0;
  [[maybe_unused]] bool is_first_report_ = true;
};

// The pass that must have run before this one can.
Pass prerequisite(Pass pass) {
  if (pass > Pass::reg_alloc) return Pass::reg_alloc;
  if (pass > Pass::address_flag_allocation) return Pass::address_flag_allocation;
  return Pass::translate;
}

}  // namespace

Finalized finalize(const Kernel& source, const intel::DeviceInfo& device, const Options& options,
                   CompileContext& context) {
  g4::Platform platform(device);
  platform.avoids_send_overlap |= options.send_overlap_workaround;
  g4::Kernel kernel(platform);
  return Finalizer(kernel, options, context).finalize(source);
}

void run_passes(g4::Kernel& kernel, std::span<const std::string> names, const Options& options,
                CompileContext& context) {
  Finalizer finalizer(kernel, options, context);
  finalizer.validate_after(g4::pass_name(kernel.last_pass));
  kernel.has_chains = false;
  for (const std::string& name : names) {
    const std::optional<Pass> pass = g4::find_pass(name);
    if (!pass || pass == Pass::translate) {
      std::string known;
      for (int i = 1; i <= static_cast<int>(Pass::add_swsb_info); ++i)
        known += fmt::format(" {}", g4::pass_name(static_cast<Pass>(i)));
      fail_bad_input("unknown pass '{}'; the passes are:{}", name, known);
    }
    if (kernel.last_pass < prerequisite(*pass))
      fail_bad_input("{} must come after {}", name, g4::pass_name(prerequisite(*pass)));
    if (kernel.last_pass >= Pass::address_flag_allocation && *pass <= kernel.last_pass)
      fail_bad_input("{} cannot come after {}", name, g4::pass_name(kernel.last_pass));
    finalizer.run(*pass);
  }
}

}  // namespace caprock::visa
