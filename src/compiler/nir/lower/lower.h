#pragma once

#include "compiler/nir/compiler_options.h"
#include "compiler/nir/pass_runner.h"

// Lowering takes NIR from what the front end writes to what back ends select from. Each pass
// returns whether it changed the shader.
namespace caprock::nir {

inline constexpr uint64_t kMaxInlinedInstructions = 1 << 21;
inline constexpr uint32_t kMaxCallNesting = 1023;     // Ifs and loops around a call, once inlined.
inline constexpr uint64_t kMaxMemoryBytes = 1 << 24;  // Of shared, of scratch and of constant data.

// The three lists, in the order of a compile.

// To one function in SSA form. Memory, inputs, outputs and indexed arrays keep their derefs, which
// loop analysis reads.
void lower_early(PassRunner& runner, const CompilerOptions& options);
// To no derefs. What it emits is vector ALU of any opcode, so optimise after it.
void lower_late(PassRunner& runner, const CompilerOptions& options);
// To the bit sizes, access sizes and descriptors of the target. Takes optimised code, after loads
// and stores have been merged, and returns whether there is new code to simplify.
bool lower_for_hardware(PassRunner& runner, const CompilerOptions& options);

// Whether a variable remains that lower_vars_to_ssa may promote once more indices are constant.
bool has_temporary_variables(const Shader& shader);

// lower_early
bool lower_returns(Shader& shader);
bool inline_functions(Shader& shader);
bool lower_io_to_temporaries(Shader& shader);
bool lower_variable_initializers(Shader& shader);
bool lower_var_copies(Shader& shader);
bool lower_vars_to_ssa(Shader& shader);
bool propagate_invariant(Shader& shader);

// The part of lower_indexed_arrays that makes constant data. No loop need be unrolled for those.
bool lower_constant_arrays(Shader& shader, const CompilerOptions& options, CompileContext& context);

// lower_late
bool lower_indexed_arrays(Shader& shader, const CompilerOptions& options, CompileContext& context);
bool lower_io(Shader& shader);
// A null layout gives arrays without a size kUnsizedDescriptorCount descriptors.
bool lower_resources(Shader& shader, const PipelineLayout* layout);
bool lower_tex(Shader& shader, const CompilerOptions& options);
bool lower_system_values(Shader& shader);
bool lower_subgroups(Shader& shader, const CompilerOptions& options);

// lower_for_hardware. The last two take scalar ALU of OpSet::baseline().
bool lower_non_uniform_access(Shader& shader);
bool lower_access_sizes(Shader& shader, const CompilerOptions& options);
bool lower_int64(Shader& shader, const CompilerOptions& options);
// Unless `exact`, a chain of half-float arithmetic is rounded only at its end.
bool lower_bit_size(Shader& shader, const CompilerOptions& options, bool exact);

}  // namespace caprock::nir
