#include "compiler/nir/lower/lower.h"

#include "compiler/nir/opt/opt.h"
#include "util/diagnostic.h"

namespace caprock::nir {
namespace {

// The widths, or-ed together, that the shader's values have.
unsigned widths_in_use(const Shader& shader, const CompilerOptions& options) {
  unsigned widths = 0;
  for (const Block& block : shader.entry->blocks())
    for (const Instr& instr : block.instrs) widths |= instr.bit_size;
  if (!(widths & 64) || options.has_float64) return widths;

  for (const Block& block : shader.entry->blocks()) {
    for (const Instr& instr : block.instrs) {
      const Alu* alu = instr.as<Alu>();
      if (alu && ((alu->bit_size == 64 && alu->info().output_type.base == BaseType::float_) ||
                  (alu->src[0].def->bit_size == 64 &&
                   alu->info().input_types[0].base == BaseType::float_)))
        fail_unsupported("64-bit floats (the capability Float64) are not supported on this target");
    }
  }
  return widths;
}

// Rewrites arithmetic of the widths that the target lacks in the few opcodes that we widen or
// split.
bool reduce_to_baseline(Shader& shader, CompilerOptions options, bool exact) {
  constexpr OpSet kBaseline = OpSet::baseline();
  const uint8_t integers =
      (options.has_int8 ? 0 : 8) | (options.has_int16 ? 0 : 16) | (options.has_int64 ? 0 : 64);
  for (unsigned i = 0; i < kNumOps; ++i) {
    const auto op = static_cast<Op>(i);
    if (op_info(op).input_types[0].base == BaseType::float_ || op == Op::isub) continue;
    for (const uint8_t width : {8, 16, 64})
      if (integers & width && !kBaseline.has(op, width)) options.alu_ops.remove({op}, width);
  }
  options.alu_ops.remove({Op::imul_high, Op::umul_high}, integers & (8 | 16));
  if (!options.has_int8) options.alu_ops.remove({Op::pack_32_4x8_split});
  if (!options.has_int16 && !options.has_float16)
    options.alu_ops.remove(
        {Op::pack_32_2x16_split, Op::unpack_32_2x16_split_x, Op::unpack_32_2x16_split_y});
  return simplify(*shader.entry, {options, exact}, Steps::fold | Steps::lower);
}

}  // namespace

void lower_early(PassRunner& runner, const CompilerOptions& /*options*/) {
  runner.run("nir_lower_variable_initializers", lower_variable_initializers);
  runner.run("nir_inline_functions", inline_functions);
  runner.run("nir_lower_returns", lower_returns);
  runner.run("nir_lower_var_copies", lower_var_copies);
  runner.run("nir_lower_io_to_temporaries", lower_io_to_temporaries);
  runner.run("nir_lower_vars_to_ssa", lower_vars_to_ssa);
  runner.run("nir_propagate_invariant", propagate_invariant);
}

void lower_late(PassRunner& runner, const CompilerOptions& options) {
  runner.run("nir_lower_indexed_arrays", lower_indexed_arrays, options, runner.context());
  runner.run("nir_lower_io", lower_io);
  runner.run("nir_lower_resources", lower_resources, runner.context().layout);
  runner.run("nir_lower_tex", lower_tex, options);
  runner.run("nir_lower_system_values", lower_system_values);
  runner.run("nir_lower_subgroups", lower_subgroups, options);
}

bool lower_for_hardware(PassRunner& runner, const CompilerOptions& options) {
  bool progress = runner.run("nir_lower_access_sizes", lower_access_sizes, options);
  progress |= runner.run("nir_lower_non_uniform_access", lower_non_uniform_access);
  const unsigned widths = widths_in_use(runner.shader(), options);
  const bool splits = widths & 64 && !options.has_int64;
  const bool widens = (widths & 8 && !options.has_int8) ||
                      (widths & 16 && !(options.has_int16 && options.has_float16));
  if (splits || widens)
    progress |=
        runner.run("nir_lower_alu", reduce_to_baseline, options, runner.context().options.exact);
  if (splits && runner.run("nir_lower_int64", lower_int64, options)) {
    progress = true;
    // A conversion from a double rounds it, which may itself be lowered to 64-bit integers.
    if (options.has_float64 && !options.alu_ops.has(Op::ftrunc, 64) &&
        runner.run("nir_lower_alu", reduce_to_baseline, options, runner.context().options.exact))
      runner.run("nir_lower_int64", lower_int64, options);
  }
  if (widens)
    progress |=
        runner.run("nir_lower_bit_size", lower_bit_size, options, runner.context().options.exact);
  return progress;
}

}  // namespace caprock::nir
